// Finds the delimiter and the header row of a table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "numbers.hpp"

namespace perfhost::csv {

inline constexpr std::string_view usual_delimiters = ",;\t|";

struct HeaderRow {
  char delimiter = ',';
  std::int64_t line = 0;
  std::int64_t last_line = 0;                  ///< that of a row of units, if one follows
  std::vector<std::optional<TimeUnit>> units;  ///< from each heading, or from that row
  std::vector<std::string> headings;           ///< without empty ones at the end
  std::size_t known = 0;                       ///< headings that name a record column or a time
  std::size_t filled = 0;                      ///< headings that are not empty
  bool all_quoted = false;                     ///< then quotes do not tell text from numbers
  bool heads_numbers = false;  ///< every row below is as wide, and some hold a number
};

/// The row near the top that best heads the rows below it. `head` may end within a row.
std::optional<HeaderRow> find_header(std::string_view head, std::string_view delimiters);

}  // namespace perfhost::csv
