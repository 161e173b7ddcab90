#include "input/expand.hpp"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <filesystem>

#include "input/archive.hpp"
#include "input/repeats.hpp"
#include "support/failure.hpp"
#include "support/limits.hpp"

namespace perfhost::host {
namespace {

namespace fs = std::filesystem;

Names matches_of(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found);
  Names paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

class Expander {
 public:
  explicit Expander(const std::function<bool(std::string_view)>& is_read_whole)
      : is_read_whole_(is_read_whole) {}

  void add_word(const std::string& word) {
    std::error_code error;
    const fs::file_status status = fs::status(word, error);
    if (word == "-" || (!error && !fs::is_directory(status)))
      return add(std::make_shared<Source>(word, true));
    const bool is_pattern = error && word.find_first_of("*?[") != std::string::npos;
    if (error && !is_pattern) return refuse_to_open(word, error);

    const std::size_t faults = result.faults.size();
    Names files;
    for (const std::string& path : is_pattern ? matches_of(word) : Names{word}) {
      if (fs::is_directory(path, error)) {
        list_files(path, files);
      } else {
        error ? refuse_to_open(path, error) : files.push_back(path);
      }
    }
    if (files.empty() && result.faults.size() == faults)
      refuse(word, is_pattern ? "matches no file" : "is an empty folder");
    std::ranges::sort(files);
    for (std::string& file : files) add(std::make_shared<Source>(std::move(file), false));
  }

  Expansion result;

 private:
  /// What is left for the members of one archive and of those within it.
  struct Allowance {
    std::size_t members = limits::archive_members;
    std::size_t bytes = limits::archive_bytes;
  };

  void refuse(const std::string& path, std::string_view fault) {
    result.faults.push_back(fmt::format("{}: {}", path, fault));
  }

  void refuse_to_open(const std::string& path, std::error_code error) {
    std::error_code is_no_link;
    const fs::path target = fs::read_symlink(path, is_no_link);
    refuse(path, is_no_link ? "cannot be opened: " + error.message()
                            : fmt::format("is a link to {}, which cannot be opened: {}",
                                          target.string(), error.message()));
  }

  /// Links to folders are not followed, since they may form a loop.
  void list_files(const std::string& folder, Names& files) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      if (entry->path().filename().string().starts_with('.')) continue;
      std::error_code unreachable;
      if (entry->is_regular_file(unreachable)) {
        files.push_back(entry->path());
      } else if (unreachable) {
        refuse_to_open(entry->path(), unreachable);
      } else if (entry->is_directory(unreachable) && !entry->is_symlink(unreachable)) {
        list_files(entry->path(), files);
      }
    }
    if (error) refuse(folder, "cannot be listed: " + error.message());
  }

  bool is_archive(Source& source) const {
    try {
      return source.size() && holds_files(source.peek(4096)) && !is_read_whole_(source.peek(4096));
    } catch (const InputFailure&) {
      return false;  // reading it meets the fault again
    }
  }

  void add(const SourcePtr& source) {
    Allowance allowance;
    try {
      std::ranges::move(unpacked(source, 0, allowance), std::back_inserter(result.sources));
    } catch (const InputFailure& fault) {
      refuse(source->name(), fault.what());
    }
  }

  Sources unpacked(const SourcePtr& source, std::size_t depth, Allowance& left) const {
    if (!is_archive(*source)) return {source};
    if (depth == limits::nested_archives)
      throw InputFailure(
          fmt::format("has over {} archives within each other; unpack it first", depth));
    Sources members;
    for_each_member(source->file(), [&](const std::string& name, Stream& data) {
      if (left.members-- == 0)
        throw InputFailure(fmt::format("has over {} files, which is the limit; unpack it yourself",
                                       grouped(limits::archive_members)));
      const auto member =
          std::make_shared<Source>(*source, name, std::make_unique<Spool>(data, left.bytes));
      left.bytes -= static_cast<std::size_t>(*member->size());
      std::ranges::move(unpacked(member, depth + 1, left), std::back_inserter(members));
    });
    if (members.empty()) throw InputFailure("is an archive without files");
    std::ranges::stable_sort(members, {}, &Source::path);
    return members;
  }

  const std::function<bool(std::string_view)>& is_read_whole_;
};

}  // namespace

Expansion expand_paths(const Names& paths,
                       const std::function<bool(std::string_view)>& is_read_whole) {
  Expander expander(is_read_whole);
  for (const std::string& path : paths) expander.add_word(path);
  leave_out_repeats(expander.result);
  return std::move(expander.result);
}

}  // namespace perfhost::host
