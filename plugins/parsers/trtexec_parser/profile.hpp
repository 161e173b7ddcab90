// The times of an engine's layers: the JSON of `--exportProfile`, or the table of `--dumpProfile`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::trtexec {

struct LayerTime {
  std::string name;
  double total_ms = 0;  ///< over all iterations
  std::optional<double> median_ms;
  std::int64_t line = 0;
};

struct Profile {
  std::int64_t iterations = 0;
  std::vector<LayerTime> layers;
  bool is_whole = false;
  std::optional<double> stated_total_ms;
};

/// What the log says above its profile.
struct Banner {
  std::string device, version;
  std::string layer_file;  ///< as the command line names it

  /// Gives whether the line is one of trtexec's own.
  bool read(std::string_view line);
};

bool is_profile_json(std::string_view head);

/// trtexec does not escape names, so what is no valid JSON is read line by line.
Profile read_profile_json(std::string_view text);

/// N of `=== Profile (N iterations ) ===`.
std::optional<std::int64_t> iterations_in_title(std::string_view line);

/// Reads the lines under that title.
class Dump {
 public:
  explicit Dump(std::int64_t iterations) : profile_{iterations} {}

  /// Gives false for a line that is no part of the table.
  bool read(std::string_view line, std::int64_t number);
  const Profile& profile() const { return profile_; }

 private:
  Profile profile_;
  std::optional<std::size_t> figures_;  // in a row; known from the headings
  bool is_name_first_ = false;
};

}  // namespace perfhost::trtexec
