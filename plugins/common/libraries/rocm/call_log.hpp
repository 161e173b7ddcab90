// Counts the calls of a BLAS library's log, in which one call may appear in several layers.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/libraries/rocm/blas.hpp"
#include "common/libraries/rocm/line_cache.hpp"

namespace perfhost::rocm {

enum class Layer : std::uint8_t { trace, bench, profile };

struct LoggedCall {
  Layer layer = Layer::bench;
  Arguments arguments;
  std::int64_t count = 1;
};

/// The `program` commands in a line, with the count that `uniq -c` gave it. A script may have a
/// variable for the program; such a line is taken if it has `telling_flag`.
std::vector<LoggedCall> commands_in(std::string_view line, std::string_view program,
                                    std::string_view telling_flag);

/// The profile entries in a line that have `key`.
std::vector<LoggedCall> profile_entries_in(std::string_view line, std::string_view key);

/// Throws Malformed if it is beyond belief.
std::int64_t total_count(std::int64_t times, std::int64_t each);

/// Gives a command the values that the benchmarks use where it has none; for a size, with a
/// warning.
void add_defaults(Arguments& command, const BlasRecords& records);

/// A problem's count is the highest that any one layer has for it. So a line gives a record only
/// for the calls by which it puts its layer ahead, and nothing is held back.
class CallLog {
 public:
  struct Entry {
    Layer layer;
    BlasKernel kernel;
  };

  /// Counts the line again if it is remembered from add(), and says whether it was.
  bool repeat(std::string_view line, BlasRecords& records);
  /// Counts the entries, and remembers them if a line is given.
  void add(std::optional<std::string_view> line, std::vector<Entry> entries, BlasRecords& records);

 private:
  using LayerCounts = std::array<std::uint64_t, 3>;  // by layer

  struct CachedLine {
    Entry entry;
    LayerCounts* tally;
    KernelSlot slot;
  };

  static void count(std::vector<CachedLine>& line, BlasRecords& records);

  LineCache<std::vector<CachedLine>> lines_;
  std::map<std::string, LayerCounts> tallies_;
};

}  // namespace perfhost::rocm
