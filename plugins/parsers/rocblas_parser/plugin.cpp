#include <fmt/core.h>
#include <fmt/format.h>

#include <perfhost/parser.hpp>
#include <set>

#include "calls.hpp"
#include "common/base/text.hpp"
#include "common/libraries/rocm/blas_functions.hpp"
#include "common/libraries/rocm/commands.hpp"
#include "common/libraries/rocm/machine.hpp"
#include "common/libraries/rocm/reading.hpp"
#include "common/libraries/rocm/results.hpp"
#include "header_columns.hpp"

namespace perfhost::rocm::rocblas {
namespace {

constexpr std::string_view library = "rocblas";

bool has_results(std::string_view head) {
  return any_line(head,
                  [](std::string_view line) { return result_header(line, library).has_value(); });
}

/// The header of a table of GEMMs with their call counts.
std::optional<TableHeader> counts_header(std::string_view line) {
  if (!mentions(line, "counts")) return std::nullopt;
  TableHeader header(line);
  if (!header.has("counts") || !header.has("transa") || !header.has("k")) return std::nullopt;
  return header;
}

}  // namespace

class RocblasParser {
 public:
  static constexpr About about{
      "rocblas_parser", "Reads rocblas-bench results and rocBLAS call logs",
      "Results are bound to the latest header by column name. Call logs are the trace, bench and "
      "profile layers of `ROCBLAS_LAYER`, also after `uniq -c`, lists of commands, and tables with "
      "a `counts` column; their records have no time. A call that several layers of one input log "
      "counts once. `-i` and `--iters` are taken as a command's call count, as Tensile's lists use "
      "them.\n\n"
      "Results name no type unless rocblas-bench ran with `--log_datatype`. It then comes from a "
      "command echoed above the row, else from `dtype`, else it is null."};

  using Kernel = BlasKernel;

  struct Options : TypeOption, ReadOption {
    std::optional<std::int64_t> default_iters_calls;
    bool header_columns = false;
    void declare(auto& option) {
      TypeOption::declare(option);
      ReadOption::declare(option);
      option(
          "default_iters_calls", default_iters_calls,
          "if set, `-i 10`, the benchmark's default, is no count: such a command stands for this "
          "many calls, however often it is repeated");
      option("header_columns", header_columns,
             "add the results' own columns as text: `arg:NAME` for arguments, `result:NAME` for "
             "measurements");
    }
  };

  struct Setup {
    Setup(const Options& given, Binder& binder)
        : options(given), reading(given, binder, has_results) {
      options.check();
      if (options.default_iters_calls.value_or(1) < 1) {
        throw OptionError("default_iters_calls", "default_iters_calls must be 1 or more");
      }
      if (options.header_columns) header_columns.emplace(binder);
    }

    Options options;
    Reading reading;
    std::optional<HeaderColumns> header_columns;
  };

  static int score(std::string_view head) {
    if (!mentions(head, "rocblas") && !mentions(head, "trans") && !contains(head, "incx")) return 0;
    const bool is_mine = any_line(head, [](std::string_view line) {
      try {
        return result_header(line, library) || counts_header(line) || !calls_in(line).empty();
      } catch (const Malformed&) {
        return contains(line, "rocblas");
      }
    });
    return is_mine ? 88 : 0;
  }

  RocblasParser(const Setup& setup, const Input& input)
      : setup_(setup), takes_results_(setup.reading.takes_results(input.index)) {}

  void line(std::string_view text, BlasRecords& records) {
    if (!script_.is_open() && call_log_.repeat(text, records)) {
      script_.note_repeated_command(records);
      return;
    }
    const auto whole = script_.read(text, records);
    if (!whole) return;
    if (auto calls = calls_in(*whole); !calls.empty()) {
      script_.note_command(*whole, records);
      read_calls(*whole, calls, records);
    } else if (is_housekeeping(text)) {
      records.skip("call without work");
    } else if (machine_.read(text)) {
      records.skip("banner");
    } else if (!read_header(text, records) && !read_row(text, records)) {
      script_.other(text, records);
    }
  }

