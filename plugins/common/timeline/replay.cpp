#include "common/timeline/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/timeline/recording_steps.hpp"

namespace perfhost::timeline {
namespace {

DependencyGraph graph_of(const Recording& recording, const Steps& steps, bool by_minima) {
  if (recording.is_cpu) {
    const auto ran_on_gpu = [&](const Event& work) {
      return recording.facts_of(work).engine == "gpu";
    };
    const auto launches = [](const Event& event) { return event.kind == SpanKind::launch; };
    if (std::ranges::any_of(recording.work, ran_on_gpu))
      throw Unreplayable(
          "its calls ran on a GPU, but it has no launches; record a trace, as with torch.profiler");
    if (std::ranges::any_of(recording.host, launches))
      throw Unreplayable(
          "it launches work on a device, but has no kernels; record them too, as with "
          "ProfilerActivity.CUDA");
    return cpu_graph(recording, steps, by_minima);
  }
  if (recording.devices.size() > 1)
    throw Unreplayable(
        "it has several devices in one process, and does not show how they wait for each other");
  if (clocks_disagree(recording))
    throw Unreplayable(
        "most kernels begin before their launch, so the device's clock is not the host's");
  return device_graph(recording, steps);
}

/// Nothing if the change removes the edge.
std::optional<double> length_ns(const DependencyGraph::Edge& edge, const Change& change) {
  const auto ns = static_cast<double>(edge.ns);
  switch (edge.kind) {
    case Dependency::host: return ns * change.host_factor;
    case Dependency::loader: return change.has_loader ? ns : 0;
    case Dependency::work: return change.work_factor ? ns * change.work_factor(edge.subject) : ns;
    case Dependency::blocking: return change.has_blocking ? std::optional(ns) : std::nullopt;
    case Dependency::possible_wait:
      return change.has_possible_waits ? std::optional(ns) : std::nullopt;
    default: return ns;
  }
}

}  // namespace

Replay::Replay(const Recording& recording, const Steps& steps, bool by_minima)
    : graph_(graph_of(recording, steps, by_minima)), first_step_(first_steady_step(steps)) {
  for (const PathEdge& edge : critical_path()) {
    if (edge.kind == Dependency::backlog) backlog_ms_ += edge.ms;
  }
  replayed_ms_ = mean_step_ms(run({}));
  const std::int64_t recorded_ns = graph_.recorded_ns(graph_.step_bounds.back()) -
                                   graph_.recorded_ns(graph_.step_bounds[first_step_]);
  step_ms_ = recording.is_cpu
                 ? replayed_ms_
                 : (to_ms(recorded_ns) / static_cast<double>(step_count())) - backlog_ms_;
  refuse_if_unsound();
}

void Replay::refuse_if_unsound() const {
  constexpr double max_error = 0.05;
  constexpr double max_unexplained = 0.5;
  if (step_ms_ <= 0 || replayed_ms_ <= 0) throw Unreplayable("its steps take no time");
  const double unexplained = to_ms(graph_.unexplained_ns) /
                             (step_ms_ * static_cast<double>(graph_.step_bounds.size() - 1));
  if (unexplained > max_unexplained) {
    throw Unreplayable(fmt::format(
        "kernels start late, for no cause that the log shows, by {:.0f}% of the steps' time; "
        "it seems to lack events",
        100 * unexplained));
  }
  if (std::fabs(replayed_ms_ - step_ms_) > max_error * step_ms_) {
    throw Unreplayable(
        fmt::format("replayed unchanged, a step takes {:.4g} ms and not the recorded {:.4g} ms; "
                    "the log seems to lack kernels or waits",
                    replayed_ms_, step_ms_));
  }
}

std::vector<double> Replay::run(const Change& change) const {
  std::vector<double> times_ns(graph_.size());
  for (Id moment = 1; moment < graph_.size(); ++moment) {
    std::optional<double> latest_ns;
    for (const DependencyGraph::Edge& edge : graph_.edges_to(moment)) {
      if (const auto ns = length_ns(edge, change))
        latest_ns = std::max(latest_ns, std::optional(times_ns[edge.from] + *ns));
    }
    times_ns[moment] = latest_ns.value_or(0);
  }
  return times_ns;
}

double Replay::mean_step_ms(const std::vector<double>& times_ns) const {
  const double all_ns =
      times_ns[graph_.step_bounds.back()] - times_ns[graph_.step_bounds[first_step_]];
  return (to_ms(all_ns) / static_cast<double>(step_count())) - backlog_ms_;
}

double Replay::predict_ms(const Change& change) const {
  return step_ms_ * (std::max(mean_step_ms(run(change)), 0.0) / replayed_ms_);
}

std::vector<PathEdge> Replay::critical_path() const {
  const std::vector<double> times_ns = run({});
  const double start_ns = times_ns[graph_.step_bounds[first_step_]];
  std::vector<PathEdge> path;
  for (Id moment = graph_.step_bounds.back();
       moment != DependencyGraph::origin && times_ns[moment] > start_ns;) {
    const DependencyGraph::Edge& edge = *std::ranges::max_element(
        graph_.edges_to(moment), {},
        [&](const auto& each) { return times_ns[each.from] + static_cast<double>(each.ns); });
    const double ns = times_ns[moment] - std::max(times_ns[edge.from], start_ns);
    path.push_back({edge.kind,
                    edge.subject,
                    {graph_.recorded_ns(edge.from), graph_.recorded_ns(moment)},
                    to_ms(ns) / static_cast<double>(step_count())});
    moment = edge.from;
  }
  return path;
}

}  // namespace perfhost::timeline
