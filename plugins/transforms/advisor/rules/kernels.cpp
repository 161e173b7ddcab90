// Rules on kernels that take longer than their work explains.
#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <perfhost/model/operations.hpp>

#include "../rule.hpp"
#include "common/base/statistics.hpp"
#include "common/base/text.hpp"
#include "common/model/keyed.hpp"

namespace perfhost::advisor {
namespace {

std::string of_roof(const Step& step) {
  return fmt::format("{:.0f}% of the roof", step.efficiency_pct());
}

bool has_word(std::string_view impl, std::string_view word) {
  while (!impl.empty()) {
    if (consume_while(impl, is_letter) == word) return true;
    consume_while(impl, [](char c) { return !is_letter(c); });
  }
  return false;
}

// On a GPU and in Arm's library, `gemm` is the best path there is.
bool is_fallback(const profile::Layer& layer) {
  const bool gemm_is_last_resort = layer.engine != "gpu" && !has_word(layer.impl, "acl");
  return has_word(layer.impl, "ref") || (gemm_is_last_resort && has_word(layer.impl, "gemm"));
}

// For each operation and type, the highest share of the roof that a tuned kernel reaches.
std::map<std::string, double> tuned_efficiencies(const Workload& workload) {
  std::map<std::string, double> best;
  for (const Step& step : workload.steps) {
    if (step.flops <= 0 || step.ideal_ms <= 0 || is_fallback(*step.layer)) continue;
    double& known = best[step.layer->op + '\n' + step.layer->dtype];
    known = std::clamp(step.ideal_ms / step.ms, known, 1.0);
  }
  return best;
}

// Direct convolutions work on blocks of 8 or 16 channels, and unroll over the padding.
std::string awkward_size(const profile::Layer& layer) {
  const auto sizes = model::Keyed::parse(layer.shape);
  if (!sizes || !model::is_convolution(layer.op)) return {};
  const std::int64_t groups = std::max<std::int64_t>(sizes->find("g").value_or(1), 1);
  const std::int64_t in = sizes->find("ic").value_or(0) / groups;
  const std::int64_t out = sizes->find("oc").value_or(0) / groups;
  if (groups > 1 && (in != 1 || out != 1) && (in % 8 != 0 || out % 8 != 0)) {
    return fmt::format("{} to {} channels per group", in, out);
  }
  const std::int64_t padding = sizes->find("pw").value_or(0);
  return padding > 3 ? fmt::format("padding of {}", padding) : "";
}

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

MaybeFinding isa_capped(const Workload& workload) {
  const Claims claims = claim(workload, [](const Step& step) {
    const bool is_capped = !step.details->device_isa.empty() && step.flops > 0 && step.ideal_ms > 0;
    return is_capped ? step.ms - step.ideal_ms : 0;
  });
  if (claims.empty()) return std::nullopt;
  const Step& largest = *claims.front().step;
  return finding_of(
      claims,
      fmt::format("The log ran with {}, but the device has {}. {} take {}; at that ISA's roof they "
                  "would take {}. {}",
                  largest.layer->isa, largest.details->device_isa, counted(claims.size(), "layer"),
                  present::in_ms(time_of(claims)), present::in_ms(time_of(claims) - sum_ms(claims)),
                  cite_largest(claims)),
      "Unset ONEDNN_MAX_CPU_ISA and DNNL_MAX_CPU_ISA. If neither is set, check that the library's "
      "build, and any virtual machine, offer the instructions.");
}

MaybeFinding slow_fallback(const Workload& workload) {
  // The log's own tuned kernels are the yardstick, since an error in the assumed roof cancels. A
  // sound gemm convolution comes within a quarter of them.
  constexpr double near_enough = 0.75;
  constexpr double fair_without_peers = 0.5;
  const std::map<std::string, double> tuned = tuned_efficiencies(workload);
  const Claims claims = claim(workload, [&](const Step& step) {
    if (step.ideal_ms <= 0 || !is_fallback(*step.layer)) return 0.0;
    const auto peer = tuned.find(step.layer->op + '\n' + step.layer->dtype);
    if (peer == tuned.end()) return step.ms - (step.ideal_ms / fair_without_peers);
    const double tuned_ms = step.ideal_ms / peer->second;
    return tuned_ms < near_enough * step.ms ? step.ms - tuned_ms : 0;
  });
  if (claims.empty()) return std::nullopt;
  const auto remark = [](const Step& step) {
    return join_nonempty(
        {fmt::format("{} at {}", step.layer->impl, of_roof(step)), awkward_size(*step.layer),
         step.rejection.empty() ? "" : fmt::format("refused with {}", step.rejection)},
        ", ");
  };
  const Step& largest = *claims.front().step;
  std::string advice =
      model::is_convolution(largest.layer->op)
          ? "Try channels per group that are a multiple of 8, less padding, or channels_last, "
            "which helps some such layers and slows others."
          : "Try another data type or layout, or a newer library, which may have a faster kernel.";
  if (largest.rejection.empty() && largest.layer->library == "onednn") {
    advice += " ONEDNN_VERBOSE=all records why the faster kernels refused.";
  }
  return finding_of(claims,
                    fmt::format("A general implementation runs {}, for {}. {}",
                                counted(claims.size(), "slow layer"),
                                present::in_ms(time_of(claims)), cite_largest(claims, remark)),
                    advice);
}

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
      "No kernel reaches the roof, so this is the most that tuning could give. Start with the "
      "layers that lose most time; a narrower data type, a larger batch or fusion may gain more.");
}

}  // namespace perfhost::advisor
