// A log of calls repeats a few lines many times, so each is parsed once.
#pragma once

#include <string_view>

#include "common/base/interner.hpp"

namespace perfhost::rocm {

template <class Meaning>
class LineCache {
 public:
  Meaning* find(std::string_view line) {
    const Id id = meanings_.find(line);
    return id != no_id ? &meanings_[id] : nullptr;
  }

  /// Starts afresh when it is full, which ends the life of all that it gave.
  Meaning& insert(std::string_view line, Meaning meaning) {
    if (meanings_.size() == max_lines || bytes_ > max_bytes) {
      meanings_.clear();
      bytes_ = 0;
    }
    bytes_ += line.size();
    return meanings_[meanings_.intern(line, [] { return Meaning(); })] = std::move(meaning);
  }

 private:
  static constexpr std::size_t max_lines = 16384;
  static constexpr std::size_t max_bytes = std::size_t{8} << 20U;

  Interner<Meaning> meanings_;
  std::size_t bytes_ = 0;
};

}  // namespace perfhost::rocm
