#include "input/expand.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <filesystem>

#include "support/failure.hpp"
#include "support/wording.hpp"

namespace perfhost::host {
namespace {

void add_files_below(const std::string& folder, Names& files) {
  namespace fs = std::filesystem;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code dangling;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(dangling) || dangling) {
      files.push_back(entry->path().string());
    }
  }
  if (error) throw InputFailure(fmt::format("cannot be listed: {}", error.message()));
}

Names matches_of(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found);
  Names paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

}  // namespace

Sources expand_input(const std::string& word) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::file_status status = fs::status(word, error);
  if (word == "-" || (!error && !fs::is_directory(status))) {
    return {std::make_shared<Source>(word, true)};
  }
  const bool is_pattern = error && word.find_first_of("*?[") != std::string::npos;
  if (error && !is_pattern)
    throw InputFailure(fmt::format("cannot be opened: {}", error.message()));

  Names files;
  for (const std::string& path : is_pattern ? matches_of(word) : Names{word}) {
    fs::is_directory(path, error) ? add_files_below(path, files) : files.push_back(path);
  }
  if (files.empty()) throw InputFailure(is_pattern ? "matches no file" : "is an empty folder");
  std::sort(files.begin(), files.end());
  Sources sources;
  for (std::string& file : files)
    sources.push_back(std::make_shared<Source>(std::move(file), false));
  return sources;
}

}  // namespace perfhost::host
