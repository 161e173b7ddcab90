#include "common/query/comparison/runs.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "common/base/files.hpp"
#include "common/base/interner.hpp"
#include "common/base/statistics.hpp"

namespace perfhost::comparison {
namespace {

std::vector<std::string> both(std::vector<std::string> on, const std::vector<std::string>& by) {
  on.insert(on.end(), by.begin(), by.end());
  return on;
}

Spread spread_of(std::vector<double> samples) {
  if (samples.size() < 2) return {};
  std::array minima{samples[0], samples[1]};
  for (std::size_t i = 2; i < samples.size(); ++i)
    minima[i % 2] = std::min(minima[i % 2], samples[i]);
  return {*median(samples), std::max(minima[0], minima[1]),
          nth_smallest(samples, samples.size() < 5 ? 1 : 2)};
}

/// The search gives a call a position only if the model makes it every time, so the rest were lost.
void restore_lost_calls(Part& part) {
  std::map<std::optional<std::int64_t>, int> at_position;
  for (const Layer& layer : part.layers) ++at_position[layer.position];
  for (Layer& layer : part.layers) {
    const double found = layer.calls_per_iteration();
    if (at_position[layer.position] > 1 || found <= 0.5 || found >= 1) continue;
    layer.calls = static_cast<double>(*layer.iterations);
    layer.total_ms /= found;
  }
}

void name_logs(std::vector<Run>& runs) {
  std::optional<std::string_view> folder;
  for (const Run& run : runs) {
    if (run.is_stored) continue;
    const std::string_view path = run.source;
    const std::string_view so_far = folder.value_or(path);
    const std::string_view shared =
        path.substr(0, std::ranges::mismatch(path, so_far).in1 - path.begin());
    folder = folder_of(shared);
  }
  for (Run& run : runs) {
    if (!run.is_stored) run.log = run.source.substr(folder->size());
  }
}

}  // namespace

Layers Part::all() const {
  Layers pointers;
  pointers.reserve(layers.size());
  for (const Layer& layer : layers) pointers.push_back(&layer);
  return pointers;
}

const Layer* Part::step_part(timeline::StepPart part) const {
  const auto found = std::ranges::find(step, name_of(part), &Layer::name);
  return found != step.end() ? &*found : nullptr;
}

void RunReader::Facts::declare(auto& column) {
  constexpr const char* stored = "as a snapshot has it";
  column("module_type", module_type);
  column("annotation", annotation);
  column("training_pass", training_pass);
  column("coverage_pct", coverage_pct, "from steady_state");
  column("is_searched", is_searched, "from steady_state");
  column("is_cut", is_cut, "from steady_state");
  column("snapshot_log", snapshot_log, stored);
  column("snapshot_samples", snapshot_samples, stored);
  column("median_ms", median_ms, stored);
  column("other_half_ms", other_half_ms, stored);
  column("runner_up_ms", runner_up_ms, stored);
}

RunReader::RunReader(const Binder& binder, std::size_t input, const std::vector<std::string>& on,
                     const std::vector<std::string>& by)
    : profiler_(binder, input, profile::Profiler::Samples::keep, both(on, by)),
      reader_(lenient_reader<Facts>(binder, input)) {
  const Schema schema = binder.schema(input);
  for (const bool is_key : {true, false}) {
    for (const std::string& name : is_key ? on : by) {
      const std::size_t column = binder.read(name, is_key ? "on" : "by", input);
      if (column == no_column) continue;
      labels_.push_back({schema[column], column, is_key, ColumnBuilder(schema[column].type)});
    }
  }
}

void RunReader::consume(const Batch& batch) {
  const auto& numbers = profiler_.consume(batch);
  const auto rows = reader_.rows(batch);
  for (std::size_t row = 0; facts_.size() < profiler_.layers().size(); ++row) {
    if (numbers[row] != std::ssize(facts_)) continue;
    Facts& facts = facts_.emplace_back();
    rows.read(row, facts);
    for (Label& label : labels_) {
      const Value value = batch[label.column].value(row);
      (label.is_key ? facts.key : facts.group) += to_string(value) + Layer::separator;
      label.values.append(value);
    }
  }
}

Layer RunReader::layer_of(const profile::Layer& read) const {
  const Facts& facts = facts_[read.number];
  Layer layer{read,      {},         facts.module_type, facts.annotation, facts.training_pass,
              facts.key, facts.group};
  layer.spread = spread_of(std::exchange(layer.samples, {}));
  if (facts.snapshot_samples > 1) {
    layer.records = static_cast<std::size_t>(*facts.snapshot_samples);
    layer.spread = {facts.median_ms.value_or(0), facts.other_half_ms.value_or(0),
                    facts.runner_up_ms.value_or(0)};
  }
  return layer;
}

std::vector<Run> RunReader::finish() {
  profiler_.finish();
  Interner<Run> runs;
  Interner<std::pair<Id, Part>> parts;
  for (const profile::Layer& read : profiler_.layers()) {
    if (read.records == 0 || !read.is_steady()) continue;
    const Facts& facts = facts_[read.number];
    const Id run = runs.intern({read.source, facts.snapshot_log}, [&] {
      return Run{read.source, facts.snapshot_log, !facts.snapshot_log.empty()};
    });
    const bool is_step = read.event == timeline::step_event;
    const std::string_view event = is_step ? std::string_view("exec") : read.event;
    Part& part = parts[parts.intern({read.source, facts.snapshot_log, read.scope, event}, [&] {
                   return std::pair(run, Part());
                 })].second;
    (is_step ? part.step : part.layers).push_back(layer_of(read));
    if (is_step) {
      part.step.back().key = read.name;
      continue;
    }
    part.coverage_pct = facts.coverage_pct;
    part.is_searched = facts.is_searched.value_or(false);
    part.is_cut = facts.is_cut.value_or(false);
  }
  for (auto& [run, part] : parts) {
    if (part.layers.empty()) continue;
    std::ranges::stable_sort(part.layers, {}, &Layer::position);
    if (part.is_searched) restore_lost_calls(part);
    runs[run].parts.push_back(std::move(part));
  }
  std::vector<Run> timed;
  for (Run& run : runs) {
    if (!run.parts.empty()) timed.push_back(std::move(run));
  }
  name_logs(timed);
  return timed;
}

}  // namespace perfhost::comparison
