// What a rule is, and what rules share.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/present/readable.hpp"
#include "workload.hpp"

namespace perfhost::advisor {

/// Time that a fix could save in one step. Once a finding is reported, no later rule has its steps.
struct Claim {
  const Step* step = nullptr;
  double ms = 0;
};
using Claims = std::vector<Claim>;

struct Finding {
  std::optional<double> ms_at_stake;
  std::string evidence;
  std::string advice;
  Claims claims;
  std::optional<std::int64_t> line;  ///< by default, that of the largest claim
};
using MaybeFinding = std::optional<Finding>;

/// The unclaimed steps for which `ms_at_stake` is above 0, largest first.
Claims claim(const Workload& workload, const std::function<double(const Step&)>& ms_at_stake);
double sum_ms(const Claims& claims);
/// The whole time of the claims' steps.
double time_of(const Claims& claims);
/// A finding of all that is claimed.
Finding finding_of(Claims claims, std::string evidence, std::string advice);

/// "convolution mb1_ic3... (layer 2, line 9)"
std::string cite(const profile::Layer& layer);
/// "41% of the roof"
std::string of_roof(const Step& step);
/// Cites the first few claims, each with its time and what `remark` adds, and equal ones once.
std::string cite_largest(const Claims& claims,
                         const std::function<std::string(const Step&)>& remark = {});

// rules/caveats.cpp
MaybeFinding low_coverage(const Workload& workload);
MaybeFinding opaque_delegate(const Workload& workload);
MaybeFinding noisy_machine(const Workload& workload);
MaybeFinding unrated_majority(const Workload& workload);
// rules/creation.cpp
MaybeFinding cache_thrash(const Workload& workload);
MaybeFinding dynamic_shapes(const Workload& workload);
// rules/reorders.cpp
MaybeFinding weight_reorders(const Workload& workload);
MaybeFinding layout_round_trips(const Workload& workload);
MaybeFinding reorder_heavy(const Workload& workload);
// rules/fallbacks.cpp
MaybeFinding emulated_dtype(const Workload& workload);
MaybeFinding isa_capped(const Workload& workload);
MaybeFinding slow_fallback(const Workload& workload);
// rules/fusion.cpp
MaybeFinding unfused_attention(const Workload& workload);
MaybeFinding elementwise_chain(const Workload& workload);
// rules/kernels.cpp
MaybeFinding tile_quantization(const Workload& workload);
MaybeFinding outlier_kernel(const Workload& workload);
MaybeFinding far_from_roof(const Workload& workload);
// rules/added.cpp
/// The rules of advice_rule stages that hold for some step.
std::vector<std::string_view> added_rules(const Workload& workload);
MaybeFinding added_rule(std::string_view name, const Workload& workload);

struct Rule {
  std::string_view name;
  MaybeFinding (*find)(const Workload&);
  bool is_caveat = false;  ///< it limits what the other findings are worth, so it comes first
};

/// In the order in which they claim: a cause comes before the symptoms that it would explain.
inline constexpr std::array rules{
    Rule{"low_coverage", low_coverage, true},
    Rule{"opaque_delegate", opaque_delegate, true},
    Rule{"noisy_machine", noisy_machine, true},
    Rule{"unrated_majority", unrated_majority, true},
    Rule{"cache_thrash", cache_thrash},
    Rule{"dynamic_shapes", dynamic_shapes},
    Rule{"unfused_attention", unfused_attention},
    Rule{"weight_reorders", weight_reorders},
    Rule{"layout_round_trips", layout_round_trips},
    Rule{"reorder_heavy", reorder_heavy},
    Rule{"elementwise_chain", elementwise_chain},
    Rule{"emulated_dtype", emulated_dtype},
    Rule{"isa_capped", isa_capped},
    Rule{"slow_fallback", slow_fallback},
    Rule{"tile_quantization", tile_quantization},
    Rule{"outlier_kernel", outlier_kernel},
    Rule{"far_from_roof", far_from_roof},
};

}  // namespace perfhost::advisor
