// Reads a pipeline file. The only file that includes toml++.
#include <fmt/core.h>
#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/text.hpp>

#include "input/stream.hpp"
#include "pipeline/pipeline.hpp"
#include "support/limits.hpp"

namespace perfhost::host {
namespace {

std::optional<Scalar> scalar_of(const toml::node& node) {
  if (const auto* value = node.as_boolean()) return value->get();
  if (const auto* value = node.as_integer()) return value->get();
  if (const auto* value = node.as_floating_point()) return value->get();
  if (const auto* value = node.as_string()) return value->get();
  return std::nullopt;
}

std::optional<Setting> setting_of(const toml::node& node, const Place& place,
                                  const std::string& directory) {
  Setting setting{{}, node.is_array(), place};
  const auto add = [&](const toml::node& item) {
    const auto value = scalar_of(item);
    if (value) setting.items.push_back({*value, false, directory});
    return value.has_value();
  };
  const toml::array* items = node.as_array();
  const bool is_plain =
      items != nullptr ? std::all_of(items->begin(), items->end(), add) : add(node);
  return is_plain ? std::optional(setting) : std::nullopt;
}

bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; }

bool is_name(std::string_view name) {
  return !name.empty() && name.front() != '-' &&
         std::all_of(name.begin(), name.end(), is_name_character);
}

class PipelineReader {
 public:
  PipelineReader(Pipeline& pipeline, const std::optional<Place>& includer)
      : pipeline_(pipeline),
        includer_(includer ? std::make_shared<const Place>(*includer) : nullptr) {}

  void read(const toml::table& root) {
    check_keys(root,
               {"description", "group", "params", "inputs", "for_each", "plugin_path", "stage"});
    pipeline_.description = text(root, "description");
    if (root.contains("group")) pipeline_.group = text(root, "group");
    pipeline_.inputs = setting(root, "inputs");
    pipeline_.plugin_path = setting(root, "plugin_path");
    if (root.contains("for_each")) {
      const std::string each = text(root, "for_each");
      pipeline_.for_each = each == "stem" ? ForEach::stem : ForEach::file;
      if (each != "stem" && each != "file") {
        fault(*root.get("for_each"),
              fmt::format(R"(for_each is {}; use "file" or "stem")", in_quotes(each)));
      }
    }
    if (const toml::table* parameters = table(root, "params")) read_parameters(*parameters);
    read_stages(root.get("stage"));
  }

  Settings read_flat(const toml::table& root) { return settings(root); }

 private:
  Place place_of(const toml::node& node) const {
    return {pipeline_.file, node.source().begin.line, includer_};
  }
  void fault(const toml::node& node, const std::string& message) {
    pipeline_.problems.add(place_of(node), message);
  }

  void check_keys(const toml::table& keys, const Names& known) {
    for (const auto& [key, value] : keys) {
      if (is_among(key, known)) continue;
      fault(value, fmt::format("unknown key {}; {}", in_quotes(key), suggest(key, known, "keys")));
    }
  }

  std::optional<Setting> setting(const toml::table& keys, std::string_view key) {
    const toml::node* node = keys.get(key);
    if (node == nullptr) return std::nullopt;
    auto value = setting_of(*node, place_of(*node), pipeline_.directory);
    if (!value) {
      fault(*node, fmt::format("{} must be text, a number, true or false, or a list of those",
                               in_quotes(key)));
    }
    return value;
  }

  Settings settings(const toml::table& keys, const Names& except = {}) {
    Settings all;
    for (const auto& [key, node] : keys) {
      if (is_among(key, except)) continue;
      if (auto value = setting(keys, key)) all.emplace(key, std::move(*value));
    }
    return all;
  }

  template <class T>
  std::optional<T> scalar(const toml::table& keys, std::string_view key) {
    const auto value = setting(keys, key);
    if (!value) return std::nullopt;
    if (!value->is_list && std::holds_alternative<T>(value->items[0].value)) {
      return std::get<T>(value->items[0].value);
    }
    pipeline_.problems.add(value->place,
                           fmt::format("{} is {}, but must be {}", key, value->shown(),
                                       phrase_for(type_of(Scalar(T{})))));
    return std::nullopt;
  }

