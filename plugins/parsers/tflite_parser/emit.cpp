#include "emit.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <range/v3/numeric/accumulate.hpp>
#include <utility>

#include "join.hpp"
#include "node_type.hpp"

namespace perfhost::tflite {
namespace {

/// Times that are measured apart, or rounded, may exceed what contains them by this factor.
constexpr double slack = 1.02;

struct Operator {
  const Row* row;
  NodeType type;
  Node node;
  double time_ms;

  double total_ms() const { return time_ms * static_cast<double>(*node.calls); }
};

using Operators = std::vector<Operator>;

double total_ms(const Operators& operators, std::optional<Role> role = {}) {
  double total = 0;
  for (const Operator& each : operators) {
    if (!role || each.type.role == role) total += each.total_ms();
  }
  return total;
}

/// A block, as one scope.
struct Graph {
  const Block* block;
  std::string scope;
  std::optional<std::int64_t> runs;
  Operators operators;
  Operators inner;  ///< kernels whose time lies within that of the delegate rows
  std::optional<double> latency_ms;

  double per_run(double ms) const { return ms / static_cast<double>(runs.value_or(1)); }
  double delegate_ms() const { return total_ms(operators, Role::delegate); }
  std::optional<double> coverage_pct() const {
    if (latency_ms.value_or(0) == 0 || !runs) return std::nullopt;
    return 100 * per_run(total_ms(operators)) / *latency_ms;
  }
};

/// Forced delegate profiling prints a delegate's row beside those of its own kernels. One
/// delegate's row beside another's kernels is in order.
bool holds_both_levels(const Graph& graph) {
  const double kernels_ms = total_ms(graph.operators, Role::kernel);
  if (kernels_ms == 0 || kernels_ms > slack * graph.delegate_ms()) return false;
  if (graph.latency_ms) return graph.per_run(total_ms(graph.operators)) > slack * *graph.latency_ms;
  const auto has = [&](Role role, Backend backend) {
    return std::ranges::any_of(graph.operators, [&](const Operator& each) {
      return each.type.role == role && each.type.backend == backend;
    });
  };
  return (has(Role::delegate, Backend::xnnpack) && has(Role::kernel, Backend::xnnpack)) ||
         (has(Role::delegate, Backend::gpu) && has(Role::kernel, Backend::gpu));
}

/// LiteRT lists the operators of a loop's or a branch's body in the same table, after the operator
/// that holds them and whose time includes theirs. The outer graph goes on at its next node.
void subtract_bodies(Operators& operators) {
  for (auto outer = operators.end(); outer != operators.begin();) {
    const std::string& op = (--outer)->node.op;
    const auto index = outer->node.node_index;
    if (op != "while" && op != "if" && op != "stablehlo_while" && op != "call_once") continue;
    double body_ms = 0;
    for (auto next = outer + 1; next != operators.end(); ++next) {
      const bool resumes =
          index && next->node.node_index == *index + 1 && next->node.calls == outer->node.calls;
      if (resumes || body_ms + next->total_ms() > slack * outer->total_ms()) break;
      body_ms += next->total_ms();
    }
    outer->time_ms =
        std::max(0.0, outer->time_ms - (body_ms / static_cast<double>(*outer->node.calls)));
  }
}

std::string joined_scope(const std::string& outer, const std::string& inner) {
  return outer.empty() || inner.empty() ? outer + inner : outer + '/' + inner;
}

bool has_rows(const Block& block) { return !block.rows.empty(); }

class BenchmarkEmitter {
 public:
  BenchmarkEmitter(const Benchmark& report, std::string scope, Selection selection,
                   const RowHook& before_adding, Records<Node>& records)
      : report_(report),
        scope_(std::move(scope)),
        selection_(selection),
        before_adding_(before_adding),
        records_(records) {}

  void emit() {
    if (selection_.initialisation) {
      for (Graph& graph : graphs_of(report_.initialisation)) add(graph, "create");
    } else {
      skip(report_.initialisation, "initialisation");
    }
    if (selection_.runs) {
      emit_runs();
    } else {
      skip(report_.runs, "execution");
      skip(report_.delegate_internal, "execution");
    }
  }

 private:
  void emit_runs() {
    std::vector<Graph> graphs = graphs_of(report_.runs);
    // Of graphs that call one another, the one that the benchmark invoked is the longest.
    const auto outermost = std::ranges::max_element(
        graphs, {}, [](const Graph& graph) { return total_ms(graph.operators); });
    if (outermost != graphs.end()) outermost->latency_ms = report_.latency_ms;
    for (const Block& block : report_.delegate_internal) place_internal(block, graphs);
    for (Graph& graph : graphs) {
      if (graph.inner.empty() && holds_both_levels(graph)) nest_kernels(graph);
      note_latency(graph);
      note_delegates(graph);
      note_excerpt(graph);
      if (selection_.file != nullptr) add_work(graph);
      add(graph, "exec");
    }
  }

