#include "loader/catalog.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/map.hpp>

#include "loader/format.hpp"
#include "support/failure.hpp"

namespace perfhost::host {
namespace {

constexpr auto shipped_transforms_and_sinks = std::to_array<std::string_view>({
#include "transforms_and_sinks.inc"
});

}  // namespace

Catalog::Catalog(const Installation& installation, const Names& first)
    : shipped_folder_(installation.plugin_directory()) {
  Names candidates = first;
  if (const char* path = std::getenv("PERFHOST_PLUGIN_PATH")) {
    for (const std::string_view folder : split(path, ':')) candidates.emplace_back(folder);
  }
  const Names packs = installation.packs();
  for (const std::string& pack : packs) {
    if (std::filesystem::exists(pack + "/plugins")) candidates.push_back(pack + "/plugins");
  }
  candidates.push_back(shipped_folder_);

  Names seen;
  for (const std::string& folder : candidates) {
    // An empty entry is not the working directory: a log's folder may hold anything.
    if (folder.empty()) continue;
    std::error_code missing;
    const std::string real = std::filesystem::canonical(folder, missing).string();
    if (!missing && is_among(real, seen)) continue;
    seen.push_back(real);
    folders_.push_back(folder);
    for (const std::string& name : stems_in(folder, ".so")) {
      entries_[name].files.push_back(folder + '/' + name + ".so");
    }
  }
  for (const auto& [name, files] : find_in_packs(packs, "formats"))
    std::ranges::copy(files, std::back_inserter(entries_[name].files));
}

const Plugin* Catalog::find(const std::string& name) {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return nullptr;
  Entry& entry = found->second;
  if (!entry.plugin && entry.fault.empty()) {
    try {
      const std::string& file = entry.files.front();
      const bool is_format = file.ends_with(".toml") && name != "regex_parser";
      entry.plugin = is_format ? load_format(file, get("regex_parser"))
                               : load_plugin(file, file == shipped_file(name));
    } catch (const Failure& failure) {
      entry.fault = failure.what();
    }
  }
  return entry.plugin ? &*entry.plugin : nullptr;
}

const Plugin& Catalog::get(const std::string& name) {
  if (const Plugin* plugin = find(name)) return *plugin;
  if (const auto broken = entries_.find(name); broken != entries_.end()) {
    throw Failure(fmt::format("plugin '{}' at {} is unusable: {}", name,
                              broken->second.files.front(), broken->second.fault),
                  exit_usage);
  }
  const auto similar = nearest(name, names());
  throw Failure(fmt::format("unknown plugin {}: no {}.so in {}; {}", in_quotes(name),
                            printable(name), join(folders_),
                            similar ? fmt::format("did you mean '{}'?", *similar)
                                    : "see `perfhost list`, or add its folder with --plugin-path"),
                exit_usage);
}

std::vector<const Plugin*> Catalog::all() {
  std::vector<const Plugin*> plugins;
  for (const std::string& name : names()) {
    if (const Plugin* plugin = find(name)) plugins.push_back(plugin);
  }
  return plugins;
}

Names Catalog::possible_parsers() const {
  Names possible = names();
  std::erase_if(possible, [&](const std::string& name) {
    return entries_.at(name).files.front() == shipped_file(name) &&
           std::ranges::count(shipped_transforms_and_sinks, name) > 0;
  });
  return possible;
}

std::vector<const Plugin*> Catalog::parsers() {
  std::vector<const Plugin*> plugins;
  for (const std::string& name : possible_parsers()) {
    const Plugin* plugin = find(name);
    if (plugin != nullptr && plugin->is_parser()) plugins.push_back(plugin);
  }
  return plugins;
}

std::vector<Catalog::Unused> Catalog::unused() {
  std::vector<Unused> files;
  for (const auto& [name, entry] : entries_) {
    if (find(name) == nullptr) files.push_back({entry.files.front(), entry.fault});
    for (std::size_t i = 1; i < entry.files.size(); ++i) {
      files.push_back({entry.files[i], fmt::format("it is shadowed by {}", entry.files.front())});
    }
  }
  return files;
}

std::vector<Catalog::Unused> Catalog::broken_parsers() {
  std::vector<Unused> files;
  for (const std::string& name : possible_parsers()) {
    const Entry& entry = entries_.at(name);
    if (find(name) == nullptr) files.push_back({entry.files.front(), entry.fault});
  }
  return files;
}

Names Catalog::names() const { return entries_ | ranges::views::keys | ranges::to<Names>(); }

}  // namespace perfhost::host
