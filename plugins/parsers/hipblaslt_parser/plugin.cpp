#include <perfhost/model/data_types.hpp>
#include <perfhost/parser.hpp>

#include "calls.hpp"
#include "candidates.hpp"
#include "common/libraries/rocm/commands.hpp"
#include "common/libraries/rocm/machine.hpp"
#include "common/libraries/rocm/reading.hpp"
#include "common/libraries/rocm/results.hpp"

namespace perfhost::rocm::hipblaslt {

class HipblasltParser {
 public:
  static constexpr About about{
      "hipblaslt_parser", "Reads hipblaslt-bench results and hipBLASLt call logs",
      "Of several candidate kernels only the `Winner:` gives a record. Tuning files are results "
      "too. Call logs are the commands of `HIPBLASLT_LOG_MASK=32`, also after `uniq -c`, and the "
      "profile of mask 64, valid YAML or not; their records have no time, and a call that both "
      "log counts once. `iters` is not a call count.\n\n"
      "Bytes are counted from the sizes, since the benchmark's own GB/s are GiB/s. A grouped GEMM "
      "has flops but no shape."};

  using Kernel = BlasKernel;
  using Options = All<TypeOption, ReadOption>;

  struct Setup {
    Setup(const Options& options, Binder& binder)
        : type(options), reading(options, binder, has_results) {
      type.check();
    }

    TypeOption type;
    Reading reading;
  };

  static int score(std::string_view head) {
    if (!mentions(head, "hipblaslt") && !contains(head, "transA")) return 0;
    const bool is_mine = any_line(head, [](std::string_view line) {
      try {
        return result_header(line, library) || !calls_in(line).empty();
      } catch (const Malformed&) {
        return true;
      }
    });
    return is_mine ? 87 : 0;
  }

  HipblasltParser(const Setup& setup, const Input& input)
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
    } else if (candidates_.read_solution(text)) {
      records.skip("solution");
    } else if (machine_.read(text)) {
      records.skip("banner");
    } else if (read_header(text, records)) {
      records.skip("header");
    } else if (!read_row(text, records)) {
      script_.other(text, records);
    }
  }

  void finish(BlasRecords& records) {
    candidates_.flush(records);
    table_.finish(records);
    script_.finish();
    if (takes_results_ && !table_.has_header()) echoes_.explain_absence(program, records);
  }

 private:
  static bool has_results(std::string_view head) {
    return any_line(head,
                    [](std::string_view line) { return result_header(line, library).has_value(); });
  }

  void read_calls(std::string_view text, std::vector<LoggedCall>& calls, BlasRecords& records) {
    if (takes_results_) {
      for (const LoggedCall& call : calls) echoes_.add(call.arguments);
      records.skip("echoed command");
      return;
    }
    std::vector<CallLog::Entry> entries;
    for (auto& [layer, arguments, count] : calls) {
      if (layer == Layer::bench) add_defaults(arguments, records);
      entries.push_back({layer, describe_matmul(std::move(arguments))});
      entries.back().kernel.calls = count;
    }
    call_log_.add(text, std::move(entries), records);
  }

  bool read_header(std::string_view text, BlasRecords& records) {
    const bool is_winner = unquoted(text).starts_with("Winner:");
    if (is_winner) candidates_.announce_winner();
    auto header = result_header(text, library);
    if (!header) return is_winner;
    candidates_.read_header(text);
    table_.start(std::move(*header), records);
    return true;
  }

  bool read_row(std::string_view text, BlasRecords& records) {
    auto row = table_.row(text);
    if (!row) return false;
    if (!takes_results_) {
      setup_.reading.skip_result(records);
      return true;
    }
    echoes_.complete(*row);
    setup_.type.apply(*row);
    BlasKernel kernel = describe_matmul(*row);
    assume_input_type(kernel, records);
    kernel.isa = cut(row->text("gcnarchname"), ':').before;
    kernel.compute_units = row->size("cus");
    machine_.describe(kernel);
    const Call call = measure(kernel, *row, records);
    if (row->text("atol") == "failed" || row->text("rtol") == "failed") {
      records.warn_at(records.line(), "this kernel failed its verification", "verification");
    }
    candidates_.add(std::move(kernel), call, records);
    return true;
  }

  /// Results up to ROCm 6.2 name only the output's type. The types in memory stay null, so that a
  /// call log can still supply them.
  static void assume_input_type(BlasKernel& kernel, const BlasRecords& records) {
    if (!kernel.src_dtype.empty()) return;
    kernel.dtype = kernel.compute_type == "tf32" ? "tf32" : model::dtype_class(kernel.dst_dtype);
    if (kernel.dtype.empty()) return;
    records.note(
        "these results do not name the type of their inputs, which is taken to be that of "
        "the output; the option dtype, or a call log, replaces it");
  }

  const Setup& setup_;
  bool takes_results_;
  Script script_{program};
  CallLog call_log_;
  Machine machine_;
  EchoedCommands echoes_;
  ResultTable table_;
  Candidates candidates_;
};

}  // namespace perfhost::rocm::hipblaslt

PERFHOST_PARSER(perfhost::rocm::hipblaslt::HipblasltParser)
