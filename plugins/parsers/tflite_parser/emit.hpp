// Turns reports into records, each moment of a run once.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <perfhost/records.hpp>
#include <string>
#include <vector>

#include "model_file.hpp"
#include "reader.hpp"

namespace perfhost::tflite {

struct Node : Kernel {
  std::string model;
  std::optional<std::int64_t> node_index;
  std::optional<double> first_ms;
  std::optional<double> offset_ms;
  std::optional<double> memory_kb;
  std::optional<double> explained_ms;
  std::optional<double> latency_ms;
  std::optional<double> coverage_pct;
  std::optional<double> run_min_ms;
  std::optional<double> run_max_ms;
  std::optional<double> run_std_ms;
  std::string_view category;
  std::optional<double> flops, bytes;

  void declare(auto& column) {
    Kernel::declare(column);
    column("model", model, "the model file that the benchmark loaded");
    column("node_index", node_index, "the node's index in its subgraph");
    column("first_ms", first_ms, "time of the first profiled call");
    column("offset_ms", offset_ms, "mean start of the call, from the start of its run", Fold::min);
    column("memory_kb", memory_kb, "growth of memory during the call");
    column("explained_ms", explained_ms,
           "of a delegate's time_ms, the part that the rows of its own kernels explain",
           Fold::mean);
    column("latency_ms", latency_ms, "mean wall time of one inference: the figure to quote");
    column("coverage_pct", coverage_pct, "100 * the scope's time per inference / latency_ms");
    column("run_min_ms", run_min_ms, "the scope's time in its fastest run");
    column("run_max_ms", run_max_ms, "the scope's time in its slowest run");
    column("run_std_ms", run_std_ms, "standard deviation of the scope's time over the runs");
    column("category", category);
    column("flops", flops);
    column("bytes", bytes);
  }
};

struct Selection {
  bool runs = true;
  bool initialisation = false;
  bool kernels = false;             ///< a delegate's kernels in place of its own row
  const ModelFile* file = nullptr;  ///< gives the work, if there is one
};

/// Called before each record is added, with the row that it comes from.
using RowHook = std::function<void(const Row&, const Node&)>;

/// Adds the records of an input's reports, and warns of what makes them doubtful.
void emit(const std::vector<Benchmark>& reports, Selection selection, const RowHook& before_adding,
          Records<Node>& records);

}  // namespace perfhost::tflite
