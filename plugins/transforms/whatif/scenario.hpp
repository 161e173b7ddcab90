// A change to a program, in the user's words and as what it does to a recording.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/timeline/replay.hpp"

namespace perfhost::whatif {

struct Scenario {
  std::map<std::string, double> faster = {};  ///< by category, or `all`
  bool without_communication = false;
  bool without_loader = false;
  bool without_host = false;
  std::optional<std::string> as_dtype = {};  ///< each kernel takes its `time_factor`

  /// From the options of these names. Throws an OptionError.
  static Scenario parse(const std::vector<std::string>& faster,
                        const std::vector<std::string>& without,
                        const std::optional<std::string>& as_dtype);

  bool changes_nothing() const { return name() == unchanged; }
  /// "matmul 2x faster, without host"
  std::string name() const;
  /// It refers to the recording.
  timeline::Change change_for(const timeline::Recording& recording) const;
  /// Each part of it that this recording has nothing for, as a clause.
  std::vector<std::string> idle_parts(const timeline::Recording& recording) const;
  /// Throws Unreplayable if the replay cannot tell what it does to this recording.
  void check(const timeline::Recording& recording) const;

  static constexpr std::string_view unchanged = "unchanged";
};

/// Those that apply to the recording.
std::vector<Scenario> usual_scenarios(const timeline::Recording& recording);

}  // namespace perfhost::whatif
