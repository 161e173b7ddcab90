// Gathers the events of one profile, and gives a record for each execution of a node.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/interner.hpp"
#include "common/formats/chrome_trace/parser.hpp"
#include "node.hpp"

namespace perfhost::onnxruntime {

struct NodeCall : Call {
  std::optional<double> inclusive_ms;
  model::SpanCall span;

  void declare(auto& column) {
    Call::declare(column);
    column("inclusive_ms", inclusive_ms, "host time of one call with the nodes of its body",
           Fold::mean);
    span.declare(column);
  }
};

using NodeRecords = Records<NodeKernel, NodeCall>;

class Profile {
  enum Argument {
    op_name,
    provider,
    inputs,
    outputs,
    node_index,
    graph_index,
    parent_name,
    stream
  };
  static constexpr std::array<std::string_view, 8> argument_keys{
      "op_name",    "provider",    "input_type_shape", "output_type_shape",
      "node_index", "graph_index", "parent_name",      "stream"};

 public:
  using Kernel = NodeKernel;
  using Call = NodeCall;

  struct Options {
    std::vector<std::string> events{"exec"};
    bool keep_unfinished = false;
    bool spans = false;
    void declare(auto& option) {
      option("events", events, "`exec` is nodes; `create` is loading and preparing the model")
          .choices({"exec", "create", "note"});
      option("keep_unfinished", keep_unfinished,
             "give the nodes of a run that has no end too, in the scope `unfinished`");
      option("spans", spans, model::spans_help);
    }
  };

  static constexpr trace::Keys keys{argument_keys, {}};

  explicit Profile(const Options& options);

  trace::Threads& threads() { return threads_; }
  void add(const trace::Event& event, NodeRecords& records);
  void emit(const trace::Ending& ending, NodeRecords& records);

 private:
  /// An execution of a node, a step of the set-up, or for spans a run.
  struct Execution {
    timeline::Interval interval;
    std::int64_t self_ns;  ///< once they are nested, less the time of those within it
    std::int64_t line;
    Id node;
    Id thread;
    Id parent = no_id;  ///< once they are nested
    Id first_launch = no_id;
    Id last_launch = no_id;
  };

  /// The GPU kernels of one execution; for spans, or without an execution, one kernel.
  struct Launch {
    std::int64_t start_ns;
    std::int64_t line;
    Id stream;
    double duration_ns = 0;
    std::int64_t longest_ns = -1;
    Id longest = no_id;
    Id next = no_id;  ///< of the same execution
  };

  struct ModelRun {
    std::int64_t start_ns;
    std::int64_t end_ns;  ///< once they are sorted, the latest so far
  };

  void add_node(const trace::Event& event, std::string_view name);
  void add_session_event(const trace::Event& event, std::string_view kind);
  void add_execution(const trace::Event& event, Id node);
  void add_run(const trace::Event& event);
  void add_kernel(const trace::Event& event);

  void subtract_nested_nodes();
  void sort_runs();
  bool is_finished(const Execution& execution) const;
  NodeKernel kernel_of(const Execution& execution, const Launch* launch,
                       const trace::Ending& ending) const;
  Id main_launch(const Execution& execution) const;
  void remark(std::int64_t unfinished, NodeRecords& records) const;

  bool wants_nodes_;
  bool wants_setup_;
  bool keeps_unfinished_;
  bool gives_spans_;
  std::int64_t event_count_ = 0;
  std::deque<Execution> executions_;
  std::deque<Launch> launches_;
  std::optional<std::size_t> last_node_;  // among the executions
  std::vector<ModelRun> runs_;
  std::map<Id, std::vector<ModelRun>> runs_by_thread_;
  trace::Threads threads_;
  Interner<std::string> streams_;  // their tracks
  Interner<NodeKernel> nodes_;
  Interner<std::string> kernel_names_;
};

}  // namespace perfhost::onnxruntime
