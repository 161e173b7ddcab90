// Which pairs of a query and a key attention computes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perfhost::model {

/// Query i sees the keys from `i - window_left` to `i + window_right`, or to i if it is causal.
struct Mask {
  bool is_causal = false;
  /// The last query stands at the last key, and not the first at the first.
  bool is_bottom_right = false;
  std::optional<std::int64_t> window_left = {};
  std::optional<std::int64_t> window_right = {};

  /// From the column `aux`, in oneDNN's words or in those of text().
  static Mask parse(std::string_view aux);
  /// `causal bottom_right window_left:512`; empty for no mask.
  std::string text() const;

  /// In one head of one sequence.
  double pairs(std::int64_t queries, std::int64_t keys) const;
  /// The keys that some query sees. The others are never read.
  std::int64_t keys_seen(std::int64_t queries, std::int64_t keys) const;
};

}  // namespace perfhost::model
