// A log of calls repeats a few lines many times, so each is parsed once.
#pragma once

#include <functional>
#include <perfhost/hash.hpp>
#include <string>
#include <string_view>
#include <unordered_map>

namespace perfhost::rocm {

template <class Meaning>
class LineCache {
 public:
  Meaning* find(std::string_view line) {
    const auto found = meanings_.find(line);
    return found != meanings_.end() ? &found->second : nullptr;
  }

  /// Starts afresh when it is full, which ends the life of all that it gave.
  Meaning& insert(std::string_view line, Meaning meaning) {
    if (meanings_.size() == most_lines || bytes_ > most_bytes) {
      meanings_.clear();
      bytes_ = 0;
    }
    bytes_ += line.size();
    return meanings_.insert_or_assign(std::string(line), std::move(meaning)).first->second;
  }

 private:
  static constexpr std::size_t most_lines = 16384;
  static constexpr std::size_t most_bytes = std::size_t{8} << 20U;

  struct Hash {
    using is_transparent = void;
    std::size_t operator()(std::string_view line) const { return hash(line); }
  };

  std::unordered_map<std::string, Meaning, Hash, std::equal_to<>> meanings_;
  std::size_t bytes_ = 0;
};

}  // namespace perfhost::rocm
