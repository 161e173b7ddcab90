#include "support/installation.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <perfhost/text.hpp>
#include <set>

namespace perfhost::host {
namespace {

/// An empty entry is not the working directory: a log's folder may hold anything.
Names folders_in(const char* variable) {
  const char* listed = std::getenv(variable);
  Names folders;
  for (const std::string_view folder : split(listed != nullptr ? listed : "", ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

}  // namespace

Installation Installation::around(const std::string& binary) {
  return {std::filesystem::canonical(binary).parent_path().parent_path().string()};
}

Names Installation::packs() const { return pack_directories(data_directory()); }

FilesByName Installation::pipelines() const {
  return find_in_packs(packs(), "pipelines", pipeline_directory());
}

Names Installation::pipeline_names() const {
  Names names;
  for (const auto& [name, files] : pipelines()) names.push_back(name);
  return names;
}

Names pack_directories(const std::string& data_directory) {
  namespace fs = std::filesystem;
  Names shares = folders_in("XDG_DATA_HOME");
  if (const char* home = std::getenv("HOME"); shares.empty() && home != nullptr)
    shares.push_back(std::string(home) + "/.local/share");
  const Names system = folders_in("XDG_DATA_DIRS");
  std::ranges::copy(system.empty() ? Names{"/usr/local/share", "/usr/share"} : system,
                    std::back_inserter(shares));
  for (std::string& share : shares) share += "/perfhost";
  shares.push_back(data_directory);

  Names packs;
  std::error_code error;
  const auto add = [&](const std::string& folder) {
    const auto is_same = [&](const std::string& other) {
      return fs::equivalent(folder, other, error);
    };
    if (fs::is_directory(folder, error) && std::ranges::none_of(packs, is_same))
      packs.push_back(folder);
  };
  for (const std::string& folder : folders_in("PERFHOST_PATH")) add(folder);
  for (const std::string& share : shares) {
    // What another installation ships is no pack.
    if (share != data_directory && !fs::exists(share + "/templates", error)) add(share);
    const std::set<fs::path> installed(fs::directory_iterator(share + "/packs", error), {});
    for (const fs::path& pack : installed) add(pack);
  }
  return packs;
}

FilesByName find_in_packs(const Names& packs, const std::string& folder, const std::string& last) {
  FilesByName files;
  const auto add = [&](const std::string& directory) {
    for (const std::string& name : stems_in(directory, ".toml")) {
      if (!name.starts_with('.')) files[name].push_back(directory + '/' + name + ".toml");
    }
  };
  for (const std::string& pack : packs) add(pack + '/' + folder);
  if (!last.empty()) add(last);
  return files;
}

Names stems_in(const std::string& folder, const std::string& extension) {
  Names stems;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    if (entry.path().extension() == extension) stems.push_back(entry.path().stem().string());
  }
  std::sort(stems.begin(), stems.end());
  return stems;
}

std::string resolve(const std::string& directory, const std::string& path) {
  const bool stands_alone = directory.empty() || path.empty() || path == "-" || path.front() == '/';
  return stands_alone ? path : directory + '/' + path;
}

}  // namespace perfhost::host
