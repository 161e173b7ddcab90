// The stages of a pipeline and of the files that it includes, in one list, before they are wired.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/wiring.hpp"

namespace perfhost::host {

struct Draft {
  enum class Kind : std::uint8_t {
    plugin,
    entry,  ///< stands before an included file's stages, and passes on what the include reads
    exit,   ///< stands after them under the include's id, and passes on their result
  };

  WiredStage stage;  ///< `from` numbers drafts; only that of an exit may be set already
  Kind kind = Kind::plugin;
  bool is_kept = true;   ///< one that is not passes its input on
  bool is_sink = false;  ///< in its own file, so that no later stage there reads it
  std::optional<Setting> from;
  std::string local_id;  ///< by which `from` names it; `stage.id` is unique over all files
  bool has_given_id = false;
  std::size_t file = 0;       ///< numbers the inclusions; the outermost pipeline is 0
  std::size_t from_file = 0;  ///< in which its inputs are looked for
};

using Drafts = std::vector<Draft>;

/// Applies `when`, `${name}` and `sets`, and loads the plugins.
Drafts draft_stages(const Pipeline& pipeline, const Variables& variables, const Names& sets,
                    Catalog& catalog, Problems& problems);

/// `stem`, or else the first of `stem_2`, `stem_3`... that no stage has as its id.
std::string unused_id(const Drafts& drafts, const std::string& stem);

/// Removes a key, and gives what it held.
std::optional<Setting> take_key(Settings& keys, const std::string& key);

}  // namespace perfhost::host
