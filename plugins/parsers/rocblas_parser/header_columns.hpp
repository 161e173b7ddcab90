// The columns of the results' own headers, for pipelines that write results back out as they came.
#pragma once

#include <cstddef>
#include <map>
#include <perfhost/binder.hpp>
#include <string>

#include "common/libraries/rocm/blas.hpp"
#include "common/libraries/rocm/table.hpp"

namespace perfhost::rocm::rocblas {

class HeaderColumns {
 public:
  /// Adds `arg:NAME` or `result:NAME` for each name in the inputs' headers, in order of appearance.
  explicit HeaderColumns(Binder& binder);

  /// Warns if the header came too late to be seen at bind, and has a new name.
  void check(const TableHeader& header, const BlasRecords& records) const;
  /// Sets the columns for the next record.
  void fill(const Arguments& row, BlasRecords& records) const;

 private:
  void add(const TableHeader& header, Binder& binder);

  std::map<std::string, std::size_t> columns_;
};

}  // namespace perfhost::rocm::rocblas
