#include "pipeline/drafts.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/text.hpp>
#include <span>

#include "pipeline/includes.hpp"
#include "pipeline/results.hpp"
#include "support/limits.hpp"

namespace perfhost::host {
namespace {

/// A `--set STAGE.OPTION=VALUE`.
struct Override {
  std::string id;
  std::string key;
  Setting value;
};

std::vector<Override> parse_overrides(const Names& sets, Problems& problems) {
  std::vector<Override> overrides;
  for (const std::string& set : sets) {
    const Place place{fmt::format("--set {}", printable(set))};
    const auto [target, word] = cut(set, '=');
    const auto [id, key] = cut_last(target, '.');
    if (!contains(set, "=") || key.empty()) {
      problems.add(place, "write it as STAGE.OPTION=VALUE");
      continue;
    }
    Setting value = parse_array(word).value_or(Setting{{{std::string(word)}}});
    for (Item& item : value.items) item.is_given = true;
    value.place = place;
    overrides.push_back({std::string(id), std::string(key), std::move(value)});
  }
  return overrides;
}

std::string name_in(const std::optional<Setting>& setting, const char* key, Problems& problems) {
  if (!setting) return {};
  if (!setting->is_list && type_of(setting->items[0].value) == ScalarType::text) {
    return setting->texts().front();
  }
  problems.add(setting->place, fmt::format("{} is {}, but must be a name", key, setting->shown()));
  return {};
}

/// Stages that `when` keeps apart may share an id.
void name_locally(Drafts& drafts, Problems& problems) {
  for (auto draft = drafts.begin(); draft != drafts.end(); ++draft) {
    const auto first = std::ranges::find_if(drafts, [&](const Draft& other) {
      return other.is_kept && other.stage.id == draft->stage.id;
    });
    if (!draft->has_given_id || !draft->is_kept || first == draft) continue;
    problems.add(draft->stage.place,
                 fmt::format("the stage at line {} has the id {} too; give each its own",
                             first->stage.place.line, in_quotes(draft->stage.id)));
  }
  for (Draft& draft : drafts) {
    const std::string& use = draft.stage.use;
    const std::string stem = is_include(use) ? std::filesystem::path(use).stem().string() : use;
    if (!draft.has_given_id) draft.stage.id = unused_id(drafts, stem.empty() ? "stage" : stem);
    draft.local_id = draft.stage.id;
  }
}

bool starts_with_parser(const Pipeline& pipeline) {
  for (const StageSpec& stage : pipeline.stages) {
    if (stage.included && *stage.included && (*stage.included)->stages.empty()) continue;
    return stage.is_parser();
  }
  return false;
}

/// A file that a flag names is looked for in the working directory first.
std::optional<std::string> locate_given(const Item& use) {
  std::error_code missing;
  if (!use.is_given || !std::filesystem::is_regular_file(use.path(), missing)) return std::nullopt;
  return std::filesystem::absolute(use.path(), missing);
}

class Drafter {
 public:
  Drafter(const Names& sets, Catalog& catalog, Problems& problems)
      : catalog_(catalog), problems_(problems), overrides_(parse_overrides(sets, problems)) {}

  Drafts draft(const Pipeline& pipeline, const Variables& variables) && {
    outermost_ = &pipeline;
    add_file(pipeline, variables, 0);
    name_globally();
    for (Override& each : overrides_) apply(each);
    return std::move(drafts_);
  }

 private:
  void add_file(const Pipeline& pipeline, const Variables& variables, std::size_t file) {
    Drafts own;
    const std::vector<StageSpec> specs = with_pack_files(pipeline, *outermost_, problems_);
    for (const StageSpec& spec : specs) own.push_back(draft_of(spec, variables, file));
    name_locally(own, problems_);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (is_include(own[i].stage.use)) {
        include(std::move(own[i]), specs[i], pipeline, variables);
      } else {
        append(std::move(own[i]));
      }
    }
  }

  Draft draft_of(const StageSpec& spec, const Variables& variables, std::size_t file) {
    Draft draft{.stage = {.place = spec.place}, .file = file, .from_file = file};
    draft.is_kept = variables.satisfy(spec.when, problems_);
    WiredStage& stage = draft.stage;
    for (const Settings* keys : {&spec.keys, &spec.overrides}) {
      for (const auto& [key, setting] : *keys) {
        if (auto value = variables.replace_in(setting, problems_)) stage.options[key] = *value;
      }
    }
    Problems unimportant;
    Problems& problems = draft.is_kept ? problems_ : unimportant;
    const auto use = take_key(stage.options, "use");
    stage.use = name_in(use, "use", problems);
    stage.id = name_in(take_key(stage.options, "id"), "id", problems);
    draft.has_given_id = !stage.id.empty();
    draft.from = take_key(stage.options, "from");
    if (!use) problems.add(spec.place, R"(the stage names no plugin; add use = "NAME")");
    if (use) stage.place = use->place;
    if (is_include(stage.use)) stage.use = locate_given(use->items.front()).value_or(stage.use);
    try {
      if (!stage.use.empty() && !stage.is_auto() && !is_include(stage.use))
        stage.plugin = &catalog_.get(stage.use);
    } catch (const Failure& failure) {
      problems.add(stage.place, failure.what());
    }
    draft.is_sink = stage.is_sink();
    return draft;
  }

