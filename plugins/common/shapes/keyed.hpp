// Shapes that name their sizes, such as mb2ic3_ih8iw8.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace perfhost::shapes {

/// Refers to the text that it was parsed from. Order and underscores mean nothing.
class Keyed {
 public:
  /// Nothing unless the text is pairs of letters and a number.
  static std::optional<Keyed> parse(std::string_view shape);

  /// Nothing if the key is missing, or its number is a fraction, such as LRN's `beta0.75`.
  std::optional<std::int64_t> find(std::string_view key) const;

 private:
  std::vector<std::pair<std::string_view, std::int64_t>> sizes_;
};

}  // namespace perfhost::shapes
