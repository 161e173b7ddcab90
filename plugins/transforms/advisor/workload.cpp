#include "workload.hpp"

#include <fmt/core.h>

#include <map>

namespace perfhost::advisor {
namespace {

using profile::Layer;

void add_to_step(Step& step, const Layer& layer, const Details& details) {
  const double calls = layer.calls_per_iteration();
  step.variants += layer.position ? std::max<std::size_t>(layer.shared_by, 1) : 1;
  if (details.kernel_id) step.kernel_ids.push_back(*details.kernel_id);
  step.calls += calls;
  step.ms += layer.best_ms * calls;
  step.mean_ms += layer.per_iteration(layer.total_ms);
  step.ideal_ms += details.ideal_ms.value_or(0) * calls;
  step.flops += details.flops.value_or(0) * calls;
  step.bytes += details.bytes.value_or(0) * calls;

  // Each shape may have run only once, so take the minimum of time per work instead.
  const double work = details.flops.value_or(details.bytes.value_or(0));
  if (work <= 0) return;
  const double pace = details.best_pace.value_or(layer.best_ms / work);
  step.best_pace = std::min(step.best_pace.value_or(pace), pace);
  if (step.variants > 1) step.ms = *step.best_pace * (details.flops ? step.flops : step.bytes);
}

Workload run_of(const profile::Part& part, const std::deque<Details>& details) {
  Workload workload;
  for (const Layer* layer : part) {
    const bool is_variant = !workload.steps.empty() && layer->position &&
                            layer->position == workload.steps.back().layer->position;
    if (!is_variant) workload.steps.push_back({layer, &details[layer->number]});
    add_to_step(workload.steps.back(), *layer, details[layer->number]);
  }
  for (const Step& step : workload.steps) {
    workload.ms += step.ms;
    workload.mean_ms += step.mean_ms;
  }
  return workload;
}

std::string part_key(const Layer& layer) { return layer.source + '\n' + layer.scope; }

std::string descriptor_key(const Layer& layer, const Details& details) {
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", part_key(layer), layer.engine, layer.op,
                     layer.impl, layer.direction, layer.problem, details.mds, details.attrs,
                     details.aux);
}

}  // namespace

void SharedWork::add(const Call& call) {
  const double calls = call.calls.value_or(1);
  if (!call.time_ms || calls <= 0) return;
  calls_ += calls;
  for (const auto& [sum, each] :
       {std::pair{&flops_, call.flops}, {&bytes_, call.bytes}, {&ideal_ms_, call.ideal_ms}}) {
    if (each) *sum = sum->value_or(0) + (*each * calls);
  }
  const double work = call.flops.value_or(call.bytes.value_or(0));
  if (work <= 0) return;
  const double pace = call.min_ms.value_or(*call.time_ms) / work;
  best_pace_ = std::min(best_pace_.value_or(pace), pace);
}

void SharedWork::complete(Details& details) const {
  const auto mean = [&](std::optional<double> sum) {
    return sum ? std::optional(*sum / calls_) : sum;
  };
  details.flops = mean(flops_);
  details.bytes = mean(bytes_);
  details.ideal_ms = mean(ideal_ms_);
  details.best_pace = best_pace_;
}

bool is_cache_miss(const Layer& layer, const Details& details) {
  return layer.event == "create" && details.operation.ends_with(":cache_miss");
}

std::vector<Workload> runs_of(const profile::Profiler& profiler,
                              const std::deque<Details>& details) {
  std::map<std::string, double> earlier_misses;
  for (const Layer& layer : profiler.layers()) {
    if (layer.is_steady() || !is_cache_miss(layer, details[layer.number])) continue;
    earlier_misses[descriptor_key(layer, details[layer.number])] += layer.calls;
  }
  std::vector<Workload> runs;
  std::map<std::string, std::vector<Misses>> misses;
  for (const profile::Part& part : profiler.parts()) {
    const std::string& event = part.front()->event;
    if (event == "exec" || event.empty()) runs.push_back(run_of(part, details));
    for (const Layer* layer : part) {
      if (!is_cache_miss(*layer, details[layer->number])) continue;
      misses[part_key(*layer)].push_back(
          {layer, earlier_misses[descriptor_key(*layer, details[layer->number])]});
    }
  }
  for (Workload& workload : runs) workload.misses = std::move(misses[part_key(workload.first())]);
  return runs;
}

}  // namespace perfhost::advisor
