#include "scenario.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/operations.hpp>
#include <perfhost/number.hpp>

#include "common/base/text.hpp"

namespace perfhost::whatif {
namespace {

using timeline::Recording;
using timeline::SpanFacts;

constexpr std::string_view all_categories = "all";

bool has_work(const Recording& recording, auto is_wanted) {
  return std::ranges::any_of(recording.work, [&](const timeline::Event& work) {
    return is_wanted(recording.facts_of(work));
  });
}

bool communicates(const SpanFacts& facts) {
  return facts.activity == timeline::Activity::communication;
}

bool is_pipelined(const Recording& recording) {
  return has_work(recording, [](const SpanFacts& facts) {
    return facts.op == model::op::send || facts.op == model::op::recv;
  });
}

}  // namespace

Scenario Scenario::parse(const std::vector<std::string>& faster,
                         const std::vector<std::string>& without,
                         const std::optional<std::string>& as_dtype) {
  Scenario scenario{.without_communication = is_among("communication", without),
                    .without_loader = is_among("data_loader", without),
                    .without_host = is_among("host", without),
                    .as_dtype = as_dtype};
  for (const std::string& item : faster) {
    const std::string_view category = trim(cut(item, '=').before);
    std::string_view number = trim(cut(item, '=').after);
    consume_suffix(number, "x");
    const auto factor = to_double(number);
    if (category != all_categories && category != "host" && !model::category_named(category)) {
      throw OptionError("faster", fmt::format("{} is no category; use all, host or one of: {}",
                                              in_quotes(category), join(model::category_names)));
    }
    if (!(factor >= 1e-3 && factor <= 1e9))
      throw OptionError("faster", fmt::format("{} needs a factor from 0.001 to 1e9, as in matmul=2",
                                              in_quotes(item)));
    if (!scenario.faster.emplace(category, *factor).second)
      throw OptionError("faster",
                        fmt::format("{} is given twice; give it one factor", in_quotes(category)));
  }
  return scenario;
}

std::string Scenario::name() const {
  std::vector<std::string> parts;
  if (as_dtype) parts.push_back("as " + *as_dtype);
  for (const auto& [category, factor] : faster)
    parts.push_back(fmt::format("{} {:g}x faster",
                                category == all_categories ? "all kernels" : category, factor));
  for (const auto& [is_gone, what] : {std::pair{without_communication, "communication"},
                                      {without_loader, "data_loader"},
                                      {without_host, "host"}}) {
    if (is_gone) parts.push_back(fmt::format("without {}", what));
  }
  return parts.empty() ? std::string(unchanged) : join(parts);
}

timeline::Change Scenario::change_for(const Recording& recording) const {
  const auto speedup = [&](const std::string& category) {
    const auto found = faster.find(category);
    return found != faster.end() ? found->second : 1;
  };
  std::vector<double> factors;
  for (const SpanFacts& facts : recording.facts) {
    double factor =
        (as_dtype && facts.time_factor >= 0 ? *facts.time_factor : 1) / speedup(facts.category);
    if (facts.activity == timeline::Activity::compute)
      factor /= speedup(std::string(all_categories));
    factors.push_back(without_communication && communicates(facts) ? 0 : factor);
  }
  return {.host_factor = without_host ? 0 : 1 / speedup("host"),
          .has_loader = !without_loader,
          .work_factor = [&recording, factors](Id work) {
            return factors[recording.work[work].facts];
          }};
}

std::vector<std::string> Scenario::idle_parts(const Recording& recording) const {
  std::vector<std::string> parts;
  for (const auto& entry : faster) {
    if (model::category_named(entry.first) &&
        !has_work(recording, [&](const SpanFacts& facts) { return facts.category == entry.first; }))
      parts.push_back("no work of the category " + entry.first);
  }
  if (without_communication && !has_work(recording, communicates))
    parts.emplace_back("no communication");
  if (without_loader && data_loading(recording).pieces().empty())
    parts.emplace_back("no range of a DataLoader");
  return parts;
}

void Scenario::check(const Recording& recording) const {
  if (without_communication && is_pipelined(recording)) {
    throw timeline::Unreplayable(
        "it sends and receives, as a stage of a pipeline does; without that it would still "
        "wait for the other stages");
  }
  if (as_dtype &&
      !has_work(recording, [](const SpanFacts& facts) { return facts.time_factor.has_value(); })) {
    throw timeline::Unreplayable(
        fmt::format("it has no rated kernel that could run as {}; it needs shapes, and "
                    "a device with a rate for that type",
                    *as_dtype));
  }
}

std::vector<Scenario> usual_scenarios(const Recording& recording) {
  constexpr double notable_share = 0.05;
  std::vector<Scenario> all{
      {}, {.without_host = true}, {.faster = {{std::string(all_categories), 2}}}};
  if (!data_loading(recording).pieces().empty()) all.push_back({.without_loader = true});
  if (has_work(recording, communicates) && !is_pipelined(recording))
    all.push_back({.without_communication = true});
  std::map<std::string, double> ms_of;
  double total_ms = 0;
  for (const timeline::Event& work : recording.work) {
    if (communicates(recording.facts_of(work))) continue;
    ms_of[recording.facts_of(work).category] += work.own_ms;
    total_ms += work.own_ms;
  }
  for (const auto& [category, ms] : ms_of) {
    if (ms >= notable_share * total_ms && model::category_named(category))
      all.push_back({.faster = {{category, 2}}});
  }
  return all;
}

}  // namespace perfhost::whatif
