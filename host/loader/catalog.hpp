// Finds plugins by name, in a list of folders.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "loader/plugin.hpp"
#include "support/installation.hpp"

namespace perfhost::host {

/// Loads a plugin when it is first asked for. What it gives lives as long as the catalog.
class Catalog {
 public:
  /// Searches `first`, then PERFHOST_PLUGIN_PATH, the packs and the installation. The packs' format
  /// files are parsers too.
  Catalog(const Installation& installation, const Names& first);

  /// Puts a plugin that is already loaded before all files of its name.
  void add(const Plugin& plugin) { entries_[plugin.name] = {{plugin.file}, plugin, {}}; }

  /// Throws a Failure with exit_usage that says where it looked, or why the file is unusable.
  const Plugin& get(const std::string& name);
  /// Null where get() would throw.
  const Plugin* find(const std::string& name);

  /// Every usable plugin, by name.
  std::vector<const Plugin*> all();
  /// Loads no shipped plugin of another kind.
  std::vector<const Plugin*> parsers();

  struct Unused {
    std::string file;
    std::string reason;
  };
  std::vector<Unused> unused();
  /// The unusable files that may have been meant as parsers.
  std::vector<Unused> broken_parsers();

  Names names() const;
  bool is_shipped(const Plugin& plugin) const { return plugin.file == shipped_file(plugin.name); }

 private:
  struct Entry {
    Names files;  ///< in search order; the first shadows the others
    std::optional<Plugin> plugin;
    std::string fault;
  };

  Names possible_parsers() const;
  std::string shipped_file(const std::string& name) const {
    return shipped_folder_ + '/' + name + ".so";
  }

  std::string shipped_folder_;
  Names folders_;
  std::map<std::string, Entry> entries_;
};

}  // namespace perfhost::host
