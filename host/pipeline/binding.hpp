// The host's side of a plugin's `bind`.
#pragma once

#include "input/side_files.hpp"
#include "pipeline/options.hpp"
#include "pipeline/plan.hpp"

namespace perfhost::host {

struct BindRequest {
  const Plan& plan;
  Node& node;  ///< gets the instance's steps, reads and origins; a row transform's schema grows
  Instance& instance;
  const OptionValues& options;
  const Sources& sources;  ///< a parser's inputs
  Catalog& catalog;
  SideFiles& side_files;
  Names& files_read;  ///< gets the side files that the plugin asks for
  Problems& problems;
};

/// Says whether the plugin accepted. If it did not, the problems say why, unless that is an
/// earlier error.
bool bind_plugin(const BindRequest& request);

}  // namespace perfhost::host
