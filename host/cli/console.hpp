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

namespace perfhost::host {

/// Prints a Failure's message, each error after "error: ".
void print_errors(std::string_view message);

class Console final : public Listener {
 public:
  /// A quiet one shows warnings, but neither notes nor progress.
  explicit Console(bool is_quiet);
  ~Console() override;

  void tell(const Diagnostic& diagnostic) override;
  void progress(std::string_view label, std::int64_t done, std::int64_t total) override;
  void yield_terminal() override;
  /// A line without a prefix, unless quiet.
  void say(std::string_view text);

 private:
  void animate(const std::stop_token& stop);
  void erase_bar();

  bool is_quiet_;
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
