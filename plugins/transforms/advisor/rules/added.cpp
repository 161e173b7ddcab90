// The rules that users and packs add.
#include <fmt/core.h>

#include "../rule.hpp"
#include "common/base/text.hpp"

namespace perfhost::advisor {

std::vector<std::string_view> added_rules(const Workload& workload) {
  std::vector<std::string_view> names;
  for (const Step& step : workload.steps) {
    const std::string_view name = step.details->advice.rule;
    if (!name.empty() && !is_among(name, names)) names.push_back(name);
  }
  return names;
}

MaybeFinding added_rule(std::string_view name, const Workload& workload) {
  Claims claims = claim(workload, [&](const Step& step) {
    const profile::Advice& advice = step.details->advice;
    return advice.rule == name ? advice.share.value_or(0) * step.ms : 0;
  });
  if (claims.empty()) return std::nullopt;
  const profile::Advice& advice = claims.front().step->details->advice;
  const auto remark = [](const Step& step) { return step.ideal_ms > 0 ? of_roof(step) : ""; };
  std::string evidence = fmt::format("`{}` holds for {} of {} in all. {}", advice.condition,
                                     counted(claims.size(), "layer"),
                                     present::in_ms(time_of(claims)), cite_largest(claims, remark));
  return finding_of(std::move(claims), std::move(evidence), advice.text);
}

}  // namespace perfhost::advisor
