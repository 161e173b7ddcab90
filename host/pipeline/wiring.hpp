// From a pipeline and its parameters' values to the stages that run, and what each reads.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "loader/catalog.hpp"
#include "pipeline/roles.hpp"
#include "pipeline/variables.hpp"

namespace perfhost::host {

struct WiredStage {
  std::string id;
  std::string use;
  Place place;
  std::size_t order = 0;           ///< in the file, with its includes in their places
  const Plugin* plugin = nullptr;  ///< null for `auto`, and for one that could not be loaded
  std::vector<std::size_t> from;   ///< earlier entries of the result
  Settings options;
  std::optional<Setting> inputs;
  std::optional<Setting> start_after;
  Schema columns;          ///< of a parser: those that it gives whichever formats it meets
  ColumnRoles roles;       ///< of those, or of an origin's
  bool is_origin = false;  ///< a stream transform that reads nothing, and emits when it finishes

  bool is_auto() const { return use == "auto"; }
  /// Without a plugin these go by the name, so that the other errors can still be found.
  bool is_parser() const;
  bool is_sink() const;
  bool keeps_inputs_apart() const;
  /// "stage 'id'", with the plugin's name if that differs.
  std::string title() const;
};

/// Applies `when`, `${name}`, `sets` and includes, and gives the stages so that each follows those
/// that it reads.
std::vector<WiredStage> wire(const Pipeline& pipeline, const Variables& variables,
                             const Names& sets, Catalog& catalog, Problems& problems);

}  // namespace perfhost::host
