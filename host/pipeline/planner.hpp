// From wired stages to a Plan: reads the heads of the inputs and binds each plugin.
#pragma once

#include <string>
#include <vector>

#include "input/side_files.hpp"
#include "output/outputs.hpp"
#include "pipeline/plan.hpp"

namespace perfhost::host {

/// What a command does about an input that it cannot read or that gives no record.
struct InputPolicy {
  bool strict = false;
  bool keep_going = false;

  /// A folder may hold a stray file, but a file that the user names must count.
  bool may_be_foreign(const Source& source) const {
    return keep_going || (!source.is_named() && !strict);
  }
};

Expansion expand_inputs(const std::vector<Item>& words, Catalog& catalog);

struct PlanContext {
  const std::string& data_directory;
  Catalog& catalog;
  SideFiles& side_files;
  Diagnostics& diagnostics;
  InputPolicy policy;
  bool needs_inputs = true;  ///< false for a check, which also plans without any
  std::size_t threads = 1;
};

/// Creates no file. Throws a Failure with exit_usage for `problems` and all else that is wrong with
/// the pipeline; if there is none, a Failure for inputs that cannot be read. `claims` holds what
/// the command reads and writes elsewhere, and gets the files that the stages read through options.
Plan make_plan(std::vector<WiredStage> stages, const Expansion& inputs, const PlanContext& context,
               PathClaims& claims, Problems problems);

}  // namespace perfhost::host
