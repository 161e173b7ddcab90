#include "common/timeline/steps.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <perfhost/error.hpp>
#include <range/v3/action/unique.hpp>
#include <utility>

#include "common/base/sorting.hpp"
#include "common/base/text.hpp"
#include "common/timeline/nesting.hpp"

namespace perfhost::timeline {
namespace {

using Marks = std::vector<StepMark>;

/// Of marks by their starts: whether one begins while another thread's is open.
bool overlap_across_tracks(const Marks& marks) {
  const StepMark* latest = nullptr;
  for (const StepMark& mark : marks) {
    if (latest != nullptr && latest->track != mark.track &&
        mark.interval.start_ns + rounding_ns < latest->interval.end_ns)
      return true;
    if (latest == nullptr || mark.interval.end_ns > latest->interval.end_ns) latest = &mark;
  }
  return false;
}

void keep_busiest_track(Marks& marks) {
  std::map<Id, std::size_t> counts;
  for (const StepMark& mark : marks) ++counts[mark.track];
  const Id busiest =
      std::ranges::max_element(counts, {}, [](auto& each) { return each.second; })->first;
  std::erase_if(marks, [&](const StepMark& mark) { return mark.track != busiest; });
}

/// A server may name one step twice, one mark within the other: the outer is then the step. A mark
/// that holds several steps is none itself.
Marks without_nesting(const Marks& marks) {
  std::vector<Id> parents(marks.size(), no_id);
  Nest<Id> nest;
  for (Id index = 0; index < marks.size(); ++index) {
    const auto open = [&](const Id* parent) {
      if (parent != nullptr) parents[index] = *parent;
      return index;
    };
    nest.enter(marks[index].interval.start_ns, marks[index].interval.end_ns, rounding_ns, open,
               [](Id /*mark*/, std::int64_t /*self_ns*/) {});
  }
  std::vector<std::size_t> innermost(marks.size());  // the marks in each that hold no other
  for (std::size_t index = marks.size(); index-- > 0;) {
    innermost[index] = std::max<std::size_t>(innermost[index], 1);
    if (parents[index] != no_id) innermost[parents[index]] += innermost[index];
  }
  Marks kept;
  for (std::size_t index = 0; index < marks.size(); ++index) {
    if (innermost[index] == 1 && (parents[index] == no_id || innermost[parents[index]] > 1))
      kept.push_back(marks[index]);
  }
  return kept;
}

/// Leaving PyTorch's profiler closes a last step that holds nothing.
void trim_empty_marks(Marks& marks, std::span<const std::int64_t> call_starts_ns,
                      std::span<const DeviceWork> work) {
  std::vector<std::int64_t> launches_ns;
  for (const DeviceWork& each : work) {
    if (each.launch_ns) launches_ns.push_back(*each.launch_ns);
  }
  if (launches_ns.empty()) {
    for (const DeviceWork& each : work) launches_ns.push_back(each.run.start_ns);
  }
  sort_runs(launches_ns, std::identity());
  const auto has_content = [&](const StepMark& mark) {
    const auto holds_one_of = [&](std::span<const std::int64_t> moments) {
      const auto next = std::ranges::lower_bound(moments, mark.interval.start_ns);
      return next != moments.end() && *next < mark.interval.end_ns;
    };
    return holds_one_of(call_starts_ns) || holds_one_of(launches_ns);
  };
  while (!marks.empty() && !has_content(marks.back())) marks.pop_back();
  marks.erase(marks.begin(), std::ranges::find_if(marks, has_content));
}

/// Tells work that was launched before the recording from work whose launch the trace has lost. A
/// stream runs in order, so the former precedes all work on it that has a launch.
class EarlierWork {
 public:
  explicit EarlierWork(std::span<const DeviceWork> work) {
    for (const DeviceWork& each : work) {
      if (!each.launch_ns) continue;
      std::int64_t& on_track = first_ns_.try_emplace(each.track, each.run.start_ns).first->second;
      on_track = std::min(on_track, each.run.start_ns);
      first_of_all_ns_ = std::min(first_of_all_ns_.value_or(on_track), on_track);
    }
  }

  bool holds(const DeviceWork& work) const {
    if (work.launch_ns || !first_of_all_ns_) return false;
    const auto first = first_ns_.find(work.track);
    return work.run.start_ns < (first != first_ns_.end() ? first->second : *first_of_all_ns_);
  }

