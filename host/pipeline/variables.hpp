// The values of a pipeline's parameters, and their replacement in its settings.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "pipeline/pipeline.hpp"

namespace perfhost::host {

/// What the user typed for a run.
struct Arguments {
  std::map<std::string, Names> parameters;  ///< the words given to each parameter's flags
  Names words;                              ///< positional parameters, then inputs
  Names sets;                               ///< STAGE.OPTION=VALUE
};

class Variables {
 public:
  /// Binds the parameters, and adds to `problems` what is wrong with their values.
  Variables(const Pipeline& pipeline, const Arguments& arguments, Problems& problems);

  /// Those of a file that a stage includes, from the values that the stage gives.
  Variables(const Pipeline& included, const Settings& arguments, const Variables& outer,
            Problems& problems);

  /// What a declared parameter was given.
  const std::optional<Setting>& argument(const std::string& name) const {
    return variables_.at(name).argument;
  }
  /// Takes the place of a parameter with that of the includer, if that one is set.
  void inherit(const std::string& name, const Variables& outer);

  /// The words that no positional parameter took.
  const Names& remaining_words() const { return remaining_; }

  /// Sets ${file}, ${dir} and ${stem}.
  void set_file(const std::string& path);

  /// Replaces each ${name}. Nothing if that leaves the setting unset.
  std::optional<Setting> replace_in(const Setting& setting, Problems& problems) const;
  /// Whether the setting names a parameter that the user gave.
  bool uses_given(const Setting& setting) const;

  /// Whether every parameter in a stage's `when` has one of its values.
  bool satisfy(const Settings& when, Problems& problems) const;

 private:
  struct Variable {
    std::optional<Setting> value;  // after `map`
    Names words;                   // before it
    std::optional<Setting> argument;
    bool is_boolean = false;
    Names choices = {};
  };

  bool is_lacking(const Parameter& parameter) const;
  void bind_all(const Pipeline& pipeline, const Settings& arguments, Problems& problems);
  static Variable bind(const Parameter& parameter, const std::optional<Setting>& argument,
                       Problems& problems);
  const Variable* find(std::string_view name, const Place& place, Problems& problems) const;
  std::optional<Setting> replace_in(const Item& item, const Place& place, Problems& problems) const;

  std::map<std::string, Variable, std::less<>> variables_;
  Names remaining_;
};

}  // namespace perfhost::host
