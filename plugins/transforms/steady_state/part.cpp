#include "part.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/base/text.hpp"
#include "common/present/readable.hpp"

namespace perfhost::steady {

namespace {

/// Above it, the time between the records is not worth a remark.
constexpr double notable_coverage_pct = 90;

bool is_described(const timeline::KernelFacts& kernel) {
  return !(kernel.op + kernel.native_op + kernel.name + kernel.shape).empty();
}

}  // namespace

void WallClock::add(timeline::Interval call, bool is_steady) {
  if (!is_steady) return others_.add(call);
  const auto [start_ns, end_ns] = extent_.value_or(call);
  extent_ = {std::min(start_ns, call.start_ns), std::max(end_ns, call.end_ns)};
  steady_.add(call);
}

std::optional<double> WallClock::elapsed_ms() const {
  if (!extent_) return std::nullopt;
  const std::int64_t elapsed_ns =
      extent_->length_ns() - others_.length_outside_ns(steady_, *extent_);
  return elapsed_ns > 0 ? std::optional(timeline::to_ms(elapsed_ns)) : std::nullopt;
}

void Part::choose_schedule(const Options& options, const Reporter& reporter) {
  const bool is_searchable = std::ranges::any_of(calls.kernels, is_described);
  if (marks.exist() && !options.iterations) {
    const auto [of_calls, count] = marks.number(stated_iterations);
    if (count > 0) schedule_ = follow_marks(calls, of_calls, count);
    follows_marks_ = count > 0;
  } else if (is_table) {
    // A profiler that sums the calls of each run prints the same block of rows again and again.
    auto blocks = is_searchable && !stated_iterations && !options.iterations ? find_schedule(calls)
                                                                             : std::nullopt;
    if (blocks && !blocks->shapes_vary && blocks->period > 1) schedule_ = std::move(*blocks);
    if (options.iterations) stated_iterations = options.iterations;
  } else if (options.iterations) {
    schedule_ = schedule_by_count(*options.iterations, reporter);
  } else if (stated_iterations.value_or(0) > 0) {
    schedule_ = deal_out(calls, *stated_iterations);
  } else if (is_searchable) {
    schedule_ = find_schedule(calls).value_or(Schedule{});
    is_searched_ = true;
  } else {
    is_table = true;  // rows that nothing describes only look like repeats
  }
}

// A server's first step may be its only prefill, which is then no warm-up for the decodes after it.
bool Part::repeats_its_first_iteration() const {
  std::vector<bool> recurs(schedule_.period + 1);
  for (const Position& place : schedule_.places) {
    if (place.iteration > 1) recurs[place.position] = true;
  }
  std::int64_t balance = 0;
  for (const Position& place : schedule_.places) {
    if (place.iteration == 1) balance += recurs[place.position] ? 1 : -1;
  }
  return balance >= 0;
}

void Part::settle(const Options& options, const Reporter& reporter) {
  if (calls.sequence.empty()) return;
  choose_schedule(options, reporter);
  is_numbered_ = !has_iterations() && (is_table || options.if_none == "number");
  if (!has_iterations()) return;

  // Calls that fit no count were all put in the first iteration, so there is none to drop.
  const bool are_told_apart =
      std::any_of(schedule_.places.begin(), schedule_.places.end(),
                  [](const Position& place) { return place.iteration > 1; });
  const bool has_warmup = schedule_.iterations >= 3 && are_told_apart &&
                          (!follows_marks_ || repeats_its_first_iteration());
  warmup_ = options.warmup.value_or(has_warmup ? 1 : 0);
  if (warmup_ > 0 && (warmup_ >= schedule_.iterations || !are_told_apart)) {
    throw Error(fmt::format("{} has {}, so warmup = {} leaves none; lower it", name,
                            counted(are_told_apart ? schedule_.iterations : 1, "iteration"),
                            warmup_));
  }
}

Schedule Part::schedule_by_count(std::int64_t count, const Reporter& reporter) const {
  if (count > std::ssize(calls.sequence))
    throw timeline::too_few_calls(name, calls.sequence.size(), count);
  auto [schedule, repeats] = timeline::schedule_by_count(calls, count);
  if (repeats % count != 0) {
    reporter.warn(fmt::format("{}: iterations = {} does not fit the {} found; took the last {}",
                              name, count, counted(repeats, "repeat"),
                              counted(schedule.iterations, "iteration")));
  }
  return std::move(schedule);
}

std::optional<std::int64_t> Part::steady_iterations() const {
  return has_iterations() ? schedule_.iterations - warmup_ : stated_iterations;
}

void Part::stop_clock() {
  const WallClock stopped = std::exchange(clock, {});
  if (const auto steps = follows_marks_ ? marks.times_after(warmup_) : std::nullopt) {
    // A host that runs ahead of its device begins a step's calls before the step does.
    coverage_pct_ =
        std::min(100.0, 100 * steps->busy_ms.value_or(stopped.busy_ms()) / steps->wall_ms);
    wall_ms_ = steps->wall_ms / static_cast<double>(steps->steps);
    return;
  }
  const auto elapsed = stopped.elapsed_ms();
  if (!elapsed) return;
  coverage_pct_ = 100 * stopped.busy_ms() / *elapsed;
  if (has_iterations()) wall_ms_ = *elapsed / static_cast<double>(*steady_iterations());
}

std::string Part::records_per_iteration() const {
  if (!follows_marks_) return counted(schedule_.period, "record");
  std::map<std::int32_t, std::size_t> counts;
  for (const Position& place : schedule_.places) {
    if (place.iteration > 0) ++counts[place.iteration];
  }
  std::size_t fewest = std::ssize(counts) < schedule_.iterations ? 0 : calls.sequence.size();
  std::size_t most = 0;
  for (const auto& [iteration, count] : counts) {
    fewest = std::min(fewest, count);
    most = std::max(most, count);
  }
  return (fewest < most ? fmt::format("{} to ", fewest) : "") + counted(most, "record");
}

std::string Part::summary(const Options& options) const {
  const std::size_t records = calls.sequence.size();
  std::vector<std::string> clauses;
  if (is_table && !has_iterations()) {
    clauses.push_back(fmt::format("a table of {} over {}; no warm-up can be dropped from it",
                                  counted(records, "row"),
                                  stated_iterations ? counted(*stated_iterations, "iteration")
                                                    : "an unknown number of runs"));
  } else if (!has_iterations()) {
    clauses.push_back(
        fmt::format("no iteration found in {}, so all are kept; if you know how "
                    "often the model ran, set iterations",
                    counted(records, "record")));
  } else {
    const auto records_of = [&](std::int32_t iteration, const char* noun) {
      const auto count =
          std::count_if(schedule_.places.begin(), schedule_.places.end(),
                        [&](const Position& at) { return at.iteration == iteration; });
      return count > 0 ? counted(count, noun) : "";
    };
    clauses.push_back(fmt::format("{} of {}{}", counted(schedule_.iterations, "iteration"),
                                  records_per_iteration(),
                                  schedule_.shapes_vary ? " whose shapes vary" : ""));
    if (!options.iterations && !stated_iterations && !follows_marks_) {
      clauses.back() += " (if those are a model's blocks, set iterations)";
    }
    const std::string others =
        join_nonempty({records_of(Position::setup, "set-up record"),
                       warmup_ > 0 ? counted(warmup_, "warm-up iteration") : "",
                       records_of(Position::stray, "stray record")},
                      ", ");
    if (!others.empty()) clauses.push_back(fmt::format("set aside {}", others));
  }
  if (const auto coverage = coverage_pct(); coverage && *coverage < notable_coverage_pct) {
    clauses.push_back(fmt::format(
        "the records cover {:.0f}% of the wall time{}", *coverage,
        follows_marks_ && wall_ms_ ? fmt::format(", {} a step", present::in_ms(*wall_ms_)) : ""));
  }
  return fmt::format("{}: {}", name, join_nonempty(clauses, "; "));
}

}  // namespace perfhost::steady