  std::vector<Graph> graphs_of(const std::vector<Block>& blocks) const {
    const bool several = std::ranges::count_if(blocks, has_rows) > 1;
    std::vector<Graph> graphs;
    for (const Block& block : blocks) {
      Graph graph = graph_of(block, several ? block.label : "");
      if (has_rows(block)) graphs.push_back(std::move(graph));
    }
    return graphs;
  }

  Graph graph_of(const Block& block, const std::string& label) const {
    const auto runs = runs_of(block);
    return {&block, joined_scope(scope_, label), runs, operators_of(block, runs.value_or(1)), {},
            {}};
  }

  Operators operators_of(const Block& block, std::int64_t runs) const {
    const CallCounts counted = tally(block, runs);
    for (const std::string& doubt : counted.doubts) records_.warn_at(block.line, doubt);
    Operators operators;
    for (std::size_t i = 0; i < block.rows.size(); ++i) {
      const Row& row = block.rows[i];
      Node node;
      const NodeType type = classify(row, node);
      node.library = "tflite";
      node.model = report_.model;
      node.threads = report_.threads;
      node.native_op = row.type;
      node.name = row.name;
      node.calls = counted.calls[i];
      node.node_index = node_index(row);
      node.first_ms = row.first_ms;
      node.offset_ms = row.start_ms;
      node.memory_kb = row.memory_kb;
      operators.push_back({&row, type, std::move(node), row.avg_ms});
    }
    if (counts_all_runs(block)) subtract_bodies(operators);
    return operators;
  }

  /// The block does not say whose kernels it lists, so it needs a single graph with delegates.
  void place_internal(const Block& block, std::vector<Graph>& graphs) const {
    const auto has_delegate = [](const Graph& graph) { return graph.delegate_ms() > 0; };
    if (std::ranges::count_if(graphs, has_delegate) == 1) {
      Graph& graph = *std::ranges::find_if(graphs, has_delegate);
      const std::int64_t runs = graph.runs.value_or(1);
      const std::int64_t own_runs = block.timings ? runs_of(block).value_or(1) : runs;
      std::ranges::move(operators_of(block, std::min(runs, own_runs)),
                        std::back_inserter(graph.inner));
    } else if (selection_.kernels || graphs.empty()) {
      graphs.push_back(graph_of(block, block.label));
    } else {
      records_.skip("delegate internal", std::ssize(block.rows));
    }
  }

  void nest_kernels(Graph& graph) const {
    const auto kernels = std::ranges::stable_partition(
        graph.operators, [](const Operator& each) { return each.type.role != Role::kernel; });
    std::ranges::move(kernels, std::back_inserter(graph.inner));
    graph.operators.erase(kernels.begin(), kernels.end());
    records_.warn_at(graph.block->line,
                     "the table lists both a delegate and its own kernels, so its Timings line "
                     "counts that time twice; here it is counted once");
  }

  void note_latency(const Graph& graph) const {
    const auto coverage_pct = graph.coverage_pct();
    if (!graph.runs && graph.latency_ms)
      note(graph, fmt::format("latency {:.6g} ms", *graph.latency_ms));
    if (!coverage_pct) return;
    std::string text =
        fmt::format("latency {:.6g} ms; operators {:.6g} ms; coverage {:.1f}%", *graph.latency_ms,
                    graph.per_run(total_ms(graph.operators)), *coverage_pct);
    const auto& timings = graph.block->timings;
    if (timings && timings->min_ms && timings->max_ms > 2 * timings->mean_ms) {
      text += fmt::format("; the means include outliers: runs took from {:.6g} to {:.6g} ms",
                          *timings->min_ms, *timings->max_ms);
    }
    note(graph, text);
  }

  void note_delegates(const Graph& graph) const {
    const double delegate_ms = graph.delegate_ms();
    if (delegate_ms == 0) return;
    if (graph.inner.empty() && !report_.delegate_internal.empty()) {
      if (!selection_.kernels)
        records_.note(
            "the delegates of several graphs share one table of kernels; the parser's level = "
            "\"kernel\" lists it");
      return;
    }
    if (graph.inner.empty()) {
      note(graph,
           fmt::format("{:.1f}% of the time is opaque: a delegate does not list its operators",
                       100 * delegate_ms / total_ms(graph.operators)));
      return;
    }
    note(graph,
         fmt::format("the delegate's kernels explain {:.6g} of its {:.6g} ms{}",
                     graph.per_run(total_ms(graph.inner)), graph.per_run(delegate_ms),
                     selection_.kernels ? "" : "; the parser's level = \"kernel\" lists them"));
  }

  void note_excerpt(const Graph& graph) const {
    const double share_pct = ranges::accumulate(graph.block->rows, 0.0, {}, &Row::share_pct);
    if (!graph.block->is_excerpt || share_pct > 99.5) return;
    note(graph, fmt::format("there is no Run Order table, and these rows are {:.3g}% of the run",
                            share_pct));
  }