  void finish(BlasRecords& records) {
    table_.finish(records);
    script_.finish();
    if (takes_results_ && !table_.has_header()) echoes_.explain_absence("rocblas-bench", records);
  }

 private:
  void read_calls(std::string_view text, std::vector<LoggedCall>& calls, BlasRecords& records) {
    if (takes_results_) {
      for (const LoggedCall& call : calls) echoes_.add(call.arguments);
      records.skip("echoed command");
      return;
    }
    std::vector<CallLog::Entry> entries;
    bool counts_once = false;
    for (auto& [layer, arguments, count] : calls) {
      if (layer == Layer::bench) add_defaults(arguments, records);
      BlasKernel kernel = describe_call(library, arguments);
      const auto iters = arguments.has("call_count") ? std::nullopt : arguments.size("iters");
      kernel.calls = total_count(count, std::max<std::int64_t>(iters.value_or(1), 1));
      if (iters == 10 && setup_.options.default_iters_calls) {
        kernel.calls = total_count(count, *setup_.options.default_iters_calls);
        counts_once = true;
      }
      entries.push_back({layer, std::move(kernel)});
    }
    if (counts_once && !note_default_iters(text, records)) {
      records.skip("repeated command");
      return;
    }
    call_log_.add(counts_once ? std::nullopt : std::optional(text), std::move(entries), records);
  }

  /// Says whether the command is new.
  bool note_default_iters(std::string_view command, const BlasRecords& records) {
    const bool is_new = with_default_iters_.emplace(trim(command)).second;
    const std::int64_t calls = *setup_.options.default_iters_calls;
    if (!is_new || calls != 10) {
      records.warn_at(records.line(),
                      fmt::format("-i 10 is taken as the benchmark's default and not as a count, "
                                  "so each distinct command with it stands for {}",
                                  counted(calls, "call")),
                      "default iters");
    }
    return is_new;
  }

  bool read_header(std::string_view text, BlasRecords& records) {
    auto header = result_header(text, library);
    const bool is_timed = header.has_value();
    if (!is_timed) header = counts_header(text);
    if (!header) return false;
    has_counts_ = !is_timed;
    if (is_timed && setup_.header_columns) setup_.header_columns->check(*header, records);
    table_.start(std::move(*header), records);
    records.skip("header");
    return true;
  }

  bool read_row(std::string_view text, BlasRecords& records) {
    const auto printed = table_.row(text);
    if (!printed) return false;
    if (has_counts_ && takes_results_) {
      records.skip("count");
      return true;
    }
    if (!has_counts_ && !takes_results_) {
      setup_.reading.skip_result(records);
      return true;
    }
    if (contains(printed->text("function"), " ")) {
      throw Malformed("unknown prefix",
                      fmt::format("{} is no function; remove what precedes it on each line",
                                  in_quotes(printed->text("function"))));
    }
    Arguments row = *printed;
    echoes_.complete(row);
    row.add_default("function", function_of_columns(row));
    setup_.options.apply(row);
    BlasKernel kernel = describe_call(library, row);
    machine_.describe(kernel);
    if (has_counts_) kernel.calls = total_count(1, to_size("counts", row.text("counts")));
    const Call call = has_counts_ ? Call{} : measure(kernel, row, records);
    if (setup_.header_columns) setup_.header_columns->fill(*printed, records);
    records.add(kernel, call);
    return true;
  }

  const Setup& setup_;
  bool takes_results_;
  bool has_counts_ = false;  // the current table has counts in place of times
  Script script_{"rocblas-bench"};
  CallLog call_log_;
  std::set<std::string> with_default_iters_;
  Machine machine_;
  EchoedCommands echoes_;
  ResultTable table_;
};

}  // namespace perfhost::rocm::rocblas

PERFHOST_PARSER(perfhost::rocm::rocblas::RocblasParser)
