// The table of one program of nccl-tests or rccl-tests.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::nccl {

struct Result {
  double time_us = 0;
  std::optional<double> algbw, busbw;
  std::string wrong;  ///< the count of wrong values, or N/A
};

struct Row {
  std::int64_t size = 0;   ///< in bytes
  std::int64_t count = 0;  ///< elements; of a gather or a scatter, those of one rank
  std::string type;        ///< as records name it; empty if it is unknown
  bool reduces = false;
  bool has_root = false;
  std::array<Result, 2> results;  ///< out of place, and in place
  std::int64_t line = 0;
};

/// `#  size  count  type  redop  root  time  algbw  busbw  #wrong  time ...`
bool is_headings(std::string_view line);

class Benchmark {
 public:
  explicit Benchmark(std::string_view headings);

  /// Gives false for a line that is no row. Throws Malformed.
  bool read(std::string_view line, std::int64_t number);
  const std::vector<Row>& rows() const { return rows_; }

  /// From the sizes or the bandwidths, for a log that does not list its ranks.
  std::optional<std::int64_t> implied_ranks() const;
  /// The same for one that does not name its collective: a value of `op`.
  std::string_view implied_op() const;

 private:
  std::vector<std::string> headings_;
  std::vector<Row> rows_;
};

}  // namespace perfhost::nccl