  void add_work(Graph& graph) const {
    if (graph.block->label == "Delegate internal") return;
    std::vector<JoinedRow> rows;
    for (Operator& each : graph.operators) rows.push_back({each.row, each.type.role, &each.node});
    const auto flops_left = join_model(*selection_.file, *graph.block, rows);
    if (report_.resizes_inputs) {
      records_.warn_at(0,
                       "the benchmark was given the shapes of its inputs; the work is right only "
                       "if they are the model's own");
    }
    const double kernels_ms = graph.per_run(total_ms(graph.operators, Role::kernel));
    if (!flops_left || kernels_ms == 0) return;
    note(graph, fmt::format("a delegate's kernels cannot be matched to the model's operators; "
                            "those without a row have {:.4g} MFLOP, "
                            "which is {:.3g} GFLOP/s in the kernels' {:.4g} ms",
                            *flops_left / 1e6, *flops_left / kernels_ms / 1e6, kernels_ms));
  }

  void note(const Graph& graph, const std::string& text) const {
    records_.note(graph.scope.empty() ? text : fmt::format("{}: {}", graph.scope, text));
  }

  void add(Graph& graph, std::string_view event) {
    const auto coverage_pct = graph.coverage_pct();
    explain_delegates(graph);
    for (Operator& each : graph.operators) {
      Node& node = each.node;
      node.scope = graph.scope;
      node.event = event;
      if (event == "exec") node.direction = "forward";
      node.iterations = graph.runs;
      node.latency_ms = graph.latency_ms;
      node.coverage_pct = coverage_pct;
      if (const auto& timings = graph.block->timings) {
        node.run_min_ms = timings->min_ms;
        node.run_max_ms = timings->max_ms;
        node.run_std_ms = timings->std_ms;
      }
      before_adding_(*each.row, node);
      records_.add(node, {.time_ms = each.time_ms, .line = each.row->line});
    }
  }

  /// Shares the kernels' time among the delegate rows, in proportion to theirs.
  void explain_delegates(Graph& graph) {
    if (graph.inner.empty()) return;
    const double explained = std::min(total_ms(graph.inner) / graph.delegate_ms(), 1.0);
    for (Operator& each : graph.operators) {
      if (each.type.role != Role::delegate) continue;
      if (selection_.kernels) {
        each.time_ms -= explained * each.time_ms;
        each.node.flops = each.node.bytes = std::nullopt;
      } else {
        each.node.explained_ms = explained * each.time_ms;
      }
    }
    if (selection_.kernels) {
      std::ranges::move(graph.inner, std::back_inserter(graph.operators));
    } else {
      records_.skip("delegate internal", std::ssize(graph.inner));
    }
  }

  void skip(const std::vector<Block>& blocks, std::string_view reason) {
    for (const Block& block : blocks) {
      if (has_rows(block)) records_.skip(reason, std::ssize(block.rows));
    }
  }

  const Benchmark& report_;
  std::string scope_;
  Selection selection_;
  const RowHook& before_adding_;
  Records<Node>& records_;
};

/// Says why a benchmark gives no operators, if there is a sign that one ran.
void explain_absence(const Benchmark& report, const Records<Node>& records) {
  if (std::ranges::any_of(report.runs, has_rows) || !report.delegate_internal.empty()) return;
  std::string why;
  if (!report.tables_file.empty()) {
    why = fmt::format("its operator tables went to {}; read that file instead",
                      in_quotes(report.tables_file));
  } else if (report.has_tables()) {
    why = "it has no Run Order rows for its regular runs; it failed, or the file is cut";
  } else if (report.latency_ms || !report.model.empty()) {
    why =
        "it printed no operator tables; run it with --enable_op_profiling=true, and look in its "
        "--op_profiling_output_file if it has one";
  } else {
    return;
  }
  const std::string latency =
      report.latency_ms ? fmt::format(" of {:.6g} ms per inference", *report.latency_ms) : "";
  records.warn_at(0, fmt::format("there is a TFLite benchmark{}, but {}", latency, why));
}

}  // namespace

void emit(const std::vector<Benchmark>& reports, Selection selection, const RowHook& before_adding,
          Records<Node>& records) {
  const bool several = std::ranges::count_if(reports, &Benchmark::has_tables) > 1;
  int number = 0;
  for (const Benchmark& report : reports) {
    if (selection.runs) explain_absence(report, records);
    if (report.dropped_events_line != 0) {
      records.warn_at(report.dropped_events_line,
                      "the profiler dropped events, so operators are missing; raise "
                      "--max_profiling_buffer_entries");
    }
    if (!report.has_tables()) continue;
    std::string scope = several ? fmt::format("report {}", ++number) : "";
    BenchmarkEmitter(report, std::move(scope), selection, before_adding, records).emit();
  }
}

}  // namespace perfhost::tflite
