#include "cli/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <perfhost/text.hpp>

#include "support/failure.hpp"

namespace perfhost::host {
namespace {

constexpr std::int64_t max_notes_on_terminal = 2;

void write_error_stream(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

/// Messages quote logs, so each line is made inert before a terminal sees it.
void print_lines(std::string_view prefix, std::string_view message) {
  std::string text;
  for (const std::string_view line : split(message, '\n')) {
    text.append(line.starts_with("  ") ? "" : prefix).append(printable(line)) += '\n';
  }
  write_error_stream(text);
}

std::string_view prefix_for(Severity severity) {
  switch (severity) {
    case Severity::note: return "note: ";
    case Severity::check_failed: return "check failed: ";
    case Severity::error: return "error: ";
    default: return "warning: ";
  }
}

bool can_animate() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string bar_text(const std::string& label, std::int64_t done, std::int64_t total) {
  constexpr std::size_t width = 24;
  const auto amount = [&](std::int64_t count) {
    return label.empty() ? fmt::format("{:.0f} MB", static_cast<double>(count) / 1e6)
                         : std::to_string(count);
  };
  const std::string what = label.empty() ? "reading" : printable(label.substr(0, 30));
  if (total <= 0 || done > total) return what + ' ' + amount(done);
  const auto filled =
      static_cast<std::size_t>(static_cast<double>(done) / static_cast<double>(total) * width);
  return fmt::format("{} [{}{}] {} of {}", what, std::string(filled, '#'),
                     std::string(width - filled, '.'), amount(done), amount(total));
}

}  // namespace

void print_errors(std::string_view message) { print_lines(prefix_for(Severity::error), message); }

Console::Console(Verbosity verbosity, const Names& inputs)
    : is_quiet_(verbosity == Verbosity::quiet),
      notes_left_(verbosity == Verbosity::usual && isatty(STDERR_FILENO) != 0
                      ? max_notes_on_terminal
                      : std::numeric_limits<std::int64_t>::max()) {
  std::error_code missing;
  if (inputs.size() == 1 && std::filesystem::is_regular_file(inputs.front(), missing))
    only_input_ = inputs.front();
  if (is_quiet_ || !can_animate()) return;
  animator_ = std::jthread([this](const std::stop_token& stop) { animate(stop); });
}

Console::~Console() {
  animator_ = {};
  erase_bar();
}

void Console::animate(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  // Signals go to the threads that work, one of which may be holding them back.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);

  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  for (auto pause = 1000ms;
       !never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }); pause = 100ms) {
    if (has_yielded_ || done_ + total_ == 0) continue;
    write_error_stream('\r' + bar_text(label_, done_, total_) + "\x1b[K");
    bar_is_shown_ = true;
  }
}

void Console::erase_bar() {
  if (std::exchange(bar_is_shown_, false)) write_error_stream("\r\x1b[K");
}

void Console::tell(const Diagnostic& diagnostic) {
  if (is_quiet_ && diagnostic.severity == Severity::note) return;
  const std::scoped_lock lock(mutex_);
  if (!told_.insert(diagnostic.text).second) return;
  const bool is_note = diagnostic.severity == Severity::note;
  if (is_note && notes_left_-- <= 0) return;
  erase_bar();
  print_lines(
      prefix_for(diagnostic.severity),
      indent_following_lines(is_note ? without_repeated_name(diagnostic.text) : diagnostic.text));
}

// A note is "[STAGE: ]INPUT: ...", "[STAGE: ]INPUT (SCOPE): ..." or "[STAGE: ]INPUT verb ...".
std::string Console::without_repeated_name(std::string note) {
  if (only_input_.empty()) return note;
  const std::size_t colon = note.find(": ");
  const std::size_t at =
      note.starts_with(only_input_) || colon == std::string::npos ? 0 : colon + 2;
  std::string_view rest = std::string_view(note).substr(at);
  if (!consume(rest, only_input_) || !(rest.starts_with(' ') || rest.starts_with(": ")) ||
      !std::exchange(has_named_input_, true))
    return note;
  if (consume(rest, ": ")) return note.substr(0, at).append(rest);
  if (const std::size_t end = rest.find("): ");
      rest.starts_with(" (") && end != std::string_view::npos)
    return fmt::format("{}{}{}", note.substr(0, at), rest.substr(2, end - 2), rest.substr(end + 1));
  return fmt::format("{}the log{}", note.substr(0, at), rest);
}

void Console::say(std::string_view text) {
  yield_terminal();
  if (is_quiet_) return;
  print_lines("", text);
  if (notes_left_ < 0)
    print_lines("", fmt::format("--verbose shows {}", counted(-notes_left_, "more note")));
}

void Console::progress(std::string_view label, std::int64_t done, std::int64_t total) {
  const std::scoped_lock lock(mutex_);
  label_ = label;
  done_ = std::max<std::int64_t>(done, 0);
  total_ = total;
}

void Console::yield_terminal() {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  has_yielded_ = true;
}

}  // namespace perfhost::host
