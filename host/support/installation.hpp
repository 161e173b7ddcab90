// Where perfhost's own files are.
#pragma once

#include <map>
#include <string>

#include "support/wording.hpp"

namespace perfhost::host {

/// An install tree, or the build tree that mirrors it.
struct Installation {
  std::string prefix;

  /// The one whose bin/ or lib/ holds this program or library.
  static Installation around(const std::string& binary);

  std::string plugin_directory() const { return prefix + "/lib/perfhost"; }
  std::string data_directory() const { return prefix + "/share/perfhost"; }
  std::string pipeline_directory() const { return data_directory() + "/pipelines"; }
  Names packs() const;
  /// Those of the packs, and the shipped ones.
  std::map<std::string, Names> pipelines() const;
  Names pipeline_names() const;
};

/// In the order of precedence: those that PERFHOST_PATH lists, then for each of the user's and the
/// system's data directories `perfhost` and all in `perfhost/packs`, then the installation's.
Names pack_directories(const std::string& data_directory);

/// The .toml files in `folder` of each pack, and then in `last` unless that is empty. For each name
/// its paths, of which the first shadows the others.
using FilesByName = std::map<std::string, Names>;
FilesByName find_in_packs(const Names& packs, const std::string& folder,
                          const std::string& last = {});

/// The sorted names, less the extension, of a folder's files with that extension.
Names stems_in(const std::string& folder, const std::string& extension);

/// `path` as seen from the working directory, if it starts in `directory` ("" is the same one).
std::string resolve(const std::string& directory, const std::string& path);

}  // namespace perfhost::host
