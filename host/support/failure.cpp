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
  std::vector<std::string> files{place.file};
  for (const Place* at = place.includer.get(); at != nullptr; at = at->includer.get()) {
    text += fmt::format("\n  included from {}", at->text());
    lines.insert(lines.begin(), at->line);
    files.push_back(at->file);
  }
  add(Problem{std::move(lines), std::move(text), std::move(files)});
}

void Problems::merge(const Problems& others, const std::string& file) {
  for (Problem problem : others.problems_) {
    if (!file.empty()) problem.files.push_back(file);
    add(std::move(problem));
  }
  warnings_.insert(warnings_.end(), others.warnings_.begin(), others.warnings_.end());
}

void Problems::warn(const Place& place, const std::string& message) {
  warnings_.push_back(fmt::format("{}: {}", place.text(), message));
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
  PipelineFailure::ByFile by_file;
  for (const Problem& problem : sorted) {
    for (const std::string& file : problem.files) by_file.emplace(file, problem.text);
  }
  throw PipelineFailure(message, std::move(by_file));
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
