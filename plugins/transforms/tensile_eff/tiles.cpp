#include "tiles.hpp"

#include <cmath>
#include <perfhost/number.hpp>

namespace perfhost::tensile {
namespace {

/// The text from the first digit that follows `key`; empty if there is none.
std::string_view parameter(std::string_view name, std::string_view key) {
  for (std::size_t at = 0; (at = name.find(key)) != std::string_view::npos;) {
    name.remove_prefix(at + key.size());
    if (!name.empty() && is_digit(name.front())) return name;
  }
  return {};
}

std::int64_t consume_size(std::string_view& text) {
  return to_int(consume_while(text, is_digit)).value_or(0);
}

double tiles_over(std::int64_t size, std::int64_t tile) {
  return std::ceil(static_cast<double>(size) / static_cast<double>(tile));
}

double filled(std::int64_t size, std::int64_t tile) {
  return static_cast<double>(size) / (tiles_over(size, tile) * static_cast<double>(tile));
}

}  // namespace

std::optional<Tiling> tiling_of(std::string_view kernel_name) {
  std::string_view tile = parameter(kernel_name, "_MT");
  Tiling tiling;
  tiling.rows = consume_size(tile);
  tiling.columns = consume(tile, "x") ? consume_size(tile) : 0;
  if (tiling.rows == 0 || tiling.columns == 0) return std::nullopt;
  std::string_view splits = parameter(kernel_name, "_GSU");
  tiling.splits = std::max<std::int64_t>(consume_size(splits), 1);
  return tiling;
}

double tile_efficiency(const Tiling& tiling, std::int64_t m, std::int64_t n) {
  return 100 * filled(m, tiling.rows) * filled(n, tiling.columns);
}

double wave_efficiency(const Tiling& tiling, std::int64_t m, std::int64_t n, std::int64_t batch,
                       double compute_units) {
  const double groups = tiles_over(m, tiling.rows) * tiles_over(n, tiling.columns) *
                        static_cast<double>(batch) * static_cast<double>(tiling.splits);
  return 100 * groups / (std::ceil(groups / compute_units) * compute_units);
}

}  // namespace perfhost::tensile
