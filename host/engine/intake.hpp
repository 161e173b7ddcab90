// Turns a parser's batches into its stage's records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "engine/parser_worker.hpp"

namespace perfhost::host {

struct IntakeRules {
  static constexpr std::int64_t all_lines = std::numeric_limits<std::int64_t>::max();

  std::int64_t line_base = 0;      ///< added to the parser's line numbers
  std::int64_t dropped_lines = 0;  ///< records up to this line precede `start_after`
};

/// Gives the batch the stage's columns, true line numbers and its source, and drops the records
/// that must not count. Those are noted in `parsed`, by the parser's line numbers.
Batch take_in(const Batch& batch, const Node& node, const Reading& reading,
              const IntakeRules& rules, Parsed& parsed);

}  // namespace perfhost::host
