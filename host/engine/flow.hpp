// Carries batches from a plan's parsers to its sinks.
#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <variant>
#include <vector>

#include "output/outputs.hpp"
#include "pipeline/plan.hpp"

namespace perfhost::host {

/// Ends a run without fault: the only sink writes to a pipe that nobody reads any more.
struct ReaderGone {};

/// What row transforms have made of some batches, waiting for its turn at the ordered stages.
struct PendingOutput {
  struct Delivery {
    std::size_t node;
    std::size_t input;
    Batch batch;
  };
  struct NodeReport {
    std::size_t node;
    PluginReport report;
  };
  std::vector<std::variant<Delivery, NodeReport>> items;
};

class Flow {
 public:
  /// `flatten` takes the kernels table from every batch, to show that no result depends on it.
  Flow(Plan& plan, const std::string& data_directory, Outputs& outputs, Diagnostics& diagnostics,
       TaskQueue& tasks, bool flatten);

  TaskQueue& tasks() { return tasks_; }

  /// Any thread: takes a node's output through the row transforms that follow it.
  void spread(std::size_t node, const Batch& batch, PendingOutput& pending);

  // One at a time, in the order of the records:

  void deliver(PendingOutput pending);
  /// A node has given all its output. Finishes the transforms that waited only for that.
  void end(std::size_t node);
  /// After all parsers have ended. In the order of the file, which is that of standard output.
  void finish_sinks();

 private:
  struct Edge {
    std::size_t node;
    std::size_t input;
  };
  struct State {
    std::vector<Edge> readers;
    std::vector<bool> has_ended;           // for each input
    std::vector<std::vector<Batch>> held;  // a merge's later inputs, until the earlier ones end
    std::vector<OutputFile*> files;
  };

  void connect(std::size_t index);
  void pass_on(std::size_t node, const Batch& batch);
  void consume(std::size_t index, std::size_t input, const Batch& batch);
  void release_held(std::size_t index);
  void finish(std::size_t index);
  Batch run_step(std::size_t index, const Step& step, Batch batch, PendingOutput& pending);
  OutputFile& open(std::size_t index, const std::string& path);
  void tell(std::size_t index, const PluginReport& report);

  Plan& plan_;
  const std::string& data_directory_;
  Outputs& outputs_;
  Diagnostics& diagnostics_;
  TaskQueue& tasks_;
  bool flatten_;
  std::vector<State> states_;
  std::vector<std::size_t> in_file_order_;
  std::size_t first_on_stdout_;  // the node that need not wait for others to write there
  std::mutex opening_;
  bool may_stop_early_;
};

}  // namespace perfhost::host
