#include "support/installation.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <perfhost/text.hpp>

namespace perfhost::host {

Installation Installation::around(const std::string& binary) {
  return {std::filesystem::canonical(binary).parent_path().parent_path().string()};
}

Names pack_directories() {
  const char* listed = std::getenv("PERFHOST_PATH");
  Names folders;
  for (const std::string_view folder : split(listed != nullptr ? listed : "", ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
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
