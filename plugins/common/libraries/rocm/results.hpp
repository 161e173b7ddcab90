// The output of rocblas-bench and hipblaslt-bench: a banner, then a header and a row per problem.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "common/libraries/rocm/blas.hpp"
#include "common/libraries/rocm/table.hpp"

namespace perfhost::rocm {

/// The header, if the line is one of `library`'s benchmark.
std::optional<TableHeader> result_header(std::string_view line, std::string_view library);

/// Follows the headers of one input, and binds each row to the latest.
class ResultTable {
 public:
  void start(TableHeader header, const BlasRecords& records);
  bool has_header() const { return header_.has_value(); }
  /// Reports a last header that has no row.
  void finish(const BlasRecords& records) const;

  /// Nothing if the line is other output. Throws Malformed for a row that cannot be read.
  std::optional<Arguments> row(std::string_view line);

 private:
  std::optional<TableHeader> header_;
  std::int64_t unanswered_line_ = 0;  // of a header that no row has followed yet
};

/// The commands that a script echoed among its results. They name the types that rows leave out.
class EchoedCommands {
 public:
  void add(const Arguments& command);
  /// Adds to a row the function and types of the latest command with the same sizes.
  void complete(Arguments& row) const;
  /// For an input with no results: says so if it has commands, as a call log given by mistake does.
  void explain_absence(std::string_view program, const BlasRecords& records) const;

 private:
  std::map<std::string, Arguments> by_sizes_;
};

/// The time in a row. Also sets the kernel's logged speed, and warns if that does not follow from
/// its sizes and time, which is how a cut or reformatted number shows. Throws Malformed.
Call measure(BlasKernel& kernel, const Arguments& row, const BlasRecords& records);

}  // namespace perfhost::rocm
