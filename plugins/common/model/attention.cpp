#include "common/model/attention.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/number.hpp>

#include "common/base/text.hpp"

namespace perfhost::model {
namespace {

/// The keys that the first query sees, from `first` to before `end`. Either may lie outside the
/// sequence. With each further query both move on by one.
struct Band {
  double first, end;
};

Band band_of(const Mask& mask, std::int64_t queries, std::int64_t keys) {
  const auto real = [](std::int64_t size) { return static_cast<double>(size); };
  const double diagonal = mask.is_bottom_right ? real(keys) - real(queries) : 0;
  const auto ahead = mask.is_causal ? std::optional<std::int64_t>(0) : mask.window_right;
  return {mask.window_left ? std::max(diagonal - real(*mask.window_left), -real(queries))
                           : -real(queries),
          ahead ? std::min(diagonal + real(*ahead) + 1, real(keys)) : real(keys)};
}

/// The sum of `clamp(t, 0, limit)` over all whole numbers t below `end`.
double clamped_sum_below(double end, double limit) {
  const double rising = std::clamp(end, 0.0, limit);
  return (rising * (rising - 1) / 2) + (std::max(end - limit, 0.0) * limit);
}

}  // namespace

Mask Mask::parse(std::string_view aux) {
  Mask mask{contains(aux, "causal"), contains(aux, "bottom_right")};
  for (const std::string_view word : words(aux)) {
    const auto [key, value] = cut(word, ':');
    if (to_int(value) < 0) continue;
    if (key == "window_left") mask.window_left = to_int(value);
    if (key == "window_right") mask.window_right = to_int(value);
  }
  return mask;
}

std::string Mask::text() const {
  std::string all = is_causal ? "causal" : "";
  const bool has_right = window_right && !is_causal;
  if (is_bottom_right && (is_causal || window_left || has_right))
    append_item(all, " ", "bottom_right");
  if (window_left) append_item(all, " ", fmt::format("window_left:{}", *window_left));
  if (has_right) append_item(all, " ", fmt::format("window_right:{}", *window_right));
  return all;
}

double Mask::pairs(std::int64_t queries, std::int64_t keys) const {
  const auto keys_before = [&](double edge) {
    const auto limit = static_cast<double>(keys);
    return clamped_sum_below(edge + static_cast<double>(queries), limit) -
           clamped_sum_below(edge, limit);
  };
  const auto [first, end] = band_of(*this, queries, keys);
  return keys_before(end) - keys_before(first);
}

std::int64_t Mask::keys_seen(std::int64_t queries, std::int64_t keys) const {
  const auto [first, end] = band_of(*this, queries, keys);
  const auto limit = static_cast<double>(keys);
  const double seen =
      std::min(end + static_cast<double>(queries) - 1, limit) - std::max(first, 0.0);
  return seen < limit ? static_cast<std::int64_t>(std::max(seen, 0.0)) : keys;
}

}  // namespace perfhost::model
