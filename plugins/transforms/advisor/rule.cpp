#include "rule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <range/v3/numeric/accumulate.hpp>
#include <span>
#include <tuple>

#include "common/base/text.hpp"

namespace perfhost::advisor {

Claims claim(const Workload& workload, const std::function<double(const Step&)>& ms_at_stake) {
  Claims claims;
  for (const Step& step : workload.steps) {
    const double ms = step.is_claimed ? 0 : ms_at_stake(step);
    if (ms > 0) claims.push_back({&step, ms});
  }
  std::stable_sort(claims.begin(), claims.end(),
                   [](const Claim& a, const Claim& b) { return a.ms > b.ms; });
  return claims;
}

double sum_ms(const Claims& claims) { return ranges::accumulate(claims, 0.0, {}, &Claim::ms); }

double time_of(const Claims& claims) {
  return ranges::accumulate(claims, 0.0, {}, [](const Claim& claim) { return claim.step->ms; });
}

Finding finding_of(Claims claims, std::string evidence, std::string advice) {
  return {sum_ms(claims), std::move(evidence), std::move(advice), std::move(claims)};
}

std::string cite(const profile::Layer& layer) {
  const std::string place =
      join_nonempty({layer.module, layer.position ? fmt::format("layer {}", *layer.position) : "",
                     layer.line ? fmt::format("line {}", *layer.line) : ""},
                    ", ");
  constexpr std::size_t max_name = 120;  // a C++ kernel's can fill a screen
  const std::string name =
      layer.name.size() > max_name ? in_quotes(layer.name, max_name) : layer.name;
  return join_nonempty(
      {layer.op, layer.shape.empty() ? name : layer.shape, place.empty() ? "" : '(' + place + ')'},
      " ");
}

std::string of_roof(const Step& step) {
  return fmt::format("{:.0f}% of the roof", step.efficiency_pct());
}

std::string cite_largest(const Claims& claims,
                         const std::function<std::string(const Step&)>& remark) {
  constexpr std::size_t max_cited = 4;
  std::vector<std::string> cited;
  std::vector<std::vector<const Step*>> alike;
  for (const Claim& one : claims) {
    const profile::Layer& layer = *one.step->layer;
    const auto found = std::ranges::find_if(alike, [&](const auto& group) {
      const profile::Layer& other = *group.front()->layer;
      return other.dtype == layer.dtype &&
             std::tie(other.op, other.shape, other.impl, other.direction, other.name) ==
                 std::tie(layer.op, layer.shape, layer.impl, layer.direction, layer.name);
    });
    if (found != alike.end()) {
      found->push_back(one.step);
    } else if (alike.size() <= max_cited) {
      alike.push_back({one.step});
    }
  }
  for (const auto& group : std::span(alike).first(std::min(alike.size(), max_cited))) {
    const Step& step = *group.front();
    cited.push_back(join_nonempty(
        {cite(*step.layer), present::in_ms(step.ms), remark ? remark(step) : "",
         group.size() > 1 ? fmt::format("and {} more like it", group.size() - 1) : ""},
        ", "));
  }
  return (alike.size() > max_cited ? "The largest: " : "") + join_nonempty(cited, "; ") + '.';
}

}  // namespace perfhost::advisor
