#include "pipeline/options.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>

#include "loader/format.hpp"

namespace perfhost::host {
namespace {

ScalarType scalar_type_of(const perfhost_option& option) {
  switch (option.type) {
    case PERFHOST_OPTION_BOOL: return ScalarType::boolean;
    case PERFHOST_OPTION_INT: return ScalarType::integer;
    case PERFHOST_OPTION_FLOAT: return ScalarType::real;
    default: return ScalarType::text;
  }
}

/// One word of the command line is cut at its commas where a list is needed.
std::vector<Item> items_for(const perfhost_option& option, const Setting& setting) {
  const bool is_typed_word = !setting.is_list && setting.place.line == 0;
  if (option.type != PERFHOST_OPTION_LIST || !is_typed_word) return setting.items;
  std::vector<Item> items;
  for (const std::string& part : split_list(setting.texts().front())) items.push_back({part, true});
  return items;
}

}  // namespace

std::string_view option_type_name(const perfhost_option& option) {
  switch (option.type) {
    case PERFHOST_OPTION_BOOL: return "bool";
    case PERFHOST_OPTION_INT: return "int";
    case PERFHOST_OPTION_FLOAT: return "float";
    case PERFHOST_OPTION_TEXT: return "text";
    case PERFHOST_OPTION_LIST: return "list";
    default: return "path";
  }
}

void check_option_names(const WiredStage& stage, const Names& known, Problems& problems) {
  Names host_keys{"id", "from", "when"};
  if (stage.is_parser()) host_keys.insert(host_keys.end(), {"inputs", "start_after"});
  for (const auto& [key, setting] : stage.options) {
    if (is_among(key, known)) continue;
    const auto host_key = nearest(key, known) ? std::nullopt : nearest(key, host_keys);
    problems.add(
        setting.place,
        fmt::format("{} has no option {}; {}", stage.title(), in_quotes(key),
                    suggest(key, host_key && host_key != key ? host_keys : known, "options")));
  }
}

bool replace_in_lists(WiredStage& stage, const Plugin& plugin, std::string_view word,
                      const Names& items) {
  const auto is_word = [&](const Item& item) { return text_of(item.value) == word; };
  bool is_found = false;
  for (auto& [key, setting] : stage.options) {
    const perfhost_option* option = plugin.option(key);
    if (option == nullptr || option->type != PERFHOST_OPTION_LIST) continue;
    const std::vector<Item> given = items_for(*option, setting);
    if (std::ranges::none_of(given, is_word)) continue;
    is_found = true;
    setting = {{}, true, setting.place};
    for (const Item& item : given) {
      if (!is_word(item)) {
        setting.items.push_back(item);
        continue;
      }
      for (const std::string& name : items) setting.items.push_back({name});
    }
  }
  return is_found;
}

OptionValues::OptionValues(const WiredStage& stage, const Plugin& plugin, Problems& problems)
    : settings_(stage.options), stage_place_(stage.place) {
  if (plugin.format) settings_.insert(plugin.format->options.begin(), plugin.format->options.end());
  for (const perfhost_option* option : plugin.options) {
    const auto setting = settings_.find(option->name);
    if (setting != settings_.end()) {
      if (option->type >= PERFHOST_OPTION_PATH && join(setting->second.texts()).starts_with("~/")) {
        problems.warn(setting->second.place,
                      fmt::format("{} is in a folder named ~, since only a shell takes that for "
                                  "your home; write the whole path",
                                  setting->second.shown()));
      }
      if (const auto fault = take(*option, setting->second)) {
        problems.add(setting->second.place,
                     fmt::format("{}: option '{}' is {}, but {}", stage.title(), option->name,
                                 setting->second.shown(), *fault));
      }
    } else if (option->required != 0) {
      problems.add(stage.place, fmt::format("{} needs the option '{}': {}", stage.title(),
                                            option->name, option->help));
    } else if (option->type == PERFHOST_OPTION_OUTPUT && option->default_text != nullptr) {
      outputs_.push_back({option->default_text, stage.place});
    }
    if (option->required != 0 && find(option->name) == nullptr) is_complete_ = false;
  }
}

std::optional<std::string> OptionValues::take(const perfhost_option& option,
                                              const Setting& setting) {
  const ScalarType type = scalar_type_of(option);
  const bool is_list = option.type == PERFHOST_OPTION_LIST;
  std::string expected = fmt::format("must be {}{}", is_list ? "a list of " : "", phrase_for(type));
  const std::vector<Item> items = items_for(option, setting);
  if (!is_list && setting.is_list && (items.size() != 1 || !items[0].is_given)) return expected;

  ValueStorage held;
  const Names choices = names_of(option.choices);
  for (const Item& item : items) {
    const auto value = convert(item, type);
    if (!value) return expected;
    std::string text = text_of(*value);
    if (text.find('\0') != std::string::npos) return "must hold no NUL character";
    if (!choices.empty() && !is_among(text, choices))
      return fmt::format("must be one of: {}", join(choices));
    if (const auto* truth = std::get_if<bool>(&*value)) held.value.integer = *truth ? 1 : 0;
    if (const auto* whole = std::get_if<std::int64_t>(&*value)) held.value.integer = *whole;
    if (const auto* number = std::get_if<double>(&*value)) held.value.number = *number;
    held.directory = item.directory;
    held.path = resolve(held.directory, text);
    if (option.type >= PERFHOST_OPTION_PATH) text = held.path;
    if (option.type == PERFHOST_OPTION_PATH && text != "-") inputs_.push_back(text);
    if (option.type == PERFHOST_OPTION_OUTPUT) outputs_.push_back({text, setting.place});
    held.texts.push_back(std::move(text));
  }

  ValueStorage& kept = values_[option.name] = std::move(held);
  for (const std::string& text : kept.texts) kept.pointers.push_back(text.c_str());
  kept.pointers.push_back(nullptr);
  kept.value.struct_size = sizeof kept.value;
  kept.value.texts = kept.pointers.data();
  kept.value.directory = kept.directory.c_str();
  return std::nullopt;
}

std::optional<std::string> OptionValues::path(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end() || found->second.texts.size() != 1) return std::nullopt;
  return found->second.path;
}

const Place& OptionValues::place_of(const std::string& name) const {
  const auto found = settings_.find(name);
  return found != settings_.end() ? found->second.place : stage_place_;
}

const perfhost_value* OptionValues::find(const std::string& name) const {
  const auto found = values_.find(name);
  return found != values_.end() ? &found->second.value : nullptr;
}

}  // namespace perfhost::host