 private:
  std::map<Id, std::int64_t> first_ns_;
  std::optional<std::int64_t> first_of_all_ns_;
};

}  // namespace

StepPattern::StepPattern(const std::string& pattern)
    : pattern_(std::make_shared<const RE2>(pattern, RE2::Quiet)) {
  if (pattern_->ok()) return;
  throw OptionError("step", fmt::format("{} is no regular expression ({}); put a backslash before "
                                        "a bracket that is part of the name",
                                        in_quotes(pattern), printable(pattern_->error())));
}

bool StepPattern::matches(std::string_view annotation) const {
  return RE2::PartialMatch({annotation.data(), annotation.size()}, *pattern_);
}

std::string StepPattern::explain_no_match(std::vector<std::string_view> annotations) const {
  constexpr std::size_t max_named = 8;
  const std::string fault =
      fmt::format("no annotation that matches {} holds a call", in_quotes(pattern_->pattern()));
  if (annotations.empty()) return fault + "; the log has no annotations, so leave out --step";
  std::ranges::sort(annotations);
  annotations |= ranges::actions::unique;
  std::vector<std::string> named;
  for (std::size_t i = 0; i < std::min(max_named, annotations.size()); ++i) {
    named.push_back(in_quotes(annotations[i], 60));
  }
  if (annotations.size() > max_named)
    named.push_back(fmt::format("and {} more", annotations.size() - max_named));
  return fmt::format("{}; the log has {}", fault, join(named));
}

Steps::Steps(std::vector<StepMark> marks, std::span<const std::int64_t> call_starts_ns,
             std::span<const DeviceWork> work) {
  std::ranges::stable_sort(marks, {}, [](const StepMark& mark) {
    return std::pair(mark.interval.start_ns, -mark.interval.end_ns);
  });
  had_concurrent_marks_ = overlap_across_tracks(marks);
  if (had_concurrent_marks_) keep_busiest_track(marks);
  marks = without_nesting(marks);
  trim_empty_marks(marks, call_starts_ns, work);
  for (const StepMark& mark : marks) steps_.push_back({mark.interval, mark.interval, mark.name});
  of_work_.assign(work.size(), before_steps);
  if (!steps_.empty()) place_work(work);
}

StepIndex Steps::of_host(std::int64_t moment_ns) const {
  if (steps_.empty() || moment_ns < steps_.front().mark.start_ns) return before_steps;
  const auto ends_later = [&](std::size_t step) { return moment_ns < steps_[step].mark.end_ns; };
  if (!ends_later(last_found_) || (last_found_ > 0 && ends_later(last_found_ - 1))) {
    const auto step = std::ranges::upper_bound(steps_, moment_ns, {},
                                               [](const Step& each) { return each.mark.end_ns; });
    if (step == steps_.end()) return after_steps;
    last_found_ = static_cast<std::size_t>(step - steps_.begin());
  }
  return static_cast<StepIndex>(last_found_);
}

void Steps::place_work(std::span<const DeviceWork> work) {
  const EarlierWork earlier(work);
  std::int64_t start_ns = steps_.front().mark.start_ns;
  for (std::size_t index = 0; index < work.size(); ++index) {
    const DeviceWork& each = work[index];
    if (!each.launch_ns && !earlier.holds(each)) continue;
    const StepIndex step = of_work_[index] =
        each.launch_ns ? of_host(*each.launch_ns) : before_steps;
    if (step == after_steps) continue;
    std::int64_t& bound_ns = step == before_steps ? start_ns : steps_[step].interval.end_ns;
    bound_ns = std::max(bound_ns, each.run.end_ns);
  }
  for (Step& step : steps_) {
    step.interval = {start_ns, std::max(start_ns, step.interval.end_ns)};
    start_ns = step.interval.end_ns;
  }
  // Work whose launch is lost can only be placed by when it ran.
  for (std::size_t index = 0; index < work.size(); ++index) {
    const DeviceWork& each = work[index];
    if (each.launch_ns || earlier.holds(each) || each.run.start_ns < steps_.front().mark.start_ns)
      continue;
    const auto step = std::ranges::upper_bound(steps_, each.run.start_ns, {},
                                               [](const Step& one) { return one.interval.end_ns; });
    of_work_[index] =
        step != steps_.end() ? static_cast<StepIndex>(step - steps_.begin()) : after_steps;
  }
}

model::StepKernel Steps::kernel_columns(StepIndex index) const {
  if (steps_.empty() || index >= 0) return {};
  return {index == before_steps ? model::phase::setup : model::phase::stray};
}

model::StepCall Steps::call_columns(StepIndex index) const {
  if (index < 0) return {};
  return {index + 1, to_ms(steps_[index].interval.length_ns())};
}

}  // namespace perfhost::timeline
