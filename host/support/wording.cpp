#include "support/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <perfhost/text.hpp>

namespace perfhost::host {
namespace {

/// Edits from one text to the other, where swapping two neighbours is one (Damerau).
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> before_last(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> nearest(std::string_view wrong, const Names& names) {
  constexpr std::size_t max_name_size = 100;
  if (wrong.size() > max_name_size) return std::nullopt;
  const std::string lower = to_lower(wrong);
  std::optional<std::string> best;
  std::size_t best_distance = (wrong.size() / 3) + 1 + (wrong.size() == 2 ? 1 : 0);
  for (const std::string& name : names) {
    if (name.size() > max_name_size) continue;
    std::size_t distance = edit_distance(lower, to_lower(name));
    if (lower.size() >= 3 && name.starts_with(lower)) distance = std::min<std::size_t>(distance, 1);
    if (distance < best_distance) {
      best = name;
      best_distance = distance;
    }
  }
  return best;
}

std::string suggest(std::string_view wrong, const Names& names, std::string_view plural) {
  if (const auto name = nearest(wrong, names)) return fmt::format("did you mean '{}'?", *name);
  if (names.empty()) return fmt::format("there are no {}", plural);
  return fmt::format("the {} are: {}", plural, join(names));
}

std::string join(const Names& names, std::string_view separator) {
  return fmt::to_string(fmt::join(names, separator));
}

std::string grouped(std::int64_t number) {
  std::string digits = std::to_string(number);
  for (auto at = static_cast<std::ptrdiff_t>(digits.size()) - 3; at > 0; at -= 3) {
    digits.insert(static_cast<std::size_t>(at), ",");
  }
  return digits;
}

std::string counted(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

bool is_among(std::string_view name, const Names& names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

}  // namespace perfhost::host
