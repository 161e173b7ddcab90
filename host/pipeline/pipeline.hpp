// A pipeline as its file states it, before parameters have values.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/setting.hpp"
#include "support/installation.hpp"

namespace perfhost::host {

struct Parameter {
  std::string name;
  Place place;
  ScalarType type = ScalarType::text;  ///< of each item, for a list
  bool is_list = false;
  std::optional<Setting> default_value;
  std::string help;
  Names flags;  ///< its own first
  Names choices;
  std::map<std::string, Setting> map;
  std::optional<std::int64_t> position;
  bool required = false;
  bool greedy = false;
  bool takes_value = false;

  bool is_switch() const { return type == ScalarType::boolean && !is_list && !takes_value; }
};

using Settings = std::map<std::string, Setting>;

struct StageSpec {
  Place place;
  Settings keys;  ///< all but `when`
  Settings when;
};

enum class ForEach : std::uint8_t { run, file, stem };

struct Pipeline {
  std::string file;
  std::string directory;  ///< where its relative paths start; "" for the working directory
  std::string description;
  std::vector<Parameter> parameters;
  std::optional<Setting> inputs;
  std::optional<Setting> plugin_path;
  ForEach for_each = ForEach::run;
  std::vector<StageSpec> stages;
  /// What is wrong so far. Planning adds to it, so that all errors are shown at once.
  Problems problems;

  const Parameter* parameter(std::string_view name) const;
};

/// The long flags that no parameter may take.
const Names& host_flags();

/// Throws a Failure only if the text is not TOML. `file` names it in messages.
Pipeline parse_pipeline(std::string_view text, const std::string& file);

/// The file of that path, or else the shipped pipeline of that name. Throws a Failure.
Pipeline load_pipeline(const std::string& name, const Installation& installation);

/// The items of a TOML array, if the word is one.
std::optional<Setting> parse_array(std::string_view word);

}  // namespace perfhost::host
