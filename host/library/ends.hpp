// The two built-in plugins through which records leave and enter a pipeline.
#pragma once

#include <vector>

#include "library/channel.hpp"
#include "loader/plugin.hpp"

namespace perfhost::host {

/// While it lives, the plugins that this thread binds are tied to it: the ABI has no other way to
/// hand an instance a pointer.
struct Endpoints {
  Endpoints(Channel& to, Schema schema, std::vector<Batch> batches);
  Endpoints(const Endpoints&) = delete;
  Endpoints& operator=(const Endpoints&) = delete;
  ~Endpoints();

  /// A sink that passes all columns to `channel`.
  static const Plugin& tap();
  /// An origin that emits `fed_batches`.
  static const Plugin& feed();

  Channel& channel;
  Schema fed_schema;
  std::vector<Batch> fed_batches;
};

}  // namespace perfhost::host