  std::string text(const toml::table& keys, std::string_view key) {
    return scalar<std::string>(keys, key).value_or("");
  }

  const toml::table* table(const toml::table& keys, std::string_view key) {
    const toml::node* node = keys.get(key);
    if (node != nullptr && !node->is_table()) {
      fault(*node,
            fmt::format("{0} must be a table, such as {0} = {{ name = value }}", printable(key)));
    }
    return node != nullptr ? node->as_table() : nullptr;
  }

  void read_parameters(const toml::table& all) {
    if (all.size() > limits::parameters) {
      fault(all, fmt::format("over {} parameters, which is the limit", limits::parameters));
      return;
    }
    // toml++ sorts keys by name; help lists parameters as their author ordered them.
    std::vector<std::pair<std::string, const toml::table*>> ordered;
    for (const auto& [name, node] : all) {
      if (const toml::table* keys = table(all, name)) ordered.emplace_back(name, keys);
    }
    std::sort(ordered.begin(), ordered.end(), [](const auto& a, const auto& b) {
      return a.second->source().begin < b.second->source().begin;
    });
    for (const auto& [name, keys] : ordered) read_parameter(name, *keys);
  }

  void read_parameter(const std::string& name, const toml::table& keys) {
    check_keys(keys, {"type", "default", "help", "choices", "required", "position", "map", "flags",
                      "greedy", "takes_value", "hidden", "extension_of"});
    Parameter parameter{name, place_of(keys)};
    parameter.default_value = setting(keys, "default");
    parameter.help = text(keys, "help");
    parameter.extension_of = text(keys, "extension_of");
    parameter.position = scalar<std::int64_t>(keys, "position");
    parameter.required = scalar<bool>(keys, "required").value_or(false);
    parameter.greedy = scalar<bool>(keys, "greedy").value_or(false);
    parameter.takes_value = scalar<bool>(keys, "takes_value").value_or(false);
    parameter.is_hidden = scalar<bool>(keys, "hidden").value_or(false);
    if (const auto choices = setting(keys, "choices")) parameter.choices = choices->texts();
    if (const toml::table* map = table(keys, "map")) parameter.map = settings(*map);
    read_type(parameter, keys);
    if (!parameter.is_hidden) read_flags(parameter, keys);
    pipeline_.add_parameter(std::move(parameter));
  }

  void read_type(Parameter& parameter, const toml::table& keys) {
    static const std::map<std::string, ScalarType> types{
        {"string", ScalarType::text},     {"text", ScalarType::text},
        {"path", ScalarType::text},       {"list", ScalarType::text},
        {"int", ScalarType::integer},     {"float", ScalarType::real},
        {"integer", ScalarType::integer}, {"bool", ScalarType::boolean},
        {"number", ScalarType::real},     {"boolean", ScalarType::boolean}};
    const std::string name = text(keys, "type");
    const auto& given = parameter.default_value;
    if (const auto known = types.find(name); known != types.end()) {
      parameter.type = known->second;
      parameter.is_list = name == "list";
    } else if (!name.empty()) {
      fault(keys, fmt::format("unknown type {}; {}", in_quotes(name),
                              suggest(name, {"string", "int", "float", "bool", "list"}, "types")));
    } else if (given) {
      parameter.is_list = given->is_list;
      if (!given->is_list) parameter.type = type_of(given->items[0].value);
    } else {
      fault(keys, fmt::format(R"(parameter {} needs a type or a default, such as type = "string")",
                              in_quotes(parameter.name)));
    }
    if (given && !parameter.is_list &&
        (given->is_list || !convert(given->items[0], parameter.type))) {
      fault(keys, fmt::format("the default of {} is {}, but must be {}", in_quotes(parameter.name),
                              given->shown(), phrase_for(parameter.type)));
      parameter.default_value.reset();
    }
  }

  void read_flags(Parameter& parameter, const toml::table& keys) {
    Names flags{"--" + parameter.name};
    std::replace(flags[0].begin(), flags[0].end(), '_', '-');
    if (const auto more = setting(keys, "flags")) {
      for (const std::string& flag : more->texts()) flags.push_back(flag);
    }
    for (const std::string& flag : flags) {
      if (is_among(flag, parameter.flags)) continue;
      const bool is_short = flag.size() == 2 && flag[0] == '-' && is_name(flag.substr(1));
      if (!is_short && !(flag.starts_with("--") && is_name(flag.substr(2)))) {
        fault(keys, fmt::format("{} is no flag; write one as -x or --some-name", in_quotes(flag)));
      } else if (is_among(flag, host_flags())) {
        fault(keys, fmt::format("{} is perfhost's own flag; choose another name", flag));
      } else {
        parameter.flags.push_back(flag);
      }
    }
  }

