#include "pipeline/variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/text.hpp>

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

/// The user's words for a parameter, or else its default's.
std::optional<Names> words_for(const Parameter& parameter, const Names* given) {
  if (given == nullptr) {
    return parameter.default_value ? std::optional(parameter.default_value->texts()) : std::nullopt;
  }
  if (!parameter.is_list) return Names{given->back()};
  Names items;
  for (const std::string& word : *given) {
    for (std::string& item : split_list(word)) items.push_back(std::move(item));
  }
  return items;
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

  Names declared;
  for (const Parameter& parameter : pipeline.parameters) {
    const auto words = given.find(parameter.name);
    const bool is_given = words != given.end() && !words->second.empty();
    variables_[parameter.name] = bind(parameter, is_given ? &words->second : nullptr, problems);
    declared.push_back(parameter.name);
  }
  for (const auto& [name, words] : given) {
    if (variables_.contains(name)) continue;
    problems.add({}, fmt::format("unknown parameter {}; {}", in_quotes(name),
                                 suggest(name, declared, "parameters")));
  }
}

Variables::Variable Variables::bind(const Parameter& parameter, const Names* words,
                                    Problems& problems) {
  Variable variable{{}, {}, words != nullptr, parameter.type == ScalarType::boolean};
  const std::string flag = parameter.flags.empty() ? parameter.name : parameter.flags.front();
  const Place place = words != nullptr ? Place{flag} : parameter.place;
  const auto chosen = words_for(parameter, words);
  if (!chosen) {
    if (parameter.required) {
      problems.add({}, fmt::format("{} is required{}", parameter.position ? parameter.name : flag,
                                   parameter.help.empty() ? "" : ": " + parameter.help));
    }
    return variable;
  }
  Setting value{{}, parameter.is_list, place};
  for (const std::string& word : *chosen) {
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
      value.items.push_back({*parsed, true});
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
  Names names;
  for (const auto& [known, variable] : variables_) names.push_back(known);
  problems.add(place, fmt::format("unknown parameter {}; {}", in_quotes(name),
                                  is_among(name, {"file", "dir", "stem"})
                                      ? "it is set only under for_each"
                                      : suggest(name, names, "parameters")));
  return nullptr;
}

std::optional<Setting> Variables::replace_in(const std::string& text, const Place& place,
                                             Problems& problems) const {
  std::string replaced;
  bool is_set = true;
  for (std::string_view rest = text; !rest.empty();) {
    if (consume(rest, "$${")) {
      replaced += "${";
    } else if (!consume(rest, "${")) {
      replaced += rest.front();
      rest.remove_prefix(1);
    } else if (!contains(rest, "}")) {
      problems.add(place, in_quotes(text) + " lacks a closing }; write $${ for a plain ${");
      return std::nullopt;
    } else {
      const auto [name, after] = cut(rest, '}');
      rest = after;
      const Variable* variable = find(name, place, problems);
      is_set = is_set && variable != nullptr && variable->value;
      if (is_set && name.size() + 3 == text.size()) return variable->value;
      if (is_set) replaced += join(variable->value->texts(), ",");
    }
  }
  return is_set ? std::optional(Setting{{{replaced, text.starts_with("${")}}}) : std::nullopt;
}

std::optional<Setting> Variables::replace_in(const Setting& setting, Problems& problems) const {
  Setting result{{}, setting.is_list, setting.place};
  bool any_set = setting.items.empty();
  for (const Item& item : setting.items) {
    const auto* text = std::get_if<std::string>(&item.value);
    const auto replaced = text != nullptr && !item.is_given
                              ? replace_in(*text, setting.place, problems)
                              : Setting{{item}};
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
    return entry.second.is_given && contains(all, "${" + entry.first + '}');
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
      matches =
          matches || (asks_if_set ? *truth != has.empty() : is_among(text_of(item.value), has));
    }
    holds = holds && matches;
  }
  return holds;
}

}  // namespace perfhost::host
