#include "comparison.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <perfhost/model/operations.hpp>

#include "common/base/text.hpp"
#include "common/present/readable.hpp"
#include "measure.hpp"

namespace perfhost::compare {
namespace {

using present::in_ms;
using profile::Layer;

// Empty unless both are known and differ.
std::string change_of(const char* what, const std::string& before, const std::string& after) {
  if (before.empty() || after.empty() || before == after) return {};
  return fmt::format("{} {} -> {}", what, printable(before), printable(after));
}

std::string setting_changes(const Match& parts) {
  const auto change = [&](const char* what, auto value_of) {
    const auto first_known = [&](const profile::Part& layers) {
      for (const Layer* layer : layers) {
        if (std::string value = std::invoke(value_of, *layer); !value.empty()) return value;
      }
      return std::string();
    };
    return change_of(what, first_known(parts.before), first_known(parts.after));
  };
  return join_nonempty(
      {change("ISA", &Layer::isa),
       change("threads", [](const Layer& layer) { return to_string(Value(layer.threads)); }),
       change("library", &Layer::library), change("version", &Layer::library_version),
       change("device", &Layer::device_name)},
      ", ");
}

// To 3.12, oneDNN times a GPU kernel on the host, with a wait on each side; later, on the device.
std::optional<bool> has_device_times(const profile::Part& layers) {
  for (const Layer* layer : layers) {
    if (layer->library != "onednn" || layer->engine != "gpu") continue;
    const auto [major, rest] = cut(layer->library_version, '.');
    const std::array version{to_int(major), to_int(cut(rest, '.').before)};
    if (!version[0] || !version[1]) break;
    return std::pair(*version[0], *version[1]) >= std::pair<std::int64_t, std::int64_t>(3, 13);
  }
  return std::nullopt;
}

bool clocks_differ(const Match& match) {
  const auto before = has_device_times(match.before);
  const auto after = has_device_times(match.after);
  return before && after && *before != *after;
}

bool has_iterations(const profile::Part& layers) { return layers.front()->iterations.has_value(); }

// With no known iterations, counts of calls only tell how long a run was: in a log of events, and
// in any table that is set against one iteration of the other run.
bool counts_are_arbitrary(const profile::Part& layers, const profile::Part& others) {
  if (layers.empty() || others.empty() || has_iterations(layers)) return false;
  return has_iterations(others) ||
         std::any_of(layers.begin(), layers.end(),
                     [](const Layer* layer) { return layer->records > 1; });
}

// The median, over matched layers, of the first run's calls per call of the second.
double typical_call_ratio(const std::vector<Match>& matches) {
  std::vector<double> ratios;
  for (const Match& match : matches) {
    if (!match.is_pair() || match.either().op == model::op::reorder) continue;
    ratios.push_back(measure(match.before).calls / measure(match.after).calls);
  }
  std::sort(ratios.begin(), ratios.end());
  return ratios.empty() ? 1 : ratios[ratios.size() / 2];
}

class Comparison {
 public:
  Comparison(const Match& parts, const std::vector<Match>& matches) : parts_(parts) {
    const double call_ratio = typical_call_ratio(matches);
    if (counts_are_arbitrary(parts.after, parts.before)) {
      after_scale_ = call_ratio;
    } else if (counts_are_arbitrary(parts.before, parts.after)) {
      before_scale_ = 1 / call_ratio;
    } else if (parts.is_pair() && !has_iterations(parts.after)) {
      unexplained_calls_ = 1 / call_ratio;
    }
    before_ = measure(parts.before, before_scale_);
    after_ = measure(parts.after, after_scale_);
    noise_ = noise_of_whole(before_, after_);
  }

  Row layer_row(const Match& match, double threshold) const {
    Measure before = measure(match.before, before_scale_);
    Measure after = measure(match.after, after_scale_);
    const Layer& layer = match.either();
    Row row{.op = layer.op};
    if (layer.op == model::op::reorder) {
      row.remark = fmt::format("all reorders: {:.4g} -> {:.4g}", before.calls, after.calls);
      before.calls = after.calls = 1;
    } else {
      row.layer = &layer;
      row.position = layer.position;
      row.direction = layer.direction;
      row.shape = layer.shape;
      row.name = layer.name;
      if (!match.before.empty()) row.before_impl = match.before.front()->impl;
      if (!match.after.empty()) row.after_impl = layer.impl;
    }
    if (match.is_pair() && layer.op != model::op::reorder) {
      row.remark = join_nonempty({change_of("impl", row.before_impl, row.after_impl),
                                  change_of("dtype", match.before.front()->dtype, layer.dtype),
                                  change_of("calls", fmt::format("{:.4g}", before.calls),
                                            fmt::format("{:.4g}", after.calls))},
                                 ", ");
    }
    fill(row, match, before, after, threshold, noise_of_layer(before, after, noise_));
    return row;
  }

  Row total_row(double threshold) const {
    Measure before = before_;
    Measure after = after_;
    before.calls = after.calls = 1;
    Row row{.op = "total", .remark = setting_changes(parts_)};
    fill(row, parts_, before, after, threshold, noise_);
    return row;
  }

