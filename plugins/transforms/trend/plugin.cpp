#include <fmt/core.h>

#include <algorithm>
#include <perfhost/transform.hpp>
#include <set>

#include "cause.hpp"
#include "change_points.hpp"
#include "common/base/statistics.hpp"
#include "common/base/text.hpp"
#include "history.hpp"

namespace perfhost::trend {

class Trend {
 public:
  static constexpr About about{"trend",
                               "Finds where a history of runs changed, and which layers did it", R"(
Put it behind parts/measure.toml. Each source is one run, in the order read. Change points are found by E-divisive with a
t-test, as in Apache Otava: first in the amount of work, which has no clock noise, and between those in the step's time and
in the kernels'. Of a run with several scopes it follows the device with most time. A run that stopped early has no figures.)"};

  struct Options {
    double threshold_pct = 5;
    double max_p_value = 0.001;

    void declare(auto& option) {
      option("threshold_pct", threshold_pct, "a smaller change of level is none");
      option("max_p_value", max_p_value, "how likely the t-test may find a change point by chance");
    }
  };

  struct Out {
    std::string_view source;
    std::optional<double> total_ms, step_ms, change_pct;
    bool is_change_point = false;
    std::string cause;
    std::optional<double> level_ms;
    std::int64_t run = 0;
    std::string_view scope, answer;

    void declare(auto& column) {
      column("source", source);
      column("total_ms", total_ms, "the kernels' best time for one iteration");
      column("step_ms", step_ms, "the best step, if the log has a clock");
      column("change_pct", change_pct,
             "at a change point, from level to level; else from the run before");
      column("is_change_point", is_change_point, "the run is the first of a new level");
      column("cause", cause, "what changed most there, or why the run has no figures");
      column("level_ms", level_ms,
             "median of the run's level: of the steps if all runs have one, else of the totals");
      column("run", run, "its place, from 1");
      column("scope", scope);
      column("answer", answer, "what all the records come to, for the `lead` of table_sink");
    }
  };

  Trend(const Options& options, Binder& binder)
      : sensitivity_{options.max_p_value, options.threshold_pct / 100},
        stage_(binder.stage()),
        reader_(binder, 0) {
    if (!(options.threshold_pct >= 0))
      throw OptionError("threshold_pct", "threshold_pct must be 0 or more");
    if (!(options.max_p_value > 0 && options.max_p_value < 1))
      throw OptionError("max_p_value", "max_p_value must lie between 0 and 1");
    binder.add<Out>();
  }

  void consume(const Batch& batch) { reader_.consume(batch); }

  void finish() {
    const std::vector<comparison::Run> runs = reader_.finish();
    if (runs.empty()) throw Error("no record has a time, so there is no history");
    const std::vector<Point> points = history_of(runs);
    std::vector<Out> rows;
    for (const Point& point : points) {
      Out& row = rows.emplace_back(Out{
          .source = point.source, .run = std::ssize(rows) + 1, .scope = point.part.first().scope});
      if (point.why_cut.empty()) {
        whole_.push_back({&point, rows.size() - 1});
        row.total_ms = point.total_ms;
        row.step_ms = point.step_ms;
      } else {
        row.cause = "incomplete: it " + point.why_cut;
        stage_.warn(
            fmt::format("{} is left out, because it {}", printable(point.source), point.why_cut));
      }
    }
    has_steps_ = std::ranges::all_of(
        whole_, [](const Whole& run) { return run.point->step_ms.has_value(); });
    fill_levels(rows);
    const std::string answer = answer_for(rows);
    Writer<Out> writer;
    for (Out& row : rows) {
      row.answer = answer;
      writer.add(row);
    }
    stage_.emit(writer.finish());
  }

 private:
  struct Whole {
    const Point* point;
    std::size_t row;
  };

  using Figure = double (*)(const Point&);
  static double work_of(const Point& point) { return point.work_ms; }
  static double total_of(const Point& point) { return point.total_ms; }
  static double step_of(const Point& point) { return *point.step_ms; }

  std::vector<double> series(Figure figure, std::size_t begin, std::size_t end) const {
    std::vector<double> values;
    for (std::size_t i = begin; i < end; ++i) values.push_back(figure(*whole_[i].point));
    return values;
  }

  double level(Figure figure, std::size_t begin, std::size_t end) const {
    std::vector<double> values = series(figure, begin, end);
    return *median(values);
  }

  std::vector<const comparison::Part*> parts(std::size_t begin, std::size_t end) const {
    std::vector<const comparison::Part*> all;
    for (std::size_t i = begin; i < end; ++i) all.push_back(&whole_[i].point->part);
    return all;
  }

  /// Runs in a row share the machine's state, which the t-test does not allow for.
  bool is_busy_spell(std::size_t begin, std::size_t at, std::size_t end) const {
    constexpr std::size_t lasting = 5;
    return std::min(at - begin, end - at) < lasting &&
           cause_of(parts(begin, at), parts(at, end)).fits_the_machine;
  }

  /// Where each level begins among the whole runs, and where the last ends.
  std::vector<std::size_t> find_bounds() const {
    std::set<std::size_t> bounds{0, whole_.size()};
    for (const Figure figure : {work_of, has_steps_ ? step_of : nullptr, total_of}) {
      const std::vector<std::size_t> known(bounds.begin(), bounds.end());
      for (std::size_t i = 1; figure != nullptr && i < known.size(); ++i) {
        std::vector<std::size_t> inner{known[i - 1]};
        for (const std::size_t at :
             change_points(series(figure, known[i - 1], known[i]), sensitivity_))
          inner.push_back(known[i - 1] + at);
        inner.push_back(known[i]);
        for (std::size_t j = 1; j + 1 < inner.size(); ++j) {
          if (figure == work_of || !is_busy_spell(inner[j - 1], inner[j], inner[j + 1]))
            bounds.insert(inner[j]);
        }
      }
    }
    return {bounds.begin(), bounds.end()};
  }

  void fill_levels(std::vector<Out>& rows) const {
    const Figure time = has_steps_ ? step_of : total_of;
    const auto change_pct = [](double from, double to) {
      return from > 0 ? std::optional(100 * ((to / from) - 1)) : std::nullopt;
    };
    const std::vector<std::size_t> bounds = find_bounds();
    for (std::size_t i = 1; i < bounds.size(); ++i) {
      const std::size_t begin = bounds[i - 1];
      const double level_ms = level(time, begin, bounds[i]);
      for (std::size_t run = begin; run < bounds[i]; ++run) {
        Out& row = rows[whole_[run].row];
        row.level_ms = level_ms;
        if (run > 0)
          row.change_pct = change_pct(time(*whole_[run - 1].point), time(*whole_[run].point));
      }
      if (i == 1) continue;
      Out& first = rows[whole_[begin].row];
      first.is_change_point = true;
      first.change_pct = change_pct(level(time, bounds[i - 2], begin), level_ms);
      first.cause = cause_of(parts(bounds[i - 2], begin), parts(begin, bounds[i])).text;
    }
  }

  std::string answer_for(const std::vector<Out>& rows) const {
    const std::string runs = counted(whole_.size(), "run");
    const auto count = static_cast<std::size_t>(std::ranges::count_if(rows, &Out::is_change_point));
    if (whole_.size() < 3)
      return fmt::format("With {} no change point can be told; `compare` judges two.", runs);
    if (count == 0) return fmt::format("No change point in {}.", runs);
    const Out& last = *std::find_if(rows.rbegin(), rows.rend(),
                                    [](const Out& row) { return row.is_change_point; });
    return fmt::format("{} in {}{} at run {}, {}, where the {} changed by {:+.1f}%.",
                       counted(count, "change point"), runs, count > 1 ? "; the last is" : ",",
                       last.run, last.source, has_steps_ ? "step" : "kernels' time",
                       last.change_pct.value_or(0));
  }

  Sensitivity sensitivity_;
  Stage& stage_;
  comparison::RunReader reader_;
  std::vector<Whole> whole_;
  bool has_steps_ = false;
};

}  // namespace perfhost::trend

PERFHOST_TRANSFORM(perfhost::trend::Trend)
