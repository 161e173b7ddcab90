#include <fmt/core.h>

#include <cmath>
#include <perfhost/sink.hpp>

#include "common/base/interner.hpp"
#include "common/base/text.hpp"
#include "common/formats/snapshot/layout.hpp"
#include "common/present/chosen.hpp"
#include "common/present/json.hpp"
#include "common/query/comparison/runs.hpp"

namespace perfhost::snapshot {
namespace {

using comparison::Layer;
using comparison::Part;
using present::append_json_key;

/// Null and empty text are left out.
void append_member(std::string& out, std::string_view name, const Value& value) {
  if (value.is_null() || value == Value(std::string_view())) return;
  append_json_key(out, name);
  present::append_json(out, value);
}

std::string object_of(Layer layer, std::span<const std::string_view> keys) {
  std::string object = "{";
  const auto add = [&](std::string_view name, const auto& member, const auto&... /*help*/) {
    if (is_among(name, keys)) append_member(object, name, Value(member));
  };
  layer.declare(add);
  return object + '}';
}

std::string row_of(const Layer& layer, Id kernel_id, Id context_id) {
  const auto digits = [](double ms) { return fmt::format("{:.6g}", ms); };
  std::array<std::string, cell_count> cells;
  cells[kernel] = std::to_string(kernel_id);
  cells[context] = std::to_string(context_id);
  cells[position] = layer.position ? std::to_string(*layer.position) : "null";
  cells[calls] = std::to_string(std::max(std::llround(layer.calls), 1LL));
  cells[samples] = std::to_string(layer.records);
  cells[mean_ms] = digits(layer.total_ms / layer.calls);
  if (layer.records > 1 || layer.has_minima) cells[min_ms] = digits(layer.best_ms);
  if (layer.records > 1) {
    cells[median_ms] = digits(layer.spread.median_ms);
    cells[other_half_ms] = digits(layer.spread.other_half_ms);
    cells[runner_up_ms] = digits(layer.spread.runner_up_ms);
  }
  return '[' + join_nonempty(cells, ",") + ']';
}

/// The layers of a part, or those of its step.
std::string section_of(const comparison::Run& run, const Part& part,
                       const std::vector<Layer>& layers) {
  Interner<std::string> kernels, contexts;
  std::vector<std::string> rows;
  double best_ms = 0;
  for (const Layer& layer : layers) {
    const Id kernel_id = kernels.intern(object_of(layer, kernel_keys));
    rows.push_back(row_of(layer, kernel_id, contexts.intern(object_of(layer, context_keys))));
    best_ms += layer.best_ms;
  }
  std::string head = "{";
  append_member(head, "log", Value(run.log));
  append_member(head, "scope", Value(layers.front().scope));
  append_member(head, "event", Value(layers.front().event));
  append_member(head, "iterations", Value(layers.front().iterations));
  append_member(head, "coverage_pct", Value(part.coverage_pct));
  append_member(head, "is_searched", Value(part.is_searched));
  append_member(head, "is_cut", Value(part.is_cut));
  return fmt::format(
      "{},\"layer_count\":{},\"sum_of_minima_ms\":{:.6g},\n\"kernels\":[\n{}],\n\"contexts\":[{}],"
      "\n\"layers\":[\n{}]}}",
      head, rows.size(), best_ms, join(kernels, ",\n"), join(contexts, ",\n"), join(rows, ",\n"));
}

class SnapshotSink {
 public:
  static constexpr About about{"snapshot_sink", "Stores what `compare` and `trend` need of a run",
                               R"(
Put it behind parts/measure.toml. The file is versioned JSON with each layer's minimum and spread, and the
same for the step. Of a log's path it keeps the name alone, or of several their paths from the common folder.)"};

  struct Options {
    OutputPath path{"-"};
    void declare(auto& option) { option("path", path, present::path_help); }
  };

  SnapshotSink(const Options& options, Binder& binder)
      : out_(binder.stage().output(options.path)), reader_(binder, 0) {}

  void consume(const Batch& batch) { reader_.consume(batch); }

  void finish() {
    std::vector<std::string> sections;
    for (const comparison::Run& run : reader_.finish()) {
      for (const Part& part : run.parts) {
        sections.push_back(section_of(run, part, part.layers));
        if (!part.step.empty()) sections.push_back(section_of(run, part, part.step));
      }
    }
    if (sections.empty()) throw Error("no record has a time, so there is nothing to store");
    out_ << fmt::format("{{\"{}\":{},\"parts\":[\n{}\n]}}\n", version_key, version,
                        join(sections, ",\n"));
  }

 private:
  Output& out_;
  comparison::RunReader reader_;
};

}  // namespace
}  // namespace perfhost::snapshot

PERFHOST_SINK(perfhost::snapshot::SnapshotSink)
