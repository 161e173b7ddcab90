#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <perfhost/model/operations.hpp>
#include <perfhost/parser.hpp>
#include <range/v3/numeric/accumulate.hpp>
#include <set>
#include <utility>

#include "common/model/operators.hpp"
#include "counter.hpp"
#include "exec_type.hpp"

namespace perfhost::openvino {

struct LayerCall : Call {
  std::optional<double> cpu_time_ms;

  void declare(auto& column) {
    Call::declare(column);
    column("cpu_time_ms", cpu_time_ms, "time on the host; on a GPU it is no part of time_ms",
           Fold::mean);
  }
};

/// The console cuts a long type to 17 characters and three dots.
std::string op_of(std::string_view type) {
  std::string whole = model::op_of(model::Framework::openvino, type);
  if (!type.ends_with("...")) return whole;
  const std::string start = model::spelling_of(type);
  std::set<std::string_view> fitting;
  for (const model::Operation& operation : model::operations) {
    for (const std::string_view spelling : words(operation.spellings)) {
      if (spelling.starts_with(start)) fitting.insert(operation.name);
    }
  }
  return fitting.size() == 1 ? std::string(*fitting.begin()) : whole;
}

/// The counters of one infer request.
struct Table {
  std::int64_t line = 0;
  std::optional<std::int64_t> request;  ///< its number, if a heading gives it
  std::vector<Counter> ran;
  std::size_t layers = 0;  ///< a hash of names and implementations, in any order
  bool needs_total = false;
  std::optional<Total> total;
};

/// The requests of one benchmark.
struct Benchmark {
  std::vector<Table> tables;
  std::string device_name;
};

class OpenvinoParser {
 public:
  using Call = LayerCall;
  using Output = Records<Kernel, LayerCall>;

  static constexpr About about{
      "openvino_parser", "Reads OpenVINO's performance counters",
      R"(Reads what `benchmark_app -pc` prints, in microseconds or milliseconds, and the CSV files of `-report_type average_counters`, `detailed_counters` and `sort_detailed_counters`.

Each layer that ran in an infer request is one record. `iterations` is the number of requests, so time per run is their average. Appended reports of other layers are scopes. `isa`, `dtype` and `engine` come from `execType`. Every table is checked against its own total.

The counters hold no shapes, so there are no flops. The console cuts long names, which are then not unique. The JSON reports are not read.)"};

  static int score(std::string_view head) {
    const auto has_counters = [](std::string_view line) {
      return (contains(line, "layerType:") && contains(line, "realTime")) ||
             (contains(line, "layerType") && contains(line, "execStatus"));
    };
    if (contains(head, "layerType") && any_line(head, has_counters)) return 90;
    return is_benchmark_log(head) ? 55 : 0;  // enough to say why there are no records
  }

  void line(std::string_view raw, Output& records) {
    std::string text = cells::with_plain_spaces(raw);
    if (layout_ && !parse_header(text)) text = in_usual_order(std::move(text), *layout_);
    if (auto counter = read_counter(text)) {
      counter->line = records.line();
      add(std::move(*counter), records);
    } else if (read_framing(text, records)) {
      records.skip("header");
    } else {
      saw_benchmark_ |= is_benchmark_log(text);
      records.foreign(text);
    }
  }

  void finish(Output& records) {
    end_table(records);
    for (std::size_t i = 0; i < reports_.size(); ++i) {
      emit(reports_[i], reports_.size() > 1 ? fmt::format("report {}", i + 1) : "", records);
    }
    if (!reports_.empty()) return;
    if (saw_idle_layer_) {
      records.warn_at(0, "no layer was executed; profiling was off, or no inference ran");
    } else if (layout_) {
      records.warn_at(0, "the table of counters has no readable row");
    } else if (saw_benchmark_) {
      records.warn_at(
          0,
          "benchmark_app gave no performance counters here; run it with -pc, or with "
          "-report_type average_counters and read benchmark_average_counters_report.csv");
    }
  }

 private:
  static bool is_benchmark_log(std::string_view text) {
    return contains(text, "[Step 11/11] Dumping statistics report") ||
           text.starts_with("Command line parameters");
  }

