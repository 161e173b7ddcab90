#include "engine/diagnostics.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <range/v3/numeric/accumulate.hpp>
#include <range/v3/view/map.hpp>

#include "support/wording.hpp"

namespace perfhost::host {

void Tally::add(std::string_view name, std::int64_t count) {
  constexpr std::size_t max_names = 64;
  const auto find = [&] {
    return std::find_if(counts_.begin(), counts_.end(),
                        [&](const auto& entry) { return entry.first == name; });
  };
  if (count <= 0) return;
  if (counts_.size() >= max_names && find() == counts_.end()) name = "for other reasons";
  if (find() == counts_.end()) counts_.emplace_back(name, 0);
  find()->second += count;
}

void Tally::add(const Tally& other) {
  for (const auto& [name, count] : other.counts_) add(name, count);
}

std::int64_t Tally::total() const {
  return ranges::accumulate(counts_ | ranges::views::values, std::int64_t{0});
}

std::string Tally::text() const {
  auto sorted = counts_;
  std::sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
  Names parts;
  for (const auto& [name, count] : sorted) parts.push_back(grouped(count) + ' ' + name);
  return join(parts);
}

void Account::add(const Account& other) {
  inputs += other.inputs;
  bytes += other.bytes;
  lines += other.lines;
  records += other.records;
  skipped.add(other.skipped);
  malformed.add(other.malformed);
}

std::string Account::skipped_text() const {
  Names parts;
  if (malformed.total() > 0) {
    parts.push_back(fmt::format("{} malformed ({})", grouped(malformed.total()), malformed.text()));
  }
  if (skipped.total() > 0) parts.push_back(skipped.text());
  if (parts.empty()) return {};
  return fmt::format("skipped {}: {}", counted(malformed.total() + skipped.total(), "line"),
                     join(parts));
}

void Diagnostics::tell(Severity severity, const std::string& text, const std::string& speaker,
                       const std::string& topic) {
  const int most = severity == Severity::malformed ? 5 : 20;
  has_failed_check_ = has_failed_check_ || severity == Severity::check_failed;
  const std::string voice = speaker + '\n' + std::to_string(static_cast<int>(severity));
  int& count = told_by_[voice];
  const bool is_limited = !speaker.empty() || severity == Severity::malformed;
  if (is_limited && count > most) return;
  if (!topics_.insert(voice + (topic.empty() ? text : topic)).second) return;
  if (!is_limited || count++ < most) {
    listener_.tell(told_.emplace_back(Diagnostic{severity, text}));
  } else if (severity != Severity::malformed) {  // those are counted at the end
    listener_.tell(told_.emplace_back(
        Diagnostic{severity, fmt::format("{} has more of these; they are not shown", speaker)}));
  }
}

}  // namespace perfhost::host