  void read_stages(const toml::node* stages) {
    // A part may be only flags that several pipelines share.
    if (stages == nullptr && includer_ != nullptr && pipeline_.is_part()) return;
    if (stages == nullptr || !stages->is_array_of_tables()) {
      pipeline_.problems.add(
          stages != nullptr ? place_of(*stages) : Place{pipeline_.file, 1, includer_},
          "the pipeline has no stages; start each with a line [[stage]]");
      return;
    }
    for (const toml::node& node : *stages->as_array()) {
      if (pipeline_.stages.size() == limits::stages) {
        fault(node, fmt::format("over {} stages, which is the limit", limits::stages));
        pipeline_.stages.clear();
        return;
      }
      // A plugin may have an option of that name, but no option is a table.
      const toml::table* const overrides = (*node.as_table())["override"].as_table();
      StageSpec stage{place_of(node),
                      settings(*node.as_table(),
                               overrides != nullptr ? Names{"when", "override"} : Names{"when"})};
      if (overrides != nullptr) stage.overrides = settings(*overrides);
      if (const toml::table* when = table(*node.as_table(), "when")) stage.when = settings(*when);
      pipeline_.stages.push_back(std::move(stage));
    }
  }

  Pipeline& pipeline_;
  std::shared_ptr<const Place> includer_;
};

/// toml++ limits the nesting of values, but recurses on every part of a dotted key.
void check_key_depth(std::string_view text, const std::string& file) {
  std::size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (static_cast<std::size_t>(std::count(line.begin(), line.end(), '.')) <=
        limits::dots_per_line)
      continue;
    throw Failure(fmt::format("{}:{}: over {} dots on one line, which is the limit; break it up",
                              file, number, limits::dots_per_line),
                  exit_usage);
  }
}

toml::table parse_toml(std::string_view text, const std::string& file) {
  check_key_depth(text, file);
  try {
    return toml::parse(to_utf8(text));
  } catch (const toml::parse_error& error) {
    throw Failure(fmt::format("{}:{}: this is not valid TOML (column {}): {}", file,
                              error.source().begin.line, error.source().begin.column,
                              printable(error.description())),
                  exit_usage);
  }
}

Pipeline parse_into(Pipeline pipeline, std::string_view text,
                    const std::optional<Place>& includer) {
  PipelineReader(pipeline, includer).read(parse_toml(text, pipeline.file));
  return pipeline;
}

}  // namespace

Pipeline parse_pipeline(std::string_view text, const std::string& file) {
  return parse_into({file}, text, {});
}

Pipeline read_pipeline(const std::string& file, const std::optional<Place>& includer) {
  Pipeline pipeline{file};
  std::error_code missing;
  if (std::filesystem::is_regular_file(file, missing))
    pipeline.directory = std::filesystem::path(file).parent_path();
  try {
    return parse_into(std::move(pipeline), read_text_file(file, limits::pipeline_bytes), includer);
  } catch (const InputFailure& failure) {
    throw Failure(fmt::format("{}: {}{}", file, failure.what(),
                              includer ? "" : "; the pipeline comes first, then its inputs"),
                  exit_usage);
  }
}

Settings read_settings(const std::string& file) {
  Pipeline holder{file};
  try {
    Settings settings =
        PipelineReader(holder, {})
            .read_flat(parse_toml(read_text_file(file, limits::pipeline_bytes), file));
    holder.problems.throw_if_any();
    return settings;
  } catch (const InputFailure& failure) {
    throw Failure(fmt::format("{}: {}", file, failure.what()), exit_usage);
  }
}

std::optional<Setting> parse_array(std::string_view word) {
  if (!word.starts_with('[')) return std::nullopt;
  try {
    return setting_of(toml::parse(fmt::format("value = {}", word)).at("value"), {}, {});
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

}  // namespace perfhost::host
