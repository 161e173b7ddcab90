// Follows the structure of benchmark_model's output, line by line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "block.hpp"

namespace perfhost::tflite {

/// What one benchmark printed. An input may hold several, one after the other.
struct Benchmark {
  std::string model;
  std::optional<std::int64_t> threads;
  std::optional<double> latency_ms;
  bool resizes_inputs = false;
  std::string tables_file;  ///< where the tables were sent instead
  std::int64_t dropped_events_line = 0;
  std::vector<Block> initialisation;  ///< a block for each subgraph
  std::vector<Block> runs;            ///< likewise
  std::vector<Block> delegate_internal;

  bool has_tables() const { return !initialisation.empty() || has_runs(); }
  bool has_runs() const { return !runs.empty() || !delegate_internal.empty(); }
};

class Reader {
 public:
  enum class Line { row, header, repeated, foreign };

  /// Says what the line was. Throws Malformed.
  Line read(std::string_view line, std::int64_t number);

  const std::vector<Benchmark>& reports() const { return reports_; }

 private:
  enum class Table {
    none,
    run_order,
    untitled,  ///< follows a Run Order table; its first row tells whether it repeats that one
    repeated,  ///< Top by..., or a summary
    top,       ///< Top by Computation Time, with no Run Order above it
    summary,   ///< likewise
  };

  Line read_header(std::string_view text, std::int64_t number);
  std::optional<Line> read_row(std::string_view text, std::int64_t number);
  bool read_title(std::string_view text);
  bool read_totals(std::string_view text);
  bool read_console(std::string_view text, std::int64_t number);

  bool lacks_run_order() const;
  void begin_block(std::int64_t number);
  void end_block();
  void begin_report();
  Benchmark& report() { return reports_.back(); }

  std::vector<Benchmark> reports_ = std::vector<Benchmark>(1);
  Block* block_ = nullptr;  // the last of its list, until its Timings line
  Table table_ = Table::none;
  RowFormat layout_;
  bool in_initialisation_ = false;
  // What the lines above the next header have said of it.
  Table announced_ = Table::none;
  std::string label_;
};

}  // namespace perfhost::tflite
