// A pipeline as its file states it, before parameters have values.
#pragma once

#include <map>
#include <memory>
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
  std::string extension_of;  ///< a parameter that names a file, whose extension gives the default
  bool required = false;
  bool greedy = false;
  bool takes_value = false;
  bool is_hidden = false;     ///< it has no flag, so only an including stage sets it
  bool is_from_part = false;  ///< an included part declares it, and its stage leaves it unset

  bool is_switch() const { return type == ScalarType::boolean && !is_list && !takes_value; }
};

using Settings = std::map<std::string, Setting>;

struct Pipeline;

struct StageSpec {
  Place place;
  Settings keys;  ///< all but the two below
  Settings when;
  Settings overrides;  ///< each replaces the key of its name, if its parameters are set
  /// Set if `use` is the fixed name of a pipeline; null if that could not be loaded.
  std::optional<std::shared_ptr<const Pipeline>> included;

  /// Whether it reads inputs, as far as its `use` tells without a plugin or a parameter's value.
  bool is_parser() const;
};

enum class ForEach : std::uint8_t { run, file, stem };

struct Pipeline {
  std::string file;
  std::string directory;  ///< where its relative paths start; "" for the working directory
  Names include_folders;  ///< where to look for an include that is not beside it
  Names packs;            ///< of the outermost pipeline: where `FOLDER/*.toml` is looked for
  Names left_out;         ///< likewise: the files of such a pattern that are broken
  std::string description;
  std::string group = "Pipelines";  ///< the heading under which it is listed
  std::vector<Parameter> parameters;
  std::optional<Setting> inputs;
  std::optional<Setting> plugin_path;
  ForEach for_each = ForEach::run;
  std::vector<StageSpec> stages;
  /// What is wrong so far. Planning adds to it, so that all errors are shown at once.
  Problems problems;

  const Parameter* parameter(std::string_view name) const;
  /// Without the flags that are taken, for each of which it adds a problem.
  void add_parameter(Parameter parameter);
  /// Whether the file is in a folder named parts.
  bool is_part() const;
  /// Whether `format = "csv"` chooses a branch. Tables are cut and rounded for people to read, so
  /// that branch is the default wherever the records go on to something else.
  bool offers_csv() const;
};

/// Whether a stage's `use` is that of a parser, by the name alone.
bool names_parser(std::string_view use);

/// The long flags that no parameter may take.
const Names& host_flags();

/// Throws a Failure only if the text is not TOML. `file` names it in messages.
Pipeline parse_pipeline(std::string_view text, const std::string& file);

/// One file, without those that it includes. Throws a Failure.
Pipeline read_pipeline(const std::string& file, const std::optional<Place>& includer = {});

/// The pipeline of that name in a pack or among the shipped ones, or else the file of that path,
/// with those that it includes. Throws a Failure.
Pipeline load_pipeline(const std::string& name, const Installation& installation);

/// A file that is nothing but keys and their values. Throws a Failure.
Settings read_settings(const std::string& file);

/// The items of a TOML array, if the word is one.
std::optional<Setting> parse_array(std::string_view word);

}  // namespace perfhost::host