  std::size_t append(Draft draft) {
    if (draft.kind == Draft::Kind::plugin && ++plugin_stages_ > limits::stages) {
      problems_.add(draft.stage.place, fmt::format("over {} stages with those that are included, "
                                                   "which is the limit",
                                                   limits::stages));
      problems_.throw_if_any();
    }
    draft.stage.order = drafts_.size();
    drafts_.push_back(std::move(draft));
    return drafts_.size() - 1;
  }

  // ---- Includes

  void include(Draft draft, const StageSpec& spec, const Pipeline& includer,
               const Variables& outer) {
    std::shared_ptr<const Pipeline> included = spec.included.value_or(nullptr);
    if (!spec.included && draft.is_kept)
      included = load_include(draft.stage.use, draft.stage.place, includer, problems_);
    if (included == nullptr || !draft.is_kept) {
      // It stands as one stage, which gives nothing if it would have read the inputs.
      if (included != nullptr && starts_with_parser(*included)) draft.stage.use = "auto";
      draft.stage.options.clear();
      append(std::move(draft));
      return;
    }
    if (included->for_each != ForEach::run && included->for_each != includer.for_each) {
      problems_.add(draft.stage.place, fmt::format("{} has for_each; give this pipeline the same",
                                                   in_quotes(draft.stage.use)));
      problems_.throw_if_any();
    }
    Settings parser_keys = take_parser_keys(draft, *included);
    const Variables variables = variables_for(draft, spec, *included, includer, outer);
    if (included->stages.empty()) return;
    if (included->inputs && variables.uses_given(*included->inputs)) {
      if (auto inputs = variables.replace_in(*included->inputs, problems_))
        parser_keys.emplace("inputs", *inputs);
    }

    const std::size_t file = ++files_;
    const std::size_t entry = append({.stage = {.use = draft.stage.use, .place = draft.stage.place},
                                      .kind = Draft::Kind::entry,
                                      .is_kept = false,
                                      .from = std::exchange(draft.from, {}),
                                      .file = file,
                                      .from_file = draft.file});
    add_file(*included, variables, file);
    const std::span<Draft> inner = std::span(drafts_).subspan(entry + 1);
    pass_to_parsers(parser_keys, inner, draft);
    if (included->is_part()) check_part(inner);
    draft.stage.from = replace_sinks(inner, file, draft);
    draft.stage.options.clear();
    draft.kind = Draft::Kind::exit;
    draft.is_kept = false;
    draft.from_file = file;
    append(std::move(draft));
  }

  /// The host's keys for parsers, which an include hands to those within it.
  static Settings take_parser_keys(Draft& include, const Pipeline& included) {
    Settings keys;
    for (const char* key : {"inputs", "start_after"}) {
      if (included.parameter(key) == nullptr) keys.insert(include.stage.options.extract(key));
    }
    return keys;
  }

  void pass_to_parsers(const Settings& keys, std::span<Draft> inner, const Draft& include) {
    bool has_parser = false;
    for (Draft& draft : inner) {
      if (!draft.stage.is_parser()) continue;
      has_parser = true;
      draft.stage.options.insert(keys.begin(), keys.end());
    }
    for (const auto& [key, setting] : has_parser ? Settings() : keys) {
      problems_.add(setting.place, fmt::format("{} has no parser to take `{}`; remove it",
                                               in_quotes(include.stage.use), key));
    }
  }

  Variables variables_for(const Draft& include, const StageSpec& spec, const Pipeline& included,
                          const Pipeline& includer, const Variables& outer) {
    Settings arguments = include.stage.options;
    std::erase_if(overrides_, [&](const Override& each) {
      const bool is_meant = include.file == 0 && each.id == include.local_id &&
                            included.parameter(each.key) != nullptr;
      if (is_meant) arguments[each.key] = each.value;
      return is_meant;
    });
    if (!included.is_part()) {
      if (included.offers_csv())
        arguments.try_emplace("format", Setting{{{"csv"}}, false, spec.place});
      return {included, arguments, outer, problems_};
    }
    // A flag that a part gave means to each part what that declares. The includer's own stands as
    // it is.
    Names inherited;
    for (const Parameter& parameter : included.parameters) {
      const std::string& name = parameter.name;
      const Parameter* shared = includer.parameter(name);
      if (shared == nullptr || parameter.is_hidden || spec.keys.contains(name) ||
          arguments.contains(name))
        continue;
      if (!shared->is_from_part) inherited.push_back(name);
      if (shared->is_from_part && outer.argument(name))
        arguments.emplace(name, *outer.argument(name));
    }
    Variables variables(included, arguments, outer, problems_);
    for (const std::string& name : inherited) variables.inherit(name, outer);
    return variables;
  }

