#include "support/failure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <range/v3/view/transform.hpp>
#include <system_error>

namespace perfhost::host {

void Problems::add(const Place& place, const std::string& message) {
  std::string text = indent_following_lines(message);
  if (!place.file.empty()) text = fmt::format("{}: {}", place.text(), text);
  std::vector<std::size_t> lines{place.line};
  for (const Place* at = place.includer.get(); at != nullptr; at = at->includer.get()) {
    text += fmt::format("\n  included from {}", at->text());
    lines.insert(lines.begin(), at->line);
  }
  add(Problem{std::move(lines), std::move(text)});
}

void Problems::add(const Problems& others) {
  for (const Problem& problem : others.problems_) add(problem);
}

void Problems::add(Problem problem) {
  if (std::ranges::count(problems_, problem.text, &Problem::text) == 0)
    problems_.push_back(std::move(problem));
}

void Problems::throw_if_any() const {
  if (problems_.empty()) return;
  std::vector<Problem> sorted = problems_;
  std::ranges::stable_sort(sorted, {}, &Problem::lines);
  const auto message =
      fmt::format("{}", fmt::join(sorted | ranges::views::transform(&Problem::text), "\n"));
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
