// Finds a pattern's groups in a line. Most lines of a log differ only in their digits, and a
// pattern mostly treats all digits alike, so one search serves every line of the same outline.
#pragma once

#include <re2/re2.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/interner.hpp"

namespace perfhost::regex {

struct Match {
  struct Group {
    std::uint32_t start = 0, size = 0;  ///< one that took no part is empty
  };

  std::vector<Group> groups;  ///< by their numbers; none if the line does not match
  bool lacks_prefix = false;  ///< for the caller to note

  std::string_view text(std::size_t group, std::string_view line) const {
    return {line.data() + groups[group].start, groups[group].size};
  }
};

class Matcher {
 public:
  /// `pattern` must outlive it.
  explicit Matcher(const RE2& pattern);

  /// Valid until the next call.
  Match& match(std::string_view line);

 private:
  Match search(std::string_view line) const;

  const RE2& pattern_;
  std::array<char, 256> outlined_{};  // what each byte is in an outline
  std::string outline_;
  Interner<Match> matches_;
  Match uncached_;
};

}  // namespace perfhost::regex
