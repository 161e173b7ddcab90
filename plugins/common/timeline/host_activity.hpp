// What the host's threads were doing at any moment.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "common/timeline/recording.hpp"

namespace perfhost::timeline {

/// Time under each of some names.
class TimeByName {
 public:
  struct Entry {
    std::string_view name;  ///< valid as long as the TimeByName
    std::int64_t ns = 0;
  };

  void add(std::string_view name, std::int64_t ns);
  void add(const TimeByName& other);
  /// With no name if there is none.
  Entry largest() const;
  const std::map<std::string, std::int64_t, std::less<>>& all() const { return ns_; }

  static auto members(auto& self) { return std::tie(self.ns_); }

 private:
  std::map<std::string, std::int64_t, std::less<>> ns_;
};

/// Where a thread spent some time.
struct HostTime {
  TimeByName ranges;            ///< the innermost annotation, or class of module
  TimeByName operators;         ///< the outermost operator
  std::int64_t blocked_ns = 0;  ///< waiting for a device; this is in neither of the above

  void add(const HostTime& other);

  static auto members(auto& self) { return std::tie(self.ranges, self.operators, self.blocked_ns); }
};

class HostActivity {
 public:
  /// The recording must outlive it.
  explicit HostActivity(const Recording& recording);

  /// Adds what one thread did in the window.
  void add_to(HostTime& time, Id track, Interval window) const;

 private:
  struct Stretch : Interval {
    std::string_view name;
  };

  /// Each is in order, and apart.
  struct Thread {
    std::vector<Stretch> ranges, operators;
    Union blocked;
  };

  static std::vector<Stretch> innermost(const std::vector<Stretch>& nested);

  std::map<Id, Thread> threads_;
};

}  // namespace perfhost::timeline
