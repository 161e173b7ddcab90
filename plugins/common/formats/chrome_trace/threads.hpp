// The threads of a trace, and the names that its metadata events give them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/interner.hpp"

namespace perfhost::trace {

class Threads {
 public:
  Id id_of(std::string_view process, std::string_view thread);
  /// A thread that has only a name is not counted.
  void set_name(std::string_view process, std::string_view thread, std::string_view name);

  std::size_t size() const { return threads_.size(); }
  /// Its `tid`, if that is a number.
  std::optional<std::int64_t> number(Id id) const { return threads_[id].number; }
  /// For each thread its `track`, such as `thread 7 (worker)`. No two are equal.
  std::vector<std::string> tracks() const;

 private:
  struct Thread {
    std::string process;
    std::string thread;
    std::optional<std::int64_t> number;
  };

  Interner<Thread> threads_;
  Interner<std::string> names_;
};

}  // namespace perfhost::trace
