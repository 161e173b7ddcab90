// Gathers the events of one profile, and gives a record for each execution of a node.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <perfhost/binder.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/interner.hpp"
#include "common/base/record_writer.hpp"
#include "common/formats/chrome_trace/parser.hpp"
#include "common/timeline/steps.hpp"
#include "model_file.hpp"
#include "node.hpp"

namespace perfhost::onnxruntime {

struct NodeCall : Call {
  std::optional<double> inclusive_ms;
  model::SpanCall span;
  model::StepCall step;

  void declare(auto& column) {
    Call::declare(column);
    column("inclusive_ms", inclusive_ms, "host time of one call with the nodes of its body",
           Fold::mean);
    span.declare(column);
    step.declare(column);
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
    std::optional<Path> companion;
    void declare(auto& option) {
      option("events", events, "`exec` is nodes; `create` is loading and preparing the model")
          .choices({"exec", "create", "note"});
      option("keep_unfinished", keep_unfinished,
             "give the nodes of a run that has no end too, in the scope `unfinished`");
      option("spans", spans, model::spans_help);
      option("companion", companion,
             "the .onnx file, original or optimised, for the weights and attributes of nodes");
    }
  };

  static constexpr trace::Keys keys{argument_keys, {}};

  struct Setup {
    /// Throws an OptionError for a companion that is no model.
    Setup(const Options& given, const Binder& binder);

    Options options;
    std::optional<ModelFile> file;
  };

  explicit Profile(const Setup& setup);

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
    Id first_kernel = no_id;
    Id last_kernel = no_id;
  };

  struct GpuKernel {
    timeline::Interval interval;
    std::int64_t line;
    Id name;
    Id stream;
    Id next = no_id;  ///< of the same execution
    timeline::StepIndex step = timeline::before_steps;
  };

  struct ModelRun {
    std::int64_t start_ns;
    std::int64_t end_ns;  ///< once they are sorted, the latest so far
  };

  using NodeWriter = RecordWriter<NodeKernel, NodeCall>;

  void add_node(const trace::Event& event, std::string_view name);
  void add_session_event(const trace::Event& event, std::string_view kind);
  void add_execution(const trace::Event& event, Id node);
  void add_run(const trace::Event& event);
  void add_kernel(const trace::Event& event, NodeRecords& records);
  void add_program(const trace::Event& event);
  Id store_kernel(const trace::Event& event, std::string_view name);
  void attach(Id kernel, Execution& execution);
  void attach_to_nobody(Id kernel);

  void attach_programs();
  void subtract_nested_nodes();
  void sort_runs();
  void find_steps();
  bool is_execution(const Execution& execution) const;
  const ModelRun* run_of(const Execution& execution) const;
  bool is_finished(const Execution& execution) const;
  std::int64_t moment_in_run(const Execution& execution) const;
  NodeKernel kernel_of(const Execution& execution, const GpuKernel* ran,
                       const trace::Ending& ending) const;
  void add_device_records(const Execution& execution, Id host_span, const trace::Ending& ending,
                          NodeWriter& writer);
  void remark(std::int64_t unfinished, NodeRecords& records) const;

  const ModelFile* file_;
  bool wants_nodes_;
  bool wants_setup_;
  bool keeps_unfinished_;
  bool gives_spans_;
  std::int64_t event_count_ = 0;
  std::deque<Execution> executions_;
  std::deque<GpuKernel> kernels_;
  std::map<std::string, std::vector<Id>, std::less<>> programs_;  // WebGPU's kernels, by node
  std::optional<std::size_t> last_parent_;                        // among the executions
  bool has_nodes_ = false;
  std::vector<timeline::StepMark> marks_;
  timeline::Steps steps_;

  std::vector<double> busy_ms_;  // for each step
  Id spans_ = 0;
  std::vector<ModelRun> runs_;
  std::map<Id, std::vector<ModelRun>> runs_by_thread_;
  trace::Threads threads_;
  Interner<std::string> streams_;  // their tracks
  Interner<NodeKernel> nodes_;
  Interner<std::string> kernel_names_;
};

}  // namespace perfhost::onnxruntime
