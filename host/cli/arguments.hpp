// The command line, as values.
#pragma once

#include <string>

#include "cli/console.hpp"
#include "engine/job.hpp"

namespace perfhost::host {

struct RunLine {
  Arguments arguments;
  JobOptions options;
  Verbosity verbosity = Verbosity::usual;
  bool wants_stats = false;
  bool wants_help = false;
};

/// Takes the pipeline's name out of what follows `run` or `check`; empty if there is none.
std::string take_pipeline_name(Names& words);

/// Throws a Failure with exit_usage, as all here do.
RunLine parse_run_line(const Pipeline& pipeline, const Names& words);

/// The words of the other commands.
struct ToolLine {
  Names operands;
  Names plugin_path;
  Names samples;
  Names sets;
  Names timeouts;
  bool wants_markdown = false;
  bool wants_help = false;
};

/// `flags` are those that the command takes, besides --help.
ToolLine parse_tool_line(const Names& words, const Names& flags);

}  // namespace perfhost::host
