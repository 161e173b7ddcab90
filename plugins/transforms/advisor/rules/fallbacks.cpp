// Rules on kernels that do not use the best instructions or implementation that there is.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "../rule.hpp"
#include "common/base/text.hpp"
#include "common/model/keyed.hpp"

namespace perfhost::advisor {
namespace {

bool has_word(std::string_view impl, std::string_view word) {
  while (!impl.empty()) {
    if (consume_while(impl, is_letter) == word) return true;
    consume_while(impl, [](char c) { return !is_letter(c); });
  }
  return false;
}

bool is_pytorch_fallback(const profile::Layer& layer) {
  return contains(layer.native_op, "slow_conv") || contains(layer.native_op, "thnn_conv");
}

/// Written to be right for any problem, and not to be fast.
bool is_reference(const profile::Layer& layer) {
  return has_word(layer.impl, "ref") || contains(layer.impl, "Naive") ||
         contains(layer.impl, "naive_conv") || is_pytorch_fallback(layer);
}

// On a GPU and in Arm's library, `gemm` is the best path there is.
bool is_fallback(const profile::Layer& layer) {
  const bool gemm_is_last_resort = layer.engine != "gpu" && !has_word(layer.impl, "acl");
  return is_reference(layer) || (gemm_is_last_resort && has_word(layer.impl, "gemm"));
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

std::string fallback_remedy(const Step& step) {
  const profile::Layer& layer = *step.layer;
  if (layer.library == "miopen" || contains(layer.impl, "naive_conv")) {
    return "MIOpen found no tuned solver. Let it search, with MIOPEN_FIND_MODE=NORMAL or "
           "torch.backends.cudnn.benchmark = True; if it finds none, try channels_last, another "
           "type, or a newer ROCm.";
  }
  if (is_pytorch_fallback(layer)) {
    return "PyTorch runs this where oneDNN or cuDNN is off, lacks the type, or is passed over for "
           "a small input. Check "
           "torch.backends.mkldnn.enabled and torch.backends.cudnn.enabled, and try float32 or a "
           "larger batch.";
  }
  std::string advice =
      model::is_convolution(layer.op)
          ? "Try channels per group that are a multiple of 8, less padding, or channels_last, "
            "which helps some such layers and slows others."
          : "Try another data type or layout, or a newer library, which may have a faster kernel.";
  if (step.rejection.empty() && layer.library == "onednn")
    advice += " ONEDNN_VERBOSE=all records why the faster kernels refused.";
  return advice;
}

}  // namespace

// A product that waits for memory gains from a narrow type even if it is converted.
MaybeFinding emulated_dtype(const Workload& workload) {
  constexpr double fair_efficiency = 0.5;
  constexpr double max_converted_pct = 35;
  constexpr double max_native_pct = 8;  // no real unit is used this badly by a large product
  constexpr double min_flops = 1e7;
  const Claims claims = claim(workload, [](const Step& step) {
    const profile::Layer& layer = *step.layer;
    if ((layer.dtype != "bf16" && layer.dtype != "f16" && layer.dtype != "f8") ||
        step.details->bound != "compute" || step.flops < min_flops * step.calls)
      return 0.0;
    const bool is_emulated =
        !step.details->widened_dtype.empty()
            ? step.efficiency_pct() < max_converted_pct
            : layer.engine == "cpu" && layer.isa.empty() && step.efficiency_pct() < max_native_pct;
    return is_emulated ? step.ms - (step.ideal_ms / fair_efficiency) : 0;
  });
  if (claims.empty()) return std::nullopt;
  const Step& largest = *claims.front().step;
  const std::string& dtype = largest.layer->dtype;
  const std::string& widened = largest.details->widened_dtype;
  const std::string wider = widened.empty() ? "f32" : widened;
  const std::string cause = !widened.empty()
                                ? fmt::format(
                                      "The device that they are rated against has no {} "
                                      "instructions, so the roof is that of {}.",
                                      dtype, widened)
                                : fmt::format(
                                      "That is as slow as on a CPU without {} instructions; the "
                                      "log does not say which CPU it ran on.",
                                      dtype);
  return finding_of(
      claims,
      fmt::format("{} in {} take {}, far more than their arithmetic needs. {} {}",
                  counted(claims.size(), "product"), dtype, present::in_ms(time_of(claims)), cause,
                  cite_largest(claims, of_roof)),
      fmt::format("Try the model in {}{}.", wider,
                  largest.layer->library == "pytorch" && wider == "f32"
                      ? ": model.float(), and no autocast"
                      : ""));
}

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
  constexpr double min_unrated_pct = 10;
  const std::map<std::string, double> tuned = tuned_efficiencies(workload);
  const Claims claims = claim(workload, [&](const Step& step) {
    if (!is_fallback(*step.layer)) return 0.0;
    // Without a roof only the name tells, and small operators often have no other kernel.
    if (step.ideal_ms <= 0) {
      const bool matters =
          model::multiplies(step.layer->op) || workload.percent_of_time(step.ms) >= min_unrated_pct;
      return is_reference(*step.layer) && matters ? step.ms : 0;
    }
    const auto peer = tuned.find(step.layer->op + '\n' + step.layer->dtype);
    if (peer == tuned.end()) return step.ms - (step.ideal_ms / fair_without_peers);
    const double tuned_ms = step.ideal_ms / peer->second;
    return tuned_ms < near_enough * step.ms ? step.ms - tuned_ms : 0;
  });
  if (claims.empty()) return std::nullopt;
  const auto remark = [](const Step& step) {
    return join_nonempty(
        {fmt::format("{} {}",
                     is_pytorch_fallback(*step.layer) ? step.layer->native_op : step.layer->impl,
                     step.ideal_ms > 0 ? "at " + of_roof(step)
                                       : "with no roof, so all its time is at stake"),
         awkward_size(*step.layer),
         step.rejection.empty() ? "" : fmt::format("refused with {}", step.rejection)},
        ", ");
  };
  return finding_of(
      claims,
      fmt::format("A general implementation runs {}, for {}. {}", counted(claims.size(), "layer"),
                  present::in_ms(time_of(claims)), cite_largest(claims, remark)),
      fallback_remedy(*claims.front().step));
}

}  // namespace perfhost::advisor
