// The records of one batch, each with its group.
#pragma once

#include <cstdint>
#include <perfhost/batch.hpp>
#include <span>
#include <vector>

#include "common/query/relational/key_index.hpp"

namespace perfhost::aggregate {

using Group = relational::KeyId;

/// Records of one group that share a row of some table.
struct Member {
  Group group;
  std::uint32_t row;
  std::int64_t records;
  std::int64_t calls;  ///< of them all; a null counts as 0
};

/// Adds counts of calls. Throws from 2^62 on, which keeps every weighted sum within its width.
std::int64_t add_calls(std::int64_t calls, std::int64_t more);

class Members {
 public:
  /// Without a `calls` column each record is one call. `total_calls` counts those of all batches.
  Members(const Batch& batch, relational::KeyIds groups, std::size_t calls_column,
          std::int64_t& total_calls);

  const Batch& batch() const { return batch_; }

  /// Whether the records of a kernel have one group and one count of calls.
  bool by_kernel() const { return !kernels_.empty(); }
  /// For reading a column of `table`, in the order of the records. If by_kernel(), the kernels
  /// table has a member per kernel; otherwise there is one per record.
  std::span<const Member> in(Table table) const;

  /// A column of `table`, to be read by the rows of in(Table::calls).
  Cells by_record(const Column& column, Table table) const {
    return {column, table == Table::kernels ? batch_.keys().span().data() : nullptr};
  }

 private:
  const Batch& batch_;
  relational::KeyIds groups_;
  std::size_t calls_column_;
  std::vector<Member> kernels_;
  mutable std::vector<Member> records_;  // these two are made when first needed
  mutable std::vector<Member> records_at_kernels_;
};

}  // namespace perfhost::aggregate
