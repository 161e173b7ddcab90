// A stage's options, checked against what its plugin declares.
#pragma once

#include <perfhost/abi.h>

#include <map>
#include <string>
#include <vector>

#include "pipeline/wiring.hpp"

namespace perfhost::host {

/// "int", "list"...
std::string_view option_type_name(const perfhost_option& option);

/// Adds a problem for each key of the stage that is not among `known`.
void check_option_names(const WiredStage& stage, const Names& known, Problems& problems);

/// Puts `items` in the place of `word` in each of the stage's list options, and says if it was
/// there.
bool replace_in_lists(WiredStage& stage, const Plugin& plugin, std::string_view word,
                      const Names& items);

class OptionValues {
 public:
  /// Takes the stage's keys that the plugin declares, and then those of its format file.
  OptionValues(const WiredStage& stage, const Plugin& plugin, Problems& problems);
  OptionValues(const OptionValues&) = delete;
  OptionValues& operator=(const OptionValues&) = delete;

  /// Null if it is not set.
  const perfhost_value* find(const std::string& name) const;
  /// The one text of an option as a path from the working directory; nothing if it has no such.
  std::optional<std::string> path(const std::string& name) const;
  /// Where an option is set, or else the stage.
  const Place& place_of(const std::string& name) const;
  /// False if a required option is missing or wrong, so that the plugin must not be bound.
  bool is_complete() const { return is_complete_; }

  struct Output {
    std::string path;
    Place place;
  };
  /// The paths that the stage will write, defaults included.
  const std::vector<Output>& outputs() const { return outputs_; }
  /// Those of its options of the type PATH.
  const Names& inputs() const { return inputs_; }

 private:
  struct ValueStorage {
    Names texts;
    std::vector<const char*> pointers;
    std::string directory;
    std::string path;  // of the last text
    perfhost_value value{};
  };

  /// Gives what is wrong with the setting, or nothing.
  std::optional<std::string> take(const perfhost_option& option, const Setting& setting);

  Settings settings_;
  Place stage_place_;
  std::map<std::string, ValueStorage> values_;
  std::vector<Output> outputs_;
  Names inputs_;
  bool is_complete_ = true;
};

}  // namespace perfhost::host
