#include <fmt/core.h>
#include <fmt/format.h>

#include <cmath>
#include <perfhost/parser.hpp>

#include "common/libraries/rocm/table.hpp"
#include "contraction.hpp"

namespace perfhost::rocm::tensile {
namespace {

bool is_client_header(const TableHeader& header) {
  return header.has("problem-sizes") && header.has("solution") && header.has("time-us");
}

bool is_results_header(const TableHeader& header) {
  return header.has("sizei") && header.has("sizej") && header.has("totalflops");
}

std::optional<TableHeader> header_in(std::string_view line) {
  if (!mentions(line, "problem-sizes") && !mentions(line, "totalflops")) return std::nullopt;
  TableHeader header(line);
  header.drop_prefix({"run", "gflops", "gflopspercu"});
  if (!is_client_header(header) && !is_results_header(header)) return std::nullopt;
  return header;
}

/// Nothing for the -1, 0 and -nan that stand for no measurement.
std::optional<double> positive(std::optional<double> value) {
  return value > 0 && std::isfinite(*value) ? value : std::nullopt;
}

struct Result {
  BlasKernel kernel;
  Call call;
};

Result client_result(const Arguments& row, const TypeOption& type) {
  std::string_view listed = row.text("problem-sizes");
  consume(listed, "(");
  std::vector<std::string_view> sizes = split(cut(listed, ')').before, ',');
  for (std::string_view& size : sizes) size = trim(size);
  if (sizes.size() < 3) {
    throw Malformed("bad sizes",
                    fmt::format("{} is not (M,N,batch,K)", in_quotes(row.text("problem-sizes"))));
  }
  Arguments call;
  call.add("activation_type", to_lower(row.text("activation-type")));
  Result result{
      describe_contraction(sizes, row.text("solution"), row.text("operation"), call, type)};
  result.kernel.logged_gflops = row.number("gflops");
  result.kernel.compute_units = row.size("num-cus");
  result.kernel.solution_index = to_int(cut(row.text("solution-progress"), '/').before);
  result.call.time_ms = measured_ms(row.number("time-us").value_or(0), result.kernel.logged_gflops);
  return result;
}

/// A row of a results file has a column for each kernel, and may name the fastest as well.
Result file_result(const TableHeader& header, const std::vector<std::string>& cells,
                   const TypeOption& type) {
  const Arguments row = header.bind(cells, header.keys().back());
  std::vector<std::string_view> sizes;
  std::string_view name = row.text("winnername");
  auto gflops = positive(row.number("winnergflops"));
  auto microseconds = positive(row.number("winnertimeus"));
  const bool has_winner = gflops && !name.empty();
  if (!has_winner) gflops = microseconds = std::nullopt;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string& key = header.keys()[i];
    if (key.size() == 5 && key.starts_with("size")) sizes.emplace_back(cells[i]);
    if (has_winner || !contains(key, "_") || positive(to_double(cells[i])) <= gflops) continue;
    gflops = to_double(cells[i]);
    name = header.names()[i];
  }
  if (!gflops) throw Malformed("no valid kernel", "every kernel failed on this problem");
  const bool is_per_unit = header.has("gflopspercu");
  if (is_per_unit && !microseconds) {
    throw Malformed("row without a time",
                    "speeds per compute unit give no time without a WinnerTimeUS column; set "
                    "Tensile's CSVExportWinner, or read the client's log");
  }

  Arguments call;
  for (const char* leading : {"lda", "ldb", "ldc", "ldd"}) call.add(leading, row.text(leading));
  Result result{describe_contraction(sizes, name, "", call, type)};
  const auto flops = row.number("totalflops");
  if (!result.kernel.flops) result.kernel.flops = flops;
  if (!is_per_unit) result.kernel.logged_gflops = gflops;
  if (has_winner) result.kernel.solution_index = to_int(row.text("winneridx"));
  result.call.time_ms =
      measured_ms(microseconds.value_or(flops.value_or(0) / *gflops / 1000), gflops);
  return result;
}

class TensileParser {
 public:
  static constexpr About about{
      "tensile_parser", "Reads the Tensile client's log and result files",
      "Each problem of each run gives one record: its fastest kernel among those that passed "
      "validation or were not checked. Types, transposes and the architecture come from the "
      "kernel's name, which is in `name`. Beta is not logged, so `bytes` leaves out reading C."};

  using Kernel = BlasKernel;
  using Options = TypeOption;

  struct Setup : TypeOption {
    explicit Setup(const Options& options) : TypeOption(options) { check(); }
  };

  static int score(std::string_view head) {
    if (!mentions(head, "problem-sizes") && !mentions(head, "totalflops")) return 0;
    return any_line(head, [](std::string_view line) { return header_in(line).has_value(); }) ? 89
                                                                                             : 0;
  }

  explicit TensileParser(const Setup& setup) : type_(setup) {}

  void line(std::string_view text, BlasRecords& records) {
    if (auto header = header_in(text)) {
      finish(records);
      header_ = std::move(header);
      records.skip("header");
      return;
    }
    const auto cells = header_ ? header_->cells(text) : std::nullopt;
    if (!cells || !(to_double(cells->front()) || contains(text, "Contraction_"))) {
      if (contains(text, "Contraction_") && contains(text, "/") && contains(text, "(")) {
        throw Malformed("row without a header",
                        "keep the line with `problem-sizes` above its rows, "
                        "and each row on a line of its own");
      }
      records.foreign(text);
    } else if (is_results_header(*header_)) {
      const Result result = file_result(*header_, *cells, type_);
      records.add(result.kernel, result.call);
    } else if (contains(text, "Solution Skipped")) {
      records.skip("skipped kernel");
    } else {
      read_candidate(header_->bind(*cells, "validation"), records);
    }
  }

  /// Gives the problem that is held back.
  void finish(BlasRecords& records) {
    if (best_) {
      records.add(best_->kernel, best_->call);
    } else if (!problem_.empty()) {
      records.warn_at(problem_line_, "no kernel was valid for this problem, so it has no record",
                      "no valid kernel");
    }
    best_.reset();
    problem_.clear();
  }

 private:
  void read_candidate(const Arguments& row, BlasRecords& records) {
    std::string problem = std::to_string(row.size("run").value_or(0)) + ' ';
    for (const char* name : {"problem-progress", "operation", "problem-sizes", "bias-type",
                             "factor-dim", "activation-type"}) {
      problem.append(row.text(name)) += ' ';
    }
    if (problem != problem_) {
      finish(records);
      problem_ = std::move(problem);
      problem_line_ = records.line();
    }
    const std::string_view verdict = row.text("validation");
    if (verdict != "PASSED" && verdict != "NO_CHECK") {
      records.skip("invalid kernel");
      return;
    }
    Result result = client_result(row, type_);
    result.call.line = records.line();
    if (best_) records.skip("slower kernel");
    if (!best_ || result.call.time_ms < best_->call.time_ms) best_ = std::move(result);
  }

  const TypeOption& type_;
  std::optional<TableHeader> header_;
  std::string problem_;
  std::int64_t problem_line_ = 0;
  std::optional<Result> best_;
};

}  // namespace
}  // namespace perfhost::rocm::tensile

PERFHOST_PARSER(perfhost::rocm::tensile::TensileParser)
