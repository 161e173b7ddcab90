#include <fmt/core.h>

#include <perfhost/model/collectives.hpp>
#include <perfhost/model/data_types.hpp>
#include <perfhost/parser.hpp>

#include "benchmark.hpp"
#include "common/base/files.hpp"

namespace perfhost::nccl {

struct CollectiveKernel : Kernel {
  std::string_view category;
  std::optional<std::int64_t> message_bytes, group_size;
  std::optional<double> bytes;

  void declare(auto& column) {
    Kernel::declare(column);
    column("category", category);
    column("message_bytes", message_bytes, "the whole buffer of the collective",
           ColumnRole::kernel);
    column("group_size", group_size);
    column("bytes", bytes, "the same; they cross links, so no roofline rates them");
  }
};

struct CollectiveCall : Call {
  std::optional<double> logged_algbw_gbps, logged_busbw_gbps;

  void declare(auto& column) {
    Call::declare(column);
    column("logged_algbw_gbps", logged_algbw_gbps,
           "the algorithm's bandwidth, as the benchmark printed it", Fold::mean);
    column("logged_busbw_gbps", logged_busbw_gbps, "the same for the bus", Fold::mean);
  }
};

class NcclParser {
 public:
  static constexpr About about{"nccl_parser", "Reads the output of nccl-tests and rccl-tests", R"(
Each row gives two records of one call, in the scopes `out-of-place` and `in-place`; `perfhost run collectives` shows their mean.
Where the log does not name its collective or list its ranks, they follow from its columns if they can.)"};

  using Kernel = CollectiveKernel;
  using Call = CollectiveCall;
  using Out = Records<Kernel, Call>;

  static int score(std::string_view head) {
    return contains(head, " busbw ") && any_line(head, is_headings) ? 78 : 0;
  }

  explicit NcclParser(const Input& input) : file_(file_name(input.name)) {}

  void line(std::string_view text, Out& records) {
    const std::string_view comment = trim(text);
    if (contains(comment, "# Collective test starting:"))
      next_.program = trim(cut(comment, ':').after);
    if (comment.starts_with("# nThread")) next_.ranks = 0;
    if (comment.starts_with('#') && trim(comment.substr(1)).starts_with("Rank "))
      read_rank(comment);
    if (is_headings(text)) {
      close_table(records);
      run_ = std::exchange(next_, {});
      table_.emplace(text);
    }
    if (comment.starts_with('#')) return records.skip("header");
    if (contains(text, " NCCL INFO ")) return records.skip("log");
    if (!table_ || !table_->read(text, records.line())) records.foreign(text);
  }

  void finish(Out& records) { close_table(records); }

 private:
  /// What stands above a table.
  struct Run {
    std::string program, device;
    std::int64_t ranks = 0;
  };

  /// `#  Rank  0 Group  0 Pid  112372 on  host device  0 [0x00] A100-SXM4-40GB`
  void read_rank(std::string_view line) {
    ++next_.ranks;
    if (contains(line, "] ")) next_.device = trim(cut_last(line, ']').after);
  }

  std::string_view op_of_table() const {
    if (!run_.program.empty()) return model::collective_named(run_.program);
    const std::string_view implied = table_->implied_op();
    return implied != model::op::communication ? implied : model::collective_named(file_);
  }

  void close_table(Out& records) {
    if (!table_ || table_->rows().empty()) return;
    Kernel kernel;
    kernel.library = "nccl";
    kernel.engine = "gpu";
    kernel.device_name = run_.device;
    kernel.op = op_of_table();
    kernel.native_op = run_.program;
    kernel.category = name_of(model::Category::communication);
    kernel.group_size = run_.ranks > 0 ? run_.ranks : table_->implied_ranks();
    if (kernel.op == model::op::communication && run_.program.empty())
      records.note(
          "the log does not tell which collective it ran; name the file after it, as in "
          "all_gather.log");
    for (const Row& row : table_->rows()) {
      kernel.src_dtype = kernel.dst_dtype = row.type;
      kernel.dtype = model::dtype_class(row.type);
      kernel.message_bytes = row.size;
      kernel.bytes = static_cast<double>(row.size);
      kernel.name =
          fmt::format("{} of {} bytes", run_.program.empty() ? kernel.op : run_.program, row.size);
      for (const Result& result : row.results) {
        kernel.scope = &result == row.results.data() ? "out-of-place" : "in-place";
        records.add(
            kernel,
            {{.time_ms = result.time_us / 1000, .line = row.line}, result.algbw, result.busbw});
        if (to_int(result.wrong) > 0)
          records.warn_at(row.line, "the collective gave wrong values", "wrong");
      }
    }
  }

  std::string_view file_;
  Run next_;
  Run run_;
  std::optional<Benchmark> table_;
};

}  // namespace perfhost::nccl

PERFHOST_PARSER(perfhost::nccl::NcclParser)
