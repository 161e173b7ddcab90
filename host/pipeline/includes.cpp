#include "pipeline/includes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/text.hpp>

#include "support/limits.hpp"

namespace perfhost::host {
namespace {

bool has_no_parameter(const Item& item) { return !contains(text_of(item.value), "${"); }

/// The toml files of the folders and of their parts/, as a stage would name them.
Names includable_names(const Names& folders) {
  Names names;
  for (const std::string& folder : folders) {
    for (const std::string within : {"", "parts/"}) {
      for (const std::string& stem : stems_in(resolve(folder, within + '.'), ".toml")) {
        names.push_back(fmt::format("{}{}.toml", within, stem));
      }
    }
  }
  return names;
}

std::string find_include(const std::string& use, const Pipeline& includer) {
  Names folders{includer.directory};
  folders.insert(folders.end(), includer.include_folders.begin(), includer.include_folders.end());
  for (const std::string& folder : folders) {
    std::error_code missing;
    std::string path = resolve(folder, use);
    if (std::filesystem::is_regular_file(path, missing)) return path;
  }
  const auto similar = nearest(use, includable_names(folders));
  std::ranges::replace(folders, "", ".");
  throw Failure(fmt::format("there is no pipeline {} in {}{}", in_quotes(use), join(folders),
                            similar ? fmt::format("; did you mean '{}'?", *similar) : ""));
}

void refuse_cycle(const std::string& file, const Place& place) {
  Names chain{file};
  for (const Place* at = &place; at != nullptr; at = at->includer.get()) {
    chain.insert(chain.begin(), at->file);
    std::error_code is_no_file;
    if (!std::filesystem::equivalent(at->file, file, is_no_file)) continue;
    throw Failure(
        fmt::format("the files include each other: {}; remove one `use`, or rename a "
                    "file that hides the one it means",
                    join(chain, " -> ")));
  }
}

class IncludeLoader {
 public:
  void resolve_all(Pipeline& pipeline) {
    for (StageSpec& stage : pipeline.stages) {
      const auto use = stage.keys.find("use");
      if (use == stage.keys.end() || use->second.is_list) continue;
      const std::string name = use->second.texts().front();
      if (!is_include(name) || is_pack_pattern(name) ||
          !has_no_parameter(use->second.items.front()))
        continue;
      stage.included = load(name, use->second.place, pipeline, pipeline.problems);
      if (*stage.included) adopt(pipeline, **stage.included, stage);
    }
  }

  std::shared_ptr<const Pipeline> load(const std::string& use, const Place& place,
                                       const Pipeline& includer, Problems& problems) {
    if (++files_ > limits::includes) {
      if (files_ == limits::includes + 1)
        problems.add(place, fmt::format("over {} includes, which is the limit", limits::includes));
      return nullptr;
    }
    try {
      const std::string file = find_include(use, includer);
      refuse_cycle(file, place);
      auto included = std::make_shared<Pipeline>(read_pipeline(file, place));
      included->include_folders = includer.include_folders;
      resolve_all(*included);
      problems.merge(included->problems);
      return included;
    } catch (const Failure& failure) {
      problems.add(place, failure.what());
      return nullptr;
    }
  }

 private:
  /// Gives the includer what only the outermost pipeline can have.
  static void adopt(Pipeline& includer, const Pipeline& included, const StageSpec& stage) {
    const auto is_fixed = [](const std::optional<Setting>& setting) {
      return setting && std::ranges::all_of(setting->items, has_no_parameter);
    };
    if (!includer.inputs && is_fixed(included.inputs)) includer.inputs = included.inputs;
    if (is_fixed(included.plugin_path)) {
      if (!includer.plugin_path) includer.plugin_path = {{}, true, included.plugin_path->place};
      std::ranges::copy(included.plugin_path->items,
                        std::back_inserter(includer.plugin_path->items));
    }
    if (!included.is_part()) return;
    for (Parameter parameter : included.parameters) {
      if (parameter.is_hidden || stage.keys.contains(parameter.name) ||
          includer.parameter(parameter.name) != nullptr)
        continue;
      parameter.is_from_part = true;
      includer.add_parameter(std::move(parameter));
    }
  }

  std::size_t files_ = 0;
};

}  // namespace

void resolve_includes(Pipeline& pipeline, const Installation& installation) {
  pipeline.packs = installation.packs();
  for (const std::string& pack : pipeline.packs)
    pipeline.include_folders.push_back(pack + "/pipelines");
  pipeline.include_folders.push_back(installation.pipeline_directory());
  IncludeLoader().resolve_all(pipeline);
}

std::shared_ptr<const Pipeline> load_include(const std::string& use, const Place& place,
                                             const Pipeline& includer, Problems& problems) {
  return IncludeLoader().load(use, place, includer, problems);
}

std::vector<StageSpec> with_pack_files(const Pipeline& includer, const Pipeline& outermost,
                                       Problems& problems) {
  std::vector<StageSpec> stages;
  for (const StageSpec& stage : includer.stages) {
    const auto use = stage.keys.find("use");
    const std::string pattern = use != stage.keys.end() ? join(use->second.texts()) : "";
    if (!is_pack_pattern(pattern)) {
      stages.push_back(stage);
      continue;
    }
    if (stage.keys.size() > 1)
      problems.add(stage.place,
                   fmt::format("{} may be no file or several, so it takes no key but `when`",
                               in_quotes(pattern)));
    for (const auto& [name, files] : find_in_packs(
             outermost.packs, "pipelines/" + std::string(cut_last(pattern, '/').before))) {
      const std::string file = std::filesystem::absolute(files.front());
      if (is_among(file, outermost.left_out)) continue;
      Problems own;
      StageSpec& include = stages.emplace_back(
          StageSpec{stage.place, {{"use", {{{file}}, false, use->second.place}}}, stage.when});
      include.included = load_include(file, use->second.place, includer, own);
      if (*include.included &&
          std::ranges::any_of((*include.included)->stages, &StageSpec::is_parser))
        own.add({file}, "it has a parser, but must only have stages that take the run's records");
      problems.merge(own, file);
    }
  }
  return stages;
}

bool is_optional(const std::string& file, const Pipeline& outermost) {
  const std::filesystem::path folder = std::filesystem::path(file).parent_path();
  return folder.filename() != "parts" &&
         std::ranges::any_of(outermost.packs, [&](const std::string& pack) {
           std::error_code missing;
           return std::filesystem::equivalent(folder.parent_path(), pack + "/pipelines", missing);
         });
}

Names files_of(const Pipeline& pipeline) {
  Names files{pipeline.file};
  for (const StageSpec& stage : pipeline.stages) {
    if (!stage.included || !*stage.included) continue;
    std::ranges::move(files_of(**stage.included), std::back_inserter(files));
  }
  return files;
}

}  // namespace perfhost::host
