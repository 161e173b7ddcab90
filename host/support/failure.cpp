#include "support/failure.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace perfhost::host {

void Problems::add(const Place& place, const std::string& message) {
  std::string text = indent_following_lines(message);
  if (!place.file.empty()) text = place.text() + ": " + text;
  const auto same = [&](const Problem& known) { return known.text == text; };
  if (std::none_of(problems_.begin(), problems_.end(), same)) {
    problems_.push_back({place.line, std::move(text)});
  }
}

void Problems::throw_if_any() const {
  if (problems_.empty()) return;
  std::vector<Problem> sorted = problems_;
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const Problem& a, const Problem& b) { return a.line < b.line; });
  std::string message;
  for (const Problem& problem : sorted) message += (message.empty() ? "" : "\n") + problem.text;
  throw Failure(message, exit_usage);
}

std::string last_error() { return std::generic_category().message(errno); }

std::string indent_following_lines(const std::string& text) {
  std::string indented;
  for (const char c : text) {
    indented += c;
    if (c == '\n') indented += "  ";
  }
  return indented;
}

}  // namespace perfhost::host
