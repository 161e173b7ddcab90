#include "common/libraries/rocm/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <perfhost/number.hpp>

namespace perfhost::rocm {
namespace {

std::string_view last_needed_column(const TableHeader& header) {
  if (header.has("rocblas-us")) return "rocblas-us";
  return header.has("us") ? "us" : std::string_view(header.keys().back());
}

bool starts_as_gemm_row(std::string_view line) {
  line = trim(line);
  return line.size() > 4 && contains("NTC", line.substr(0, 1)) && line[1] == ',' &&
         contains("NTC", line.substr(2, 1)) && line[3] == ',' && is_digit(line[4]);
}

bool is_damaged_header(std::string_view line) {
  if (!contains(line, "-Gflops")) return false;
  const TableHeader header(line);
  return (header.has("rocblas-gflops") || header.has("hipblaslt-gflops")) && !header.has("us") &&
         !header.has("rocblas-us");
}

/// Commands may leave out a transpose that is N, and a batch that is 1.
std::string sizes_key(const Arguments& call) {
  const auto text_or = [&](std::string_view name, std::string_view otherwise) {
    return call.has(name) ? call.text(name) : otherwise;
  };
  return fmt::format("{} {} {} {} {} {}", text_or("transa", "N"), text_or("transb", "N"),
                     call.text("m"), call.text("n"), call.text("k"), text_or("batch_count", "1"));
}

void check_speed(const BlasKernel& kernel, double microseconds, const BlasRecords& records) {
  const double gflops = *kernel.flops / microseconds / 1000;
  // hipblaslt-bench counts up to 9 flops per output for an activation, beside the 2k of the sums.
  const double activation = kernel.library == "hipblaslt"
                                ? 4.5 / std::max(1.0, static_cast<double>(kernel.k.value_or(1)))
                                : 0;
  const double ratio = *kernel.logged_gflops / gflops;
  if (gflops == 0 || (ratio > 0.98 && ratio < 1.02 + activation)) return;
  records.warn_at(records.line(),
                  fmt::format("the row says {} GFLOP/s, but its sizes and {} us give {:.6g}; check "
                              "the type, and whether a number was cut or reformatted",
                              *kernel.logged_gflops, microseconds, gflops),
                  "speed disagrees");
}

/// Under frequency monitoring a row has the mean clock in MHz, of the slowest die or of each.
std::optional<double> measured_clock_ghz(const Arguments& row) {
  constexpr int max_dies = 8;
  std::optional<double> lowest_mhz;
  const auto consider = [&](std::string_view key) {
    const auto mhz = to_double(row.text(key));
    if (mhz >= 10 && mhz < 100'000) lowest_mhz = std::min(*mhz, lowest_mhz.value_or(*mhz));
  };
  for (const std::string_view key : {"lowest_avg_freq", "lowest-avg-freq"}) consider(key);
  const bool lists_dies = row.has("avg_freq_0") || row.has("avg-freq_0");
  for (int die = 0; lists_dies && die < max_dies; ++die) {
    for (const char mark : {'_', '-'}) consider(fmt::format("avg{}freq_{}", mark, die));
  }
  return lowest_mhz ? std::optional(*lowest_mhz / 1000) : std::nullopt;
}

}  // namespace

std::optional<TableHeader> result_header(std::string_view line, std::string_view library) {
  if (!mentions(line, "us")) return std::nullopt;
  TableHeader header(line);
  header.drop_prefix({"function", "a_type", "side", "uplo", "transa"});
  const auto has_column_of = [&](std::string_view owner) {
    return header.has(fmt::format("{}-gflops", owner)) || header.has(fmt::format("{}-gb/s", owner));
  };
  const bool is_timed = header.has("us") || header.has("rocblas-us");
  const bool is_hipblaslt = has_column_of("hipblaslt") || header.has("grouped_gemm");
  const bool is_rocblas = !is_hipblaslt && (has_column_of("rocblas") || header.has("transa") ||
                                            header.has("incx") || header.has("lda"));
  if (!is_timed || !(library == "hipblaslt" ? is_hipblaslt : is_rocblas)) return std::nullopt;
  return header;
}

void ResultTable::start(TableHeader header, const BlasRecords& records) {
  finish(records);
  header_ = std::move(header);
  unanswered_line_ = records.line();
}

void ResultTable::finish(const BlasRecords& records) const {
  if (unanswered_line_ == 0) return;
  records.malformed("header without a row",
                    "no row with the header's separator follows; did the benchmark fail here?",
                    unanswered_line_);
}

std::optional<Arguments> ResultTable::row(std::string_view line) {
  const auto cells = header_ ? header_->cells(line) : std::nullopt;
  if (cells) {
    unanswered_line_ = 0;
    return header_->bind(*cells, last_needed_column(*header_));
  }
  if (is_damaged_header(line)) {
    throw Malformed("header without a time",
                    "it has no `us` column; was it cut, or joined to its row?");
  }
  if (!starts_as_gemm_row(line)) return std::nullopt;
  throw Malformed("row without a header",
                  "the order of the columns differs between versions; keep each header, with its "
                  "`us` column, above its rows");
}

void EchoedCommands::add(const Arguments& command) { by_sizes_[sizes_key(command)] = command; }

void EchoedCommands::complete(Arguments& row) const {
  const auto found = by_sizes_.find(sizes_key(row));
  if (found == by_sizes_.end() || row.has("a_type")) return;
  for (const char* name :
       {"function", "precision", "a_type", "b_type", "c_type", "d_type", "compute_type"}) {
    row.add_default(name, found->second.text(name));
  }
}

void EchoedCommands::explain_absence(std::string_view program, const BlasRecords& records) const {
  if (by_sizes_.empty()) return;
  records.warn_at(0,
                  fmt::format("this input has calls but no results; time them with {}", program));
}

Call measure(BlasKernel& kernel, const Arguments& row, const BlasRecords& records) {
  const auto microseconds = row.number(row.has("rocblas-us") ? "rocblas-us" : "us");
  if (!microseconds) throw Malformed("row without a time");
  kernel.logged_gflops = row.number(kernel.library + "-gflops");
  kernel.clock_ghz = measured_clock_ghz(row);
  const Call call{.time_ms = measured_ms(*microseconds, kernel.logged_gflops),
                  .line = records.line()};
  if (kernel.logged_gflops && kernel.flops) {
    check_speed(kernel, *microseconds, records);
  } else if (kernel.logged_gflops) {
    kernel.flops = std::round(*kernel.logged_gflops * *microseconds * 1000);
  }
  return call;
}

}  // namespace perfhost::rocm