  std::vector<std::string> caveats() const {
    std::vector<std::string> all;
    if (clocks_differ(parts_)) {
      all.emplace_back(
          "the GPU times may be measured differently: to 3.12 oneDNN includes the host's wait for "
          "the queue, and from 3.13 it gives device time; record both with one version");
    }
    if (before_scale_ != 1 || after_scale_ != 1) {
      all.push_back(fmt::format(
          "with no iterations to count by, the {} run's calls are scaled by {:.3g} to match",
          after_scale_ != 1 ? "second" : "first", before_scale_ * after_scale_));
    }
    if (unexplained_calls_ != 1) {
      all.push_back(fmt::format(
          "the second run makes {:.3g} times the calls of the first, and the total counts them; if "
          "the runs only differ in length, give each table a column `iterations`",
          unexplained_calls_));
    }
    for (const Measure* run : {&before_, &after_}) {
      if (!run->is_noisy()) continue;
      all.push_back(fmt::format(
          "the {} run is noisy: {:.0f}% of its time is in layers that seldom came within 10% of "
          "their best; record more iterations, on a quiet machine",
          run == &before_ ? "first" : "second", 100 * run->unsettled_ms / run->best_ms));
    }
    return all;
  }

  // Empty if both runs have several samples of most of their time.
  std::string sampling_note(double threshold) const {
    const bool before_is_single = before_.sampled_ms < before_.best_ms / 2;
    const bool after_is_single = after_.sampled_ms < after_.best_ms / 2;
    if (before_is_single && after_is_single) {
      return fmt::format(
          "with one sample per side noise is unknown, so the {:g}% threshold alone decides",
          100 * threshold);
    }
    if (!before_is_single && !after_is_single) return {};
    return fmt::format("the {} run has one sample per layer, which is set against the other's best",
                       before_is_single ? "first" : "second");
  }

 private:
  static void fill(Row& row, const Match& match, const Measure& before, const Measure& after,
                   double threshold, const Noise& noise) {
    row.source = match.either().source;
    row.scope = match.either().scope;
    row.event = match.either().event;
    if (!match.before.empty()) {
      row.before_calls = before.calls;
      row.before_ms = before.best_ms / before.calls;
      row.before_median_ms = before.median_ms / before.calls;
    }
    if (!match.after.empty()) {
      row.after_calls = after.calls;
      row.after_ms = after.best_ms / after.calls;
      row.after_median_ms = after.median_ms / after.calls;
    }
    if (clocks_differ(match)) {
      row.verdict = "inconclusive";
      row.remark = join_nonempty({row.remark, "may be measured differently"}, ", ");
      return;
    }
    row.delta_ms = after.best_ms - before.best_ms;
    if (!match.is_pair()) {
      row.verdict = match.before.empty() ? "added" : "removed";
      return;
    }
    if (*row.before_ms > 0) {
      row.ratio = *row.after_ms / *row.before_ms;
      row.change_pct = 100 * (*row.ratio - 1);
    }
    if (before.sampled_ms + after.sampled_ms > 0) row.noise_pct = 100 * noise.size;
    const bool is_copy =
        row.before_ms == row.after_ms && row.before_median_ms == row.after_median_ms;
    row.verdict = is_copy ? "same" : judge(*row.before_ms, *row.after_ms, threshold, noise);
  }

  const Match& parts_;
  double before_scale_ = 1;
  double after_scale_ = 1;
  double unexplained_calls_ = 1;  // the second table's per call of the first
  Measure before_;
  Measure after_;
  Noise noise_;
};

std::string conclusion(const Row& total, const std::vector<Row>& layers) {
  std::string text =
      fmt::format("{}: {} -> {}", total.verdict, in_ms(*total.before_ms), in_ms(*total.after_ms));
  if (total.change_pct) {
    text += fmt::format(" ({:+.1f}%{})", *total.change_pct,
                        total.noise_pct ? fmt::format(", noise {:.1f}%", *total.noise_pct) : "");
  }
  std::vector<std::string> counts;
  for (const char* verdict : {"slower", "faster", "same", "inconclusive", "added", "removed"}) {
    const auto count = std::count_if(layers.begin(), layers.end(),
                                     [&](const Row& row) { return row.verdict == verdict; });
    if (count > 0) counts.push_back(fmt::format("{} {}", count, verdict));
  }
  return fmt::format("{}; rows: {}", text, join_nonempty(counts, ", "));
}

}  // namespace

std::vector<Row> compare_parts(const Match& parts, const KeyOf& key_of,
                               const Thresholds& thresholds, const std::string& label,
                               const Reporter& reporter) {
  const std::vector<Match> matches = match_layers(parts, key_of);
  const Comparison comparison(parts, matches);
  std::vector<Row> rows;
  rows.reserve(matches.size() + 1);
  for (const Match& match : matches) rows.push_back(comparison.layer_row(match, thresholds.layer));
  Row total = comparison.total_row(thresholds.total);

  if (parts.is_pair()) {
    if (const std::string changes = setting_changes(parts); !changes.empty()) {
      reporter.warn(fmt::format("{}the runs differ: {}", label, changes));
    }
    for (const std::string& caveat : comparison.caveats()) reporter.warn(label + caveat);
    if (std::none_of(rows.begin(), rows.end(), [](const Row& row) {
          return row.before_calls && row.after_calls && row.op != model::op::reorder;
        })) {
      reporter.warn(
          fmt::format("{}no layer is in both runs, so only their totals compare; set `on` to match "
                      "layers by other columns",
                      label));
    }
    if (const std::string note = comparison.sampling_note(thresholds.layer); !note.empty()) {
      reporter.note(note);
    }
    reporter.note(label + conclusion(total, rows));
  } else {
    reporter.warn(fmt::format("{}has no counterpart in the other run", label));
  }
  rows.push_back(std::move(total));
  return rows;
}

}  // namespace perfhost::compare
