// The header and the rows of an operator table, in its CSV and its aligned form.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/formats/table/cells.hpp"

namespace perfhost::tflite {

/// Bounds calls per run, and runs, so that their product fits an int64.
inline constexpr double max_calls = 2e9;

struct RowFormat {
  cells::Separator separator;
  bool has_start = false;
  bool has_scope = false;   ///< a last column, which the tflite_to_csv pipeline may write
  bool is_rounded = false;  ///< to three decimals, as in the aligned form; else to six digits
};

struct Row {
  std::int64_t line = 0;
  std::string type;
  std::optional<double> start_ms;
  std::optional<double> first_ms;
  double avg_ms = 0;  ///< of one call
  double share_pct = 0;
  double cdf_pct = 0;
  double memory_kb = 0;
  std::int64_t times_called = 0;  ///< per run, rounded down
  std::string name;
  std::string scope;
};

enum class Heading { none, operators, summary, altered };

/// Which table this line is the header of. `altered` is an operator table with other columns.
Heading heading_of(std::string_view line);

/// `header` is that of an operator table.
RowFormat layout_of(std::string_view header);

/// Nothing if the line is no row at all. Throws Malformed if it is a damaged one.
std::optional<Row> parse_row(std::string_view line, const RowFormat& layout);

/// The same for a row of a Summary table, whose `avg_ms` is that of all the calls of one run.
std::optional<Row> parse_summary_row(std::string_view line, const RowFormat& layout);

}  // namespace perfhost::tflite