  std::optional<Counter> read_counter(std::string_view text) const {
    if (auto counter = parse_console_row(text)) return counter;
    if (layout_ && !parse_total(text, layout_)) return parse_report_row(text, *layout_);
    if (!layout_ && contains(text, ";EXECUTED;")) throw Malformed("row without a header above it");
    return std::nullopt;
  }

  void add(Counter counter, Output& records) {
    if (table_.line == 0) table_.line = counter.line;
    if (!counter.executed && counter.real_ms == 0) {
      saw_idle_layer_ = true;
      records.skip("layer that did not run");
      return;
    }
    table_.layers += std::hash<std::string>{}(counter.name + '\n' + counter.exec_type);
    table_.ran.push_back(std::move(counter));
  }

  /// The lines that open and close a table.
  bool read_framing(std::string_view text, Output& records) {
    if (const auto total = parse_total(text, layout_)) {
      table_.total = total;
      end_table(records);
    } else if (const auto layout = parse_header(text)) {
      begin_table(records);
      layout_ = layout;
    } else if (contains(text, "Performance counts") && contains(text, "-th infer request")) {
      begin_table(records);
      layout_.reset();
      table_.request = to_int(cut_last(cut_last(text, '-').before, ' ').after);
    } else if (const std::size_t at = text.find(device_label); at != std::string_view::npos) {
      if (!reports_.empty())
        reports_.back().device_name = trim(text.substr(at + device_label.size()));
    } else {
      return contains(text, "Total CPU time:");
    }
    return true;
  }

  void begin_table(Output& records) {
    end_table(records);
    table_.line = records.line();
    table_.needs_total = true;
  }

  /// A request that ran nothing was never used, and is no iteration.
  void end_table(const Output& records) {
    Table table = std::exchange(table_, {});
    if (table.ran.empty()) return;
    check(table, records);
    if (reports_.empty() || !continues(reports_.back().tables.back(), table))
      reports_.emplace_back();
    reports_.back().tables.push_back(std::move(table));
  }

  static bool continues(const Table& previous, const Table& next) {
    const bool restarts = previous.request && next.request && *next.request <= *previous.request;
    return previous.layers == next.layers && !restarts;
  }

  static void check(const Table& table, const Output& records) {
    if (table.ran.front().is_coarse) {
      records.warn_at(table.line,
                      "this build of benchmark_app rounded its report to whole milliseconds; read "
                      "its -pc console output, or record with a newer one",
                      "coarse");
    }
    if (!table.total && table.needs_total) {
      records.warn_at(
          table.line,
          "the table has no closing Total line, so it may be cut and layers may be missing");
    }
    if (!table.total || !table.total->real_ms) return;
    const double sum_ms = ranges::accumulate(table.ran, 0.0, {}, &Counter::real_ms);
    // Each row is rounded to a microsecond; some totals have two decimals, or six digits.
    const double rounding_ms =
        (0.0005 * static_cast<double>(table.ran.size())) + 0.005 + (1e-5 * sum_ms);
    if (std::fabs(sum_ms - *table.total->real_ms) <= rounding_ms) return;
    records.warn_at(
        table.line,
        fmt::format("the layers add up to {:.6g} ms, but the Total line says {:.6g} ms; "
                    "rows may be missing, and those present are used",
                    sum_ms, *table.total->real_ms));
  }

  static void emit(const Benchmark& report, const std::string& scope, Output& records) {
    for (const Table& table : report.tables) {
      for (const Counter& counter : table.ran) {
        Kernel kernel;
        kernel.library = "openvino";
        kernel.scope = scope;
        kernel.device_name = report.device_name;
        kernel.op = op_of(counter.layer_type);
        kernel.native_op = counter.layer_type;
        kernel.name = counter.name;
        kernel.direction = "forward";
        kernel.iterations = std::ssize(report.tables);
        describe_exec_type(counter.exec_type, kernel);
        records.add(kernel, {{.time_ms = counter.real_ms, .line = counter.line}, counter.cpu_ms});
      }
    }
  }

  static constexpr std::string_view device_label = "Full device name:";

  std::optional<CounterHeader> layout_;  // absent on the console
  Table table_;
  std::vector<Benchmark> reports_;
  bool saw_idle_layer_ = false;
  bool saw_benchmark_ = false;
};

}  // namespace perfhost::openvino

PERFHOST_PARSER(perfhost::openvino::OpenvinoParser)
