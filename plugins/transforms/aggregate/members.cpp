#include "members.hpp"

#include <fmt/format.h>

#include <perfhost/binder.hpp>
#include <utility>

namespace perfhost::aggregate {
namespace {

constexpr std::int64_t too_many_calls = std::int64_t{1} << 62U;

[[noreturn]] void refuse_calls(std::int64_t calls) {
  throw Error(calls < 0 ? fmt::format("a record has {} calls; filter it out", calls)
                        : "the calls add up to over 4e18; filter out the records at fault");
}

}  // namespace

std::int64_t add_calls(std::int64_t calls, std::int64_t more) {
  if (more < 0 || more >= too_many_calls - calls) refuse_calls(more);
  return calls + more;
}

Members::Members(const Batch& batch, relational::KeyIds groups, std::size_t calls_column,
                 std::int64_t& total_calls)
    : batch_(batch), groups_(std::move(groups)), calls_column_(calls_column) {
  if (groups_.table == Table::kernels && batch.table(calls_column) == Table::kernels) {
    std::vector<std::int64_t> records(batch.kernels());
    for (const std::int32_t key : batch.keys().span()) ++records[key];
    const Column& counts = batch.column(calls_column);
    kernels_.reserve(batch.kernels());
    for (const std::uint32_t key : relational::kernels_by_first_use(batch)) {
      std::int64_t each = calls_column == no_column ? 1 : 0;
      if (!counts.is_null(key)) each = counts.integer(key);
      std::int64_t calls = 0;
      if (each < 0 || __builtin_mul_overflow(each, records[key], &calls)) refuse_calls(each);
      kernels_.push_back({groups_.ids[key], key, records[key], calls});
    }
  }
  for (const Member& member : in(by_kernel() ? Table::kernels : Table::calls)) {
    total_calls = add_calls(total_calls, member.calls);
  }
}

std::span<const Member> Members::in(Table table) const {
  if (table == Table::kernels && by_kernel()) return kernels_;
  std::vector<Member>& members = table == Table::kernels ? records_at_kernels_ : records_;
  if (!members.empty()) return members;
  const Cells counts = batch_[calls_column_];
  const std::int64_t if_null = calls_column_ == no_column ? 1 : 0;
  members.reserve(batch_.rows());
  for (std::size_t row = 0; row < batch_.rows(); ++row) {
    members.push_back({groups_.of_record(batch_, row),
                       static_cast<std::uint32_t>(table == Table::kernels ? batch_.key(row) : row),
                       1, counts.is_null(row) ? if_null : counts.integer(row)});
  }
  return members;
}

}  // namespace perfhost::aggregate
