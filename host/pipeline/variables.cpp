#include "pipeline/variables.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/text.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/map.hpp>

#include "output/file_types.hpp"

namespace perfhost::host {
namespace {

std::vector<const Parameter*> positional_parameters(const Pipeline& pipeline) {
  std::vector<const Parameter*> ordered;
  for (const Parameter& parameter : pipeline.parameters) {
    if (parameter.position) ordered.push_back(&parameter);
  }
  std::stable_sort(ordered.begin(), ordered.end(),
                   [](const auto* a, const auto* b) { return a->position < b->position; });
  return ordered;
}

/// A parameter's words on the command line. The last counts, unless it is a list.
Setting argument_from(const Parameter& parameter, const Names& words) {
  Setting argument{
      {}, parameter.is_list, {parameter.flags.empty() ? parameter.name : parameter.flags.front()}};
  if (!parameter.is_list) argument.items.push_back({words.back(), true});
  for (const std::string& word : parameter.is_list ? words : Names()) {
    for (std::string& item : split_list(word)) argument.items.push_back({std::move(item), true});
  }
  return argument;
}

/// One text is cut at its commas where a list is needed, as on the command line.
std::vector<Item> items_of(const Parameter& parameter, const Setting& argument) {
  if (!parameter.is_list || argument.is_list) return argument.items;
  std::vector<Item> items;
  for (std::string& part : split_list(argument.texts().front()))
    items.push_back({std::move(part), true, argument.items.front().directory});
  return items;
}

void report_unset(const Parameter& parameter, Problems& problems) {
  const std::string help = parameter.help.empty() ? "" : fmt::format(": {}", parameter.help);
  const bool is_flag = !parameter.position && !parameter.flags.empty();
  problems.add({}, fmt::format("{} is required{}",
                               is_flag ? parameter.flags.front() : parameter.name, help));
}

/// Gives a parameter that the user left unset the format that the name of its file asks for.
void follow_extension(const Parameter& parameter, Settings& arguments) {
  const auto file = arguments.find(parameter.extension_of);
  if (file == arguments.end() || arguments.contains(parameter.name)) return;
  const std::string path = join(file->second.texts());
  const auto format = format_named_by(path);
  if (!format) return;
  if (!parameter.choices.empty() && !is_among(*format, parameter.choices)) {
    throw Failure(fmt::format("cannot write {}: this pipeline has no format {}; name a file of one "
                              "that it has ({}), or give --{}",
                              in_quotes(path), *format, join(parameter.choices), parameter.name),
                  exit_usage);
  }
  arguments[parameter.name] = {{{*format, true}}, false, file->second.place};
}

bool is_choice(const Parameter& parameter, const Scalar& value) {
  const auto equals = [&](const std::string& choice) {
    return parse_word(choice, parameter.type) == value;
  };
  return parameter.choices.empty() ||
         std::any_of(parameter.choices.begin(), parameter.choices.end(), equals);
}

}  // namespace

Variables::Variables(const Pipeline& pipeline, const Arguments& arguments, Problems& problems) {
  std::map<std::string, Names> given = arguments.parameters;
  auto word = arguments.words.begin();
  for (const Parameter* parameter : positional_parameters(pipeline)) {
    if (given.contains(parameter->name) || word == arguments.words.end()) continue;
    const auto end = parameter->greedy ? arguments.words.end() : word + 1;
    given[parameter->name].assign(word, end);
    word = end;
  }
  remaining_.assign(word, arguments.words.end());

  Settings settings;
  for (const auto& [name, words] : given) {
    const Parameter* parameter = pipeline.parameter(name);
    if (parameter == nullptr) settings[name] = {};
    if (parameter != nullptr && !words.empty()) settings[name] = argument_from(*parameter, words);
  }
  for (const Parameter& parameter : pipeline.parameters) follow_extension(parameter, settings);
  bind_all(pipeline, settings, problems);
  for (const Parameter& parameter : pipeline.parameters) {
    if (is_lacking(parameter)) report_unset(parameter, problems);
  }
}

Variables::Variables(const Pipeline& included, const Settings& arguments, const Variables& outer,
                     Problems& problems) {
  for (const char* name : {"file", "dir", "stem"}) {
    const auto set = outer.variables_.find(name);
    if (included.for_each != ForEach::run && set != outer.variables_.end()) variables_.insert(*set);
  }
  bind_all(included, arguments, problems);
  for (const Parameter& parameter : included.parameters) {
    // The lack of a flag that a part gave has been reported as that.
    if (!is_lacking(parameter) || (included.is_part() && outer.variables_.contains(parameter.name)))
      continue;
    problems.add(
        parameter.place,
        fmt::format("the parameter {} is required; set it in the stage that includes this file",
                    in_quotes(parameter.name)));
  }
}

void Variables::inherit(const std::string& name, const Variables& outer) {
  if (const Variable& own = outer.variables_.at(name); own.value) variables_[name] = own;
}

bool Variables::is_lacking(const Parameter& parameter) const {
  return parameter.required && !parameter.default_value && !argument(parameter.name);
}

void Variables::bind_all(const Pipeline& pipeline, const Settings& arguments, Problems& problems) {
  Names declared;
  for (const Parameter& parameter : pipeline.parameters) {
    const auto given = arguments.find(parameter.name);
    variables_[parameter.name] =
        bind(parameter, given != arguments.end() ? std::optional(given->second) : std::nullopt,
             problems);
    declared.push_back(parameter.name);
  }
  for (const auto& [name, argument] : arguments) {
    if (is_among(name, declared)) continue;
    problems.add(argument.place, fmt::format("unknown parameter {}; {}", in_quotes(name),
                                             suggest(name, declared, "parameters")));
  }
}

Variables::Variable Variables::bind(const Parameter& parameter,
                                    const std::optional<Setting>& argument, Problems& problems) {
  Variable variable{{}, {}, argument, parameter.type == ScalarType::boolean};
  if (parameter.map.empty() && parameter.type == ScalarType::text)
    variable.choices = parameter.choices;
  if (!argument && !parameter.default_value) return variable;
  const Place place = argument ? argument->place : parameter.place;
  if (argument && !parameter.is_list && argument->items.size() != 1) {
    problems.add(place, fmt::format("{} is {}, but must be {}", parameter.name, argument->shown(),
                                    phrase_for(parameter.type)));
    return variable;
  }
  Setting value{{}, parameter.is_list, place};
  for (const Item& given :
       argument ? items_of(parameter, *argument) : parameter.default_value->items) {
    const std::string word = text_of(given.value);
    const auto parsed = parse_word(word, parameter.type);
    variable.words.push_back(parsed ? text_of(*parsed) : word);
    const auto mapped =
        parameter.map.find(parameter.map.contains(word) ? word : variable.words.back());
    if (!parsed && mapped == parameter.map.end()) {
      problems.add(place, fmt::format("{} is not {}", in_quotes(word), phrase_for(parameter.type)));
      return variable;
    }
    if (parsed && !is_choice(parameter, *parsed)) {
      problems.add(place,
                   fmt::format("{} is not one of: {}", in_quotes(word), join(parameter.choices)));
      problems.throw_if_any();  // the stages that it would have chosen cannot be checked
    }
    if (mapped == parameter.map.end()) {
      value.items.push_back({*parsed, true, argument ? given.directory : ""});
      continue;
    }
    value.is_list = value.is_list || mapped->second.is_list;
    for (const Item& item : mapped->second.items) value.items.push_back({item.value, true});
  }
  variable.value = std::move(value);
  return variable;
}

void Variables::set_file(const std::string& path) {
  const std::filesystem::path file(path == "-" ? "stdin" : path);
  const auto set = [&](const char* name, const std::string& text) {
    variables_[name] = {Setting{{{text, true}}}, {text}};
  };
  set("file", file);
  set("dir", file.has_parent_path() ? file.parent_path() : ".");
  // A stem of dots would lead out of the folder in which it is used.
  set("stem", is_among(file.stem().string(), {".", ".."}) ? file.filename() : file.stem());
}

const Variables::Variable* Variables::find(std::string_view name, const Place& place,
                                           Problems& problems) const {
  if (const auto found = variables_.find(name); found != variables_.end()) return &found->second;
  const auto names = variables_ | ranges::views::keys | ranges::to<Names>();
  problems.add(place, fmt::format("unknown parameter {}; {}", in_quotes(name),
                                  is_among(name, {"file", "dir", "stem"})
                                      ? "it is set only under for_each"
                                      : suggest(name, names, "parameters")));
  return nullptr;
}

std::optional<Setting> Variables::replace_in(const Item& item, const Place& place,
                                             Problems& problems) const {
  const std::string& text = std::get<std::string>(item.value);
  std::string replaced;
  std::optional<std::string> directory;  // of the parameter with which the text starts
  bool is_set = true;
  for (std::string_view rest = text; !rest.empty();) {
    if (consume(rest, "$${")) {
      replaced += "${";
    } else if (!consume(rest, "${")) {
      replaced += rest.front();
      rest.remove_prefix(1);
    } else if (!contains(rest, "}")) {
      problems.add(
          place, fmt::format("{} lacks a closing }}; write $${{ for a plain ${{", in_quotes(text)));
      return std::nullopt;
    } else {
      const auto [name, after] = cut(rest, '}');
      rest = after;
      const Variable* variable = find(name, place, problems);
      is_set = is_set && variable != nullptr && variable->value;
      if (is_set && name.size() + 3 == text.size()) return variable->value;
      if (is_set && !directory && text.starts_with("${")) {
        directory = variable->value->items.empty() ? "" : variable->value->items.front().directory;
      }
      if (is_set) replaced += join(variable->value->texts(), ",");
    }
  }
  return is_set ? std::optional(Setting{
                      {{replaced, directory.has_value(), directory.value_or(item.directory)}}})
                : std::nullopt;
}

std::optional<Setting> Variables::replace_in(const Setting& setting, Problems& problems) const {
  Setting result{{}, setting.is_list, setting.place};
  bool any_set = setting.items.empty();
  for (const Item& item : setting.items) {
    const bool may_name_one = type_of(item.value) == ScalarType::text && !item.is_given;
    const auto replaced =
        may_name_one ? replace_in(item, setting.place, problems) : Setting{{item}};
    if (!replaced) continue;
    any_set = true;
    result.is_list = result.is_list || replaced->is_list;
    result.items.insert(result.items.end(), replaced->items.begin(), replaced->items.end());
  }
  return any_set ? std::optional(result) : std::nullopt;
}

bool Variables::uses_given(const Setting& setting) const {
  const std::string all = join(setting.texts());
  return std::any_of(variables_.begin(), variables_.end(), [&](const auto& entry) {
    return entry.second.argument && contains(all, "${" + entry.first + '}');
  });
}

bool Variables::satisfy(const Settings& when, Problems& problems) const {
  bool holds = true;
  for (const auto& [name, wanted] : when) {
    const Variable* variable = find(name, wanted.place, problems);
    if (variable == nullptr) continue;
    Names has = variable->words;
    if (variable->value) {
      for (std::string& text : variable->value->texts()) has.push_back(std::move(text));
    }
    if (variable->is_boolean && has.empty()) has = {"false"};
    bool matches = false;
    for (const Item& item : wanted.items) {
      const auto* truth = std::get_if<bool>(&item.value);
      const bool asks_if_set = truth != nullptr && !variable->is_boolean;
      if (truth == nullptr && !variable->choices.empty() &&
          !is_among(text_of(item.value), variable->choices)) {
        problems.warn(wanted.place,
                      fmt::format("{} is never {}; {}", name, in_quotes(text_of(item.value)),
                                  suggest(text_of(item.value), variable->choices, "choices")));
      }
      matches =
          matches || (asks_if_set ? *truth != has.empty() : is_among(text_of(item.value), has));
    }
    holds = holds && matches;
  }
  return holds;
}

}  // namespace perfhost::host
