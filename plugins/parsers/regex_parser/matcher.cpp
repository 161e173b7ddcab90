#include "matcher.hpp"

#include <algorithm>
#include <numeric>
#include <perfhost/text.hpp>

namespace perfhost::regex {
namespace {

constexpr std::string_view all_digits = "0123456789";

/// The digits that the pattern cannot tell from each other. In doubt, there are none.
std::string alike_digits(std::string_view pattern) {
  std::string alike(all_digits);
  bool is_in_class = false;
  for (char previous = 0; !pattern.empty(); previous = pattern.front(), pattern.remove_prefix(1)) {
    const char c = pattern.front();
    const char next = pattern.size() > 1 ? pattern[1] : '\0';
    if (c == '\\') {
      if (is_digit(next) || next == 'x' || next == 'Q' || next == '\0') return {};
      pattern.remove_prefix(1);
    } else if (is_in_class && previous != '-' && pattern.starts_with("0-9")) {
      pattern.remove_prefix(2);
    } else if (is_digit(c)) {
      if (previous == '-' || next == '-') return {};
      std::erase(alike, c);
    } else if (c == '[' || c == ']') {
      is_in_class = c == '[';
    }
  }
  return alike;
}

}  // namespace

Matcher::Matcher(const RE2& pattern) : pattern_(pattern) {
  std::iota(outlined_.begin(), outlined_.end(), '\0');
  const std::string alike = alike_digits(pattern.pattern());
  for (const char digit : alike) outlined_[static_cast<unsigned char>(digit)] = alike.front();
}

Match& Matcher::match(std::string_view line) {
  constexpr std::size_t max_cached_bytes = 512;
  constexpr std::size_t max_outlines = 16384;
  if (line.size() > max_cached_bytes) return uncached_ = search(line);
  if (matches_.size() == max_outlines) matches_.clear();
  outline_.resize(max_cached_bytes);
  std::ranges::transform(line, outline_.data(), [table = outlined_.data()](char c) {
    return table[static_cast<unsigned char>(c)];
  });
  return matches_[matches_.intern(std::string_view(outline_.data(), line.size()),
                                  [&] { return search(line); })];
}

Match Matcher::search(std::string_view line) const {
  std::vector<re2::StringPiece> found(static_cast<std::size_t>(pattern_.NumberOfCapturingGroups()) +
                                      1);
  Match match;
  if (!pattern_.Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, found.data(),
                      static_cast<int>(found.size())))
    return match;
  for (const re2::StringPiece group : found) {
    match.groups.push_back(
        {static_cast<std::uint32_t>(group.empty() ? 0 : group.data() - line.data()),
         static_cast<std::uint32_t>(group.size())});
  }
  return match;
}

}  // namespace perfhost::regex
