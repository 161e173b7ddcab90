// What `list --markdown`, `describe`, `check` and `--help` show. All of it comes from declarations.
#pragma once

#include <string>

#include "cli/page.hpp"
#include "pipeline/plan.hpp"

namespace perfhost::host {

void describe_plugin(Page& page, const Plugin& plugin);
void describe_pipeline(Page& page, const Pipeline& pipeline, const std::string& name);
/// The flags that every pipeline takes.
void describe_host_flags(Page& page);
void describe_plan(Page& page, const Plan& plan);

/// All that `describe` says of each plugin and pipeline, and the column vocabulary.
void describe_all(Page& page, const Installation& installation, Catalog& catalog);

}  // namespace perfhost::host
