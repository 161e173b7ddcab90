// hipblaslt-bench times each candidate kernel of a problem, and then repeats the best as `Winner:`.
// Only that one is a result. Without the repeat, as in a log that was cut, the fastest is.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/libraries/rocm/blas.hpp"

namespace perfhost::rocm::hipblaslt {

class Candidates {
 public:
  /// Takes the candidate's number from the `[3]:` before a header.
  void read_header(std::string_view line);
  void announce_winner() { winner_follows_ = true; }
  void add(BlasKernel kernel, const Call& call, BlasRecords& records);
  /// Says whether the line is one of those that name the kernel of the row above.
  bool read_solution(std::string_view line);
  /// Gives the result that is held back.
  void flush(BlasRecords& records);

 private:
  struct Result {
    BlasKernel kernel;
    Call call;
  };

  std::optional<Result> best_;
  std::int64_t number_ = 0;       // of the latest header
  std::int64_t last_number_ = 0;  // of the latest row
  bool winner_follows_ = false;
  bool winner_has_header_ = false;
  bool is_decided_ = false;
  bool last_row_is_best_ = false;
};

}  // namespace perfhost::rocm::hipblaslt
