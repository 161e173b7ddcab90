// Gathers the events of one profile, and gives a record for each execution of a node.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/chrome_trace/numbering.hpp"
#include "common/formats/chrome_trace/parser.hpp"
#include "node.hpp"

namespace perfhost::onnxruntime {

using NodeRecords = Records<NodeKernel, Call>;
using trace::Id;

class Profile {
  enum Argument { op_name, provider, inputs, outputs, node_index, graph_index, parent_name };
  static constexpr std::array<std::string_view, 7> argument_keys{
      "op_name",    "provider",    "input_type_shape", "output_type_shape",
      "node_index", "graph_index", "parent_name"};

 public:
  using Kernel = NodeKernel;
  using Call = perfhost::Call;

  struct Options {
    std::vector<std::string> events{"exec"};
    bool keep_unfinished = false;
    void declare(auto& option) {
      option("events", events, "`exec` is nodes; `create` is loading and preparing the model")
          .choices({"exec", "create", "note"});
      option("keep_unfinished", keep_unfinished,
             "give the nodes of a run that has no end too, in the scope `unfinished`");
    }
  };

  static constexpr trace::Keys keys{argument_keys, {}};

  explicit Profile(const Options& options);

  void add(const trace::Event& event, NodeRecords& records);
  void emit(const trace::Ending& ending, NodeRecords& records);

 private:
  /// An execution of a node, or a step of the set-up.
  struct Execution {
    std::int64_t start_ns;
    std::int64_t duration_ns;  ///< once they are nested, less that of the nodes within it
    std::int64_t line;
    Id node;
    Id thread;
    Id launch = trace::no_id;
  };

  /// The GPU kernels of one execution, or one kernel of none.
  struct Launch {
    std::int64_t start_ns;
    std::int64_t line;
    double duration_ns = 0;
    std::int64_t longest_ns = -1;
    Id longest = trace::no_id;
  };

  struct Run {
    std::int64_t start_ns;
    std::int64_t end_ns;  ///< once they are sorted, the latest so far
  };

  void add_node(const trace::Event& event, std::string_view name);
  void add_setup(const trace::Event& event);
  void add_kernel(const trace::Event& event);
  Id thread_of(const trace::Event& event);

  void subtract_nested_nodes();
  void sort_runs();
  bool is_finished(const Execution& execution) const;
  NodeKernel kernel_of(const Execution& execution, bool on_device,
                       const trace::Ending& ending) const;
  void remark(std::int64_t unfinished, NodeRecords& records) const;

  bool wants_nodes_;
  bool wants_setup_;
  bool keeps_unfinished_;
  std::int64_t event_count_ = 0;
  std::deque<Execution> executions_;
  std::deque<Launch> launches_;
  std::optional<std::size_t> last_node_;  // among the executions
  std::vector<Run> runs_;
  trace::Numbered<std::vector<Run>> threads_;  // with the runs of each
  trace::Numbered<NodeKernel> nodes_;
  trace::Numbered<std::string> kernel_names_;
};

}  // namespace perfhost::onnxruntime
