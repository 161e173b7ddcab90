// One source and scope: what it ran, and what steady_state makes of that.
#pragma once

#include <optional>
#include <perfhost/reporter.hpp>
#include <string>
#include <vector>

#include "common/timeline/intervals.hpp"
#include "common/timeline/schedule.hpp"
#include "labelling.hpp"
#include "marks.hpp"

namespace perfhost::steady {

using timeline::Position;
using timeline::Schedule;

struct Options {
  std::optional<std::int64_t> iterations;
  std::optional<std::int64_t> warmup;
  std::string keep = "steady";
  std::string if_none = "pass";
  std::vector<std::string> on;
  std::optional<std::string> step;

  void declare(auto& option) {
    option("iterations", iterations,
           "runs of the model in the log, warm-up included; by default they are looked for");
    option("warmup", warmup, "iterations to leave out first; by default 1 if there are 3 or more");
    option("keep", keep, "steady drops the records of other phases; all only labels them")
        .choices({"steady", "all"});
    option("if_none", if_none,
           "where nothing repeats, pass leaves position null; number counts the calls instead")
        .choices({"pass", "number"});
    option("on", on, "further columns that tell kernels apart, where the input has them");
    option("step", step, model::step_help);
  }
};

/// Compares the time of the steady calls with the time that passed.
class WallClock {
 public:
  void add(timeline::Interval call, bool is_steady);

  /// From the first steady call to the end of the last, less the other calls between them.
  std::optional<double> elapsed_ms() const;
  /// In which at least one steady call ran.
  double busy_ms() const { return timeline::to_ms(steady_.length_ns()); }

 private:
  std::optional<timeline::Interval> extent_;  // of the steady calls
  timeline::Union steady_;
  timeline::Union others_;
};

class Part {
 public:
  std::string name;
  timeline::Calls calls;
  bool is_table = false;  ///< a record stands for several calls, so their order is lost
  bool only_feeds_device = false;
  std::optional<std::int64_t> stated_iterations;
  StatedSteps marks;
  WallClock clock;

  /// Once all calls are in. Throws if the warm-up leaves nothing.
  void settle(const Options& options, const Reporter& reporter);

  bool has_iterations() const { return schedule_.iterations > 0; }
  /// Past the last call, the place of a stray.
  Position place(std::size_t call) const {
    if (call < schedule_.places.size()) return schedule_.places[call];
    return {Position::stray, is_numbered_ ? static_cast<std::int32_t>(call + 1) : 0};
  }
  Phase phase(const Position& place) const {
    if (place.iteration > warmup_ || !has_iterations()) return Phase::steady;
    if (place.iteration == Position::setup) return Phase::setup;
    return place.iteration == Position::stray ? Phase::stray : Phase::warmup;
  }

  /// Whether nothing but a search for repeats tells the iterations, found or not.
  bool is_searched() const { return is_searched_; }
  bool is_cut() const { return is_searched_ && schedule_.is_cut; }
  std::optional<std::int64_t> steady_iterations() const;
  /// Once the clock has all calls: sets the two below, and lets go of the calls' times.
  void stop_clock();
  std::optional<double> wall_ms() const { return wall_ms_; }
  std::optional<double> coverage_pct() const { return coverage_pct_; }
  /// What was found, in one line.
  std::string summary(const Options& options) const;

 private:
  Schedule schedule_by_count(std::int64_t count, const Reporter& reporter) const;
  void choose_schedule(const Options& options, const Reporter& reporter);
  bool repeats_its_first_iteration() const;
  std::string records_per_iteration() const;

  Schedule schedule_;
  std::int64_t warmup_ = 0;
  bool is_numbered_ = false;
  bool follows_marks_ = false;
  bool is_searched_ = false;
  std::optional<double> wall_ms_;
  std::optional<double> coverage_pct_;
};

}  // namespace perfhost::steady
