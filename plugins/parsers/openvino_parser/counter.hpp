// The lines of a table of performance counters, on the console and in a report file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/table/cells.hpp"

namespace perfhost::openvino {

/// One layer in one infer request.
struct Counter {
  std::int64_t line = 0;
  std::string name;
  bool executed = false;
  std::string layer_type;
  std::string exec_type;
  double real_ms = 0;
  std::optional<double> cpu_ms;
  bool is_coarse = false;  ///< rounded to whole milliseconds
};

/// What the header of a report file says.
struct CounterHeader {
  cells::Separator separator;
  std::size_t more_columns = 0;         ///< after the times, such as the share in sorted reports
  std::vector<std::size_t> order = {};  ///< where the six columns are, if they have been moved
};

/// A row as it was before a spreadsheet moved its columns.
std::string in_usual_order(std::string line, const CounterHeader& layout);

/// Nothing if the line is no header of counters. Throws Malformed if it is an altered one.
std::optional<CounterHeader> parse_header(std::string_view line);

// These give nothing for a line that is no row, and throw Malformed for a damaged one.
std::optional<Counter> parse_report_row(std::string_view line, const CounterHeader& layout);
std::optional<Counter> parse_console_row(std::string_view line);

/// The line that closes a table.
struct Total {
  std::optional<double> real_ms;  ///< absent where the unit cannot be trusted
};

std::optional<Total> parse_total(std::string_view line, const std::optional<CounterHeader>& layout);

}  // namespace perfhost::openvino
