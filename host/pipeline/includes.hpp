// Finds and loads the pipelines that a pipeline's stages name.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "pipeline/pipeline.hpp"

namespace perfhost::host {

/// Whether a stage's `use` names a pipeline rather than a plugin.
inline bool is_include(std::string_view use) { return use.ends_with(".toml"); }

/// Whether it is `FOLDER/*.toml`, which stands for those files of all packs, in the order of their
/// names.
inline bool is_pack_pattern(std::string_view use) { return use.ends_with("/*.toml"); }

/// Loads the files that the stages include, but for those whose name holds a parameter, and makes
/// the open parameters of parts the pipeline's own. What is wrong goes to its problems.
void resolve_includes(Pipeline& pipeline, const Installation& installation);

/// The file that `use` names at `place` in `includer`, with its own includes. Null, and a problem,
/// if it cannot be had.
std::shared_ptr<const Pipeline> load_include(const std::string& use, const Place& place,
                                             const Pipeline& includer, Problems& problems);

/// The stages of `includer`, with a loaded include for each file of a pack's pattern.
std::vector<StageSpec> with_pack_files(const Pipeline& includer, const Pipeline& outermost,
                                       Problems& problems);

/// Whether a run can go on without the file: it is one of a folder within a pack's pipelines.
bool is_optional(const std::string& file, const Pipeline& outermost);

/// The paths of the pipeline and of all that resolve_includes() has loaded for it.
Names files_of(const Pipeline& pipeline);

}  // namespace perfhost::host
