// How well a Tensile kernel's tiles fit a problem and a GPU.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace perfhost::tensile {

struct Tiling {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t splits = 1;  ///< work-groups that share one tile, each summing a part of K
};

/// From a name such as `Cijk_Alik_Bljk_BBS_MT256x128x64_MI16x16x1_GSU2`.
std::optional<Tiling> tiling_of(std::string_view kernel_name);

/// Percent of the tiles' area that lies inside an m by n result.
double tile_efficiency(const Tiling& tiling, std::int64_t m, std::int64_t n);

/// Percent of the compute units that have a work-group, averaged over the waves of them.
double wave_efficiency(const Tiling& tiling, std::int64_t m, std::int64_t n, std::int64_t batch,
                       double compute_units);

}  // namespace perfhost::tensile
