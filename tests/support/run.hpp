// Runs the built program as a user would.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <vector>

#include "support/table.hpp"

namespace perfhost::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

struct Result {
  int status = 0;  ///< 128 + N for signal N
  std::string out;
  std::string err;

  /// Standard output as CSV. Throws, with standard error as the message, unless the status is 0.
  Table csv() const;
};

/// A temporary folder, which is the working directory of what runs in it.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::string path(std::string_view name = {}) const;
  /// Creates folders as needed, and gives the file's path.
  std::string write(std::string_view name, std::string_view content) const;
  std::string read(std::string_view name) const;
  bool has(std::string_view name) const;
  /// Every file below it, hidden ones too, as sorted relative paths.
  Words files() const;

  /// `perfhost ARGUMENTS`, with `input` piped in and NAME=VALUE `environment` added. The plugins
  /// that the tests build are on the plugin path.
  Result perfhost(const Words& arguments, std::string_view input = {},
                  const Words& environment = {}) const;
  /// A bash script, with perfhost on its PATH.
  Result shell(const std::string& script) const;

 private:
  Result execute(const Words& command, std::string_view input, const Words& environment) const;

  std::string root_;
};

/// Runs `stages`, which is TOML, and then a csv_sink. Write a stage as stage("sort", "limit = 3").
Result run_on_file(const std::string& stages, const std::string& path, const Words& more = {});
Result run_on_text(const std::string& stages, std::string_view content, const Words& more = {});
std::string stage(std::string_view use, std::string_view keys = {});

std::string read_file(const std::string& path);
/// The sorted paths of a folder's own files.
Words files_in(const std::string& folder);

std::string source_path(std::string_view relative);
std::string build_path(std::string_view relative);
/// In pipelines/samples.
std::string sample(std::string_view name);
/// In tests/recordings, where it is packed; `name` lacks the `.zst`.
std::string recording(std::string_view name);
/// In ../shared, which holds reference data that is not the project's own.
std::string shared(std::string_view relative);
bool has_shared();

}  // namespace perfhost::test

#define SKIP_WITHOUT_SHARED() \
  if (!::perfhost::test::has_shared()) GTEST_SKIP() << "../shared is absent"