  void check_part(std::span<const Draft> inner) {
    for (const Draft& draft : inner) {
      if (!draft.stage.is_parser() && !draft.is_sink) continue;
      problems_.add(
          draft.stage.place,
          fmt::format(
              "{} is a {}, which a file in parts/ cannot have; move the file out of that folder",
              in_quotes(draft.stage.use), draft.is_sink ? "sink" : "parser"));
    }
  }

  /// Drops the sinks of a file. Gives the stage that takes the place of the one whose records the
  /// include passes on; none if the file has no sink.
  std::vector<std::size_t> replace_sinks(std::span<Draft> inner, std::size_t file,
                                         const Draft& include) {
    Draft* result = nullptr;
    bool has_sink = false;
    for (Draft& draft : inner) {
      if (draft.file != file || !draft.is_sink) continue;
      has_sink = true;
      if (!std::exchange(draft.is_kept, false)) continue;
      if (result == nullptr || result_rank(draft.stage) < result_rank(result->stage))
        result = &draft;
    }
    const bool is_one_table =
        result != nullptr &&
        !(result->from && result->from->items.size() > 1 && result->stage.keeps_inputs_apart());
    if (has_sink && !is_one_table) {
      problems_.add(
          include.stage.place,
          fmt::format(
              "{} writes no single table with these parameters, so it has no records to pass on",
              in_quotes(include.stage.use)));
    }
    if (result == nullptr) return {};
    if (auto selection = selection_of(result->stage, catalog_)) {
      result->stage = std::move(*selection);
      result->stage.use = "select";
      result->stage.id = "result";
      result->is_kept = true;
    }
    return {result->stage.order};
  }

  // ---- Ids over all files

  /// The outermost file's stages keep their ids, and the others do where they can.
  void name_globally() {
    Names wanted;
    for (Draft& draft : drafts_) {
      const bool keeps_id = draft.file == 0 && draft.kind == Draft::Kind::plugin;
      wanted.push_back(keeps_id ? "" : std::exchange(draft.stage.id, {}));
    }
    for (std::size_t i = 0; i < drafts_.size(); ++i) {
      if (drafts_[i].is_kept && !wanted[i].empty())
        drafts_[i].stage.id = unused_id(drafts_, wanted[i]);
    }
  }

  void apply(Override& given) {
    Names ids;
    for (Draft& draft : drafts_) {
      if (!draft.is_kept) continue;
      ids.push_back(draft.stage.id);
      if (draft.stage.id != given.id) continue;
      draft.stage.options[given.key] = std::move(given.value);
      return;
    }
    const bool names_include = std::ranges::any_of(drafts_, [&](const Draft& draft) {
      return draft.kind == Draft::Kind::exit && draft.file == 0 && draft.local_id == given.id;
    });
    problems_.add(
        given.value.place,
        names_include
            ? fmt::format(
                  "the pipeline that {} includes has no parameter {}; its stages are among: {}",
                  in_quotes(given.id), in_quotes(given.key), join(ids))
            : fmt::format("no stage {} in this run; {}", in_quotes(given.id),
                          suggest(given.id, ids, "stages")));
  }

  const Pipeline* outermost_ = nullptr;
  Catalog& catalog_;
  Problems& problems_;
  std::vector<Override> overrides_;  // that no include has taken
  Drafts drafts_;
  std::size_t files_ = 0;
  std::size_t plugin_stages_ = 0;
};

}  // namespace

Drafts draft_stages(const Pipeline& pipeline, const Variables& variables, const Names& sets,
                    Catalog& catalog, Problems& problems) {
  return Drafter(sets, catalog, problems).draft(pipeline, variables);
}

std::string unused_id(const Drafts& drafts, const std::string& stem) {
  std::string id = stem;
  const auto has_it = [&](const Draft& draft) { return draft.stage.id == id; };
  for (int number = 2; std::ranges::any_of(drafts, has_it); ++number)
    id = fmt::format("{}_{}", stem, number);
  return id;
}

std::optional<Setting> take_key(Settings& keys, const std::string& key) {
  auto node = keys.extract(key);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

}  // namespace perfhost::host
