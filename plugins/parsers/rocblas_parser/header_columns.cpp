#include "header_columns.hpp"

#include <fmt/format.h>

#include <perfhost/lines.hpp>

#include "common/libraries/rocm/results.hpp"

namespace perfhost::rocm::rocblas {
namespace {

bool is_measured(std::string_view key) {
  return key == "us" || key.starts_with("rocblas-") || key.starts_with("cpu-") ||
         key.starts_with("norm") || contains(key, "-freq") || key.ends_with("mclk");
}

}  // namespace

HeaderColumns::HeaderColumns(Binder& binder) {
  constexpr std::size_t head_size = std::size_t{16} << 20U;
  for (std::size_t input = 0; input < binder.input_count(); ++input) {
    any_line(binder.peek(input, head_size), [&](std::string_view line) {
      if (const auto header = result_header(line, "rocblas")) add(*header, binder);
      return false;
    });
  }
  // A pipeline still binds to an input with no results, so that the host can say what it lacks.
  if (columns_.empty()) add(TableHeader("us"), binder);
}

void HeaderColumns::add(const TableHeader& header, Binder& binder) {
  for (std::size_t i = 0; i < header.keys().size(); ++i) {
    const std::string& key = header.keys()[i];
    if (key.empty() || columns_.contains(key)) continue;
    const std::string name = (is_measured(key) ? "result:" : "arg:") + to_utf8(header.names()[i]);
    columns_[key] = binder.add({name, Type::text, Fold::same, "the cell, as it was printed"});
  }
}

void HeaderColumns::check(const TableHeader& header, const BlasRecords& records) const {
  for (const std::string& key : header.keys()) {
    if (key.empty() || columns_.contains(key)) continue;
    records.warn_at(records.line(),
                    fmt::format("{} is in no header of the first 16 MiB, and gets no column; split "
                                "the input where the header changes",
                                in_quotes(key)),
                    "late column");
  }
}

void HeaderColumns::fill(const Arguments& row, BlasRecords& records) const {
  for (const auto& [key, column] : columns_) {
    if (row.has(key)) records.set(column, Value(row.text(key)));
  }
}

}  // namespace perfhost::rocm::rocblas
