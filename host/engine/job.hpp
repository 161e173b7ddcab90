// One command: a pipeline with its arguments, planned and run once, or once for each input.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/reader.hpp"
#include "pipeline/planner.hpp"

namespace perfhost::host {

struct JobOptions {
  Names plugin_path;
  InputPolicy policy;
  Tuning tuning;
  std::vector<Plugin> plugins;  ///< already loaded, such as those built into the caller
  /// May change the stages before they are planned. Not called if they were wired with a fault.
  std::function<void(std::vector<WiredStage>&, Catalog&)> rewire;
};

/// As many threads as this process has cores, within reason; chunks as PERFHOST_CHUNK_BYTES and
/// PERFHOST_FLATTEN say, which exist to test plugins.
Tuning default_tuning();

struct Outcome {
  Account account;
  Names parsers;  ///< those that read something
  bool has_failed_check = false;
  bool was_cut_short = false;  ///< by a reader of standard output that went away

  /// "read 2,532 records from..."
  std::string text() const;
};

/// Everything here throws Failure.
class Job {
 public:
  Job(const Installation& installation, Pipeline pipeline, Arguments arguments, JobOptions options,
      Listener& listener);

  /// Plans exactly as run() does, and shows each plan to `inspect`. Writes nothing.
  void check(const std::function<void(const Plan&)>& inspect);
  /// Publishes the outputs unless it throws.
  Outcome run();

 private:
  /// The inputs of one pass through the pipeline.
  std::vector<Expansion> passes();
  /// Leaves out, with a warning, the broken files that packs add to the pipeline.
  Plan plan(const Expansion& inputs, const PlanContext& context, PathClaims& claims);
  Plan plan_all(const Expansion& inputs, const PlanContext& context, PathClaims& claims);
  Outcome run_pass(const Expansion& inputs, Outputs& outputs);
  /// Calls `attempt` for each pass, and lets those go that the policy allows, while one succeeds.
  void for_each_pass(PathClaims& claims, const std::function<void(const Expansion&)>& attempt);

  std::string data_directory_;
  Pipeline pipeline_;
  Arguments arguments_;
  JobOptions options_;
  Listener& listener_;
  Variables variables_;
  Catalog catalog_;
  SideFiles side_files_;
};

}  // namespace perfhost::host
