// Standard error: messages, and a progress bar below them.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <thread>

#include "engine/diagnostics.hpp"
#include "support/wording.hpp"

namespace perfhost::host {

/// Prints a Failure's message, each error after "error: ".
void print_errors(std::string_view message);

enum class Verbosity : std::uint8_t {
  quiet,  ///< warnings, but neither notes nor progress
  usual,  ///< on a terminal, only the first few notes
  verbose
};

class Console final : public Listener {
 public:
  /// If `inputs` is one file, only the first note that is about it names it.
  Console(Verbosity verbosity, const Names& inputs);
  ~Console() override;

  void tell(const Diagnostic& diagnostic) override;
  void progress(std::string_view label, std::int64_t done, std::int64_t total) override;
  void yield_terminal() override;
  /// A line without a prefix, unless quiet.
  void say(std::string_view text);

 private:
  void animate(const std::stop_token& stop);
  void erase_bar();
  std::string without_repeated_name(std::string note);

  bool is_quiet_;
  std::int64_t notes_left_;  // below 0, how many were held back
  std::string only_input_;
  bool has_named_input_ = false;
  std::mutex mutex_;
  std::set<std::string> told_;  // for_each repeats a pipeline, and with it its notes
  std::string label_;
  std::int64_t done_ = 0;
  std::int64_t total_ = 0;
  bool bar_is_shown_ = false;
  bool has_yielded_ = false;
  std::jthread animator_;
};

}  // namespace perfhost::host
