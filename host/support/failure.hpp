// The ways in which a command fails.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace perfhost::host {

enum ExitCode : int { exit_done = 0, exit_failed = 1, exit_usage = 2, exit_check_failed = 3 };

/// Ends a command. Each line of the message is an error of its own, unless it is indented.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message, ExitCode code = exit_failed)
      : std::runtime_error(message), code_(code) {}
  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

/// A Failure that concerns one input, after which the others can still be read.
class InputFailure : public Failure {
 public:
  using Failure::Failure;
};

/// An InputFailure for an input that is whole, but holds no record.
class NothingToRead : public InputFailure {
 public:
  using InputFailure::InputFailure;
};

/// What Problems throws.
class PipelineFailure : public Failure {
 public:
  /// The first problem of each file, counting those of the files that it includes.
  using ByFile = std::map<std::string, std::string>;

  PipelineFailure(const std::string& message, ByFile by_file)
      : Failure(message, exit_usage),
        by_file_(std::make_shared<const ByFile>(std::move(by_file))) {}
  const ByFile& by_file() const { return *by_file_; }

 private:
  std::shared_ptr<const ByFile> by_file_;
};

/// A line of a file; or, without a line, a word of the command line.
struct Place {
  std::string file;
  std::size_t line = 0;
  std::shared_ptr<const Place> includer;  ///< the stage that included the file, if one did

  std::string text() const { return line > 0 ? file + ':' + std::to_string(line) : file; }
};

/// Collects what is wrong with a pipeline or a command line, so that all is shown at once.
class Problems {
 public:
  void add(const Place& place, const std::string& message);
  /// They count as problems of `file` too, unless that is empty.
  void merge(const Problems& others, const std::string& file = {});
  /// Of what is allowed, but probably not meant.
  void warn(const Place& place, const std::string& message);
  const std::vector<std::string>& warnings() const { return warnings_; }
  std::size_t count() const { return problems_.size(); }
  /// Throws a PipelineFailure, in the order of their lines.
  void throw_if_any() const;

 private:
  struct Problem {
    std::vector<std::size_t> lines;  // from the outermost file inwards
    std::string text;
    std::vector<std::string> files;
  };

  void add(Problem problem);

  std::vector<Problem> problems_;
  std::vector<std::string> warnings_;
};

/// The system's words for the current errno.
std::string last_error();

/// Indents every line but the first, so that the text stays one error.
std::string indent_following_lines(const std::string& text);

}  // namespace perfhost::host
