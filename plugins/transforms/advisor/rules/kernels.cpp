// Rules on kernels that take longer than their work explains.
#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>

#include "../rule.hpp"
#include "common/base/statistics.hpp"
#include "common/base/text.hpp"

namespace perfhost::advisor {
namespace {

// What is typical of the steps that share an operation, implementation and type.
struct TypicalRate {
  double ms_per_byte = 0;
  double ms_per_flop = 0;
};

std::string peer_key(const Step& step) {
  const profile::Layer& layer = *step.layer;
  return fmt::format("{}\n{}\n{}\n{}", layer.native_op, layer.impl, layer.direction, layer.dtype);
}

std::map<std::string, TypicalRate> paces_of(const Workload& workload) {
  constexpr std::size_t min_peers = 5;
  std::map<std::string, std::array<std::vector<double>, 2>> rates;
  for (const Step& step : workload.steps) {
    if (step.bytes <= 0) continue;
    auto& [per_byte, per_flop] = rates[peer_key(step)];
    per_byte.push_back(step.ms / step.bytes);
    if (step.flops > 0) per_flop.push_back(step.ms / step.flops);
  }
  std::map<std::string, TypicalRate> paces;
  for (auto& [key, of_peers] : rates) {
    if (of_peers[0].size() >= min_peers)
      paces[key] = {*median(of_peers[0]), median(of_peers[1]).value_or(0)};
  }
  return paces;
}

}  // namespace

MaybeFinding tile_quantization(const Workload& workload) {
  constexpr double good_fit = 0.8;
  const Claims claims = claim(workload, [](const Step& step) {
    const double fit = step.details->tile_eff_pct.value_or(100) / 100 *
                       step.details->wave_eff_pct.value_or(100) / 100;
    return fit < good_fit ? step.ms - std::max(step.ms * fit, step.ideal_ms) : 0;
  });
  if (claims.empty()) return std::nullopt;
  const auto remark = [](const Step& step) {
    const auto& waves = step.details->wave_eff_pct;
    return fmt::format("tiles {:.0f}% full{}", step.details->tile_eff_pct.value_or(100),
                       waves ? fmt::format(", {:.0f}% of the compute units busy", *waves) : "");
  };
  return finding_of(claims,
                    fmt::format("Tiles fit the result badly in {}. {}",
                                counted(claims.size(), "GEMM"), cite_largest(claims, remark)),
                    "Tune these sizes, so that a smaller tile or a split of K is chosen, or try "
                    "sizes that are a multiple of the tile.");
}

MaybeFinding outlier_kernel(const Workload& workload) {
  constexpr double min_slowdown = 4;
  constexpr double min_pct = 2;  // the smallest kernels are all slow per byte
  const std::map<std::string, TypicalRate> paces = paces_of(workload);
  const auto expected_ms = [&](const Step& step) {
    const auto found = paces.find(peer_key(step));
    if (found == paces.end() || step.bytes <= 0) return step.ms;
    return std::max({step.bytes * found->second.ms_per_byte, step.flops * found->second.ms_per_flop,
                     step.ideal_ms});
  };
  const Claims claims = claim(workload, [&](const Step& step) {
    if (workload.percent_of_time(step.ms) < min_pct) return 0.0;
    const double expected = expected_ms(step);
    return step.ms > min_slowdown * expected ? step.ms - expected : 0;
  });
  if (claims.empty()) return std::nullopt;
  const auto remark = [&](const Step& step) {
    return fmt::format("against {} at their pace", present::in_ms(expected_ms(step)));
  };
  return finding_of(
      claims,
      fmt::format("Far slower for the work than other layers of the same implementation. {}",
                  cite_largest(claims, remark)),
      workload.first().engine == "gpu"
          ? "The log cannot show why. Try tuning this size, or padding its leading dimensions: "
            "strides "
            "that are a large power of two can collide in memory."
          : "The log cannot show why. Page faults on newly allocated buffers are one cause: try a "
            "caching allocator, or raise MALLOC_MMAP_THRESHOLD_ and MALLOC_TRIM_THRESHOLD_. "
            "Denormal "
            "numbers are another.");
}

MaybeFinding far_from_roof(const Workload& workload) {
  constexpr double near_enough = 0.9;
  const Claims claims = claim(workload, [](const Step& step) {
    const bool computes = !step.is_reorder() && step.layer->op != model::op::transfer;
    return step.ideal_ms > 0 && computes ? step.ms - step.ideal_ms : 0;
  });
  const double roof_ms = time_of(claims) - sum_ms(claims);
  if (claims.empty() || roof_ms >= near_enough * time_of(claims)) return std::nullopt;
  return finding_of(
      claims,
      fmt::format("The roof allows {} for {} that no other finding explains; they take {}. {}",
                  present::in_ms(roof_ms), counted(claims.size(), "layer"),
                  present::in_ms(time_of(claims)), cite_largest(claims, of_roof)),
      fmt::format(
          "Tune the layers that lose most time, or try {}a larger batch or fusion. No kernel "
          "reaches the roof, so this is the most that tuning could give.",
          model::bits_of(claims.front().step->layer->dtype) > 16 ? "a narrower data type, " : ""));
}

}  // namespace perfhost::advisor
