#include "rule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <range/v3/numeric/accumulate.hpp>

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
      join_nonempty({layer.position ? fmt::format("layer {}", *layer.position) : "",
                     layer.line ? fmt::format("line {}", *layer.line) : ""},
                    ", ");
  return join_nonempty({layer.op, layer.shape.empty() ? layer.name : layer.shape,
                        place.empty() ? "" : '(' + place + ')'},
                       " ");
}

std::string cite_largest(const Claims& claims,
                         const std::function<std::string(const Step&)>& remark) {
  constexpr std::size_t max_cited = 4;
  std::vector<std::string> cited;
  for (std::size_t i = 0; i < std::min(claims.size(), max_cited); ++i) {
    const Step& step = *claims[i].step;
    cited.push_back(join_nonempty(
        {cite(*step.layer), present::in_ms(step.ms), remark ? remark(step) : ""}, ", "));
  }
  return (claims.size() > max_cited ? "The largest: " : "") + join_nonempty(cited, "; ") + '.';
}

}  // namespace perfhost::advisor
