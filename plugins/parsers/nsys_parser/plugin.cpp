#include <fmt/core.h>

#include <perfhost/parser.hpp>

#include "common/base/files.hpp"
#include "common/formats/sqlite/database.hpp"
#include "common/libraries/gpu/forms.hpp"
#include "export.hpp"
#include "stats.hpp"

namespace perfhost::nsys {

class NsysParser {
 public:
  static constexpr About about{
      "nsys_parser", "Reads Nsight Systems: its SQLite export, and what `nsys stats` prints", R"(
A record is one kernel, copy, fill or replay of a whole graph; in a summary, all of one name. `op` follows the name. From an
export, `annotation` is the innermost NVTX range around the launch, and with `spans` the ranges and the calls of CUDA
are records of the scope `host`. Where several files or tables hold one run, the most detailed counts.)"};

  using Kernel = gpu::GpuKernel;
  using Call = gpu::GpuCall;
  using Options = gpu::TraceOptions;

  struct Setup {
    Setup(Options given, const Binder& binder)
        : options(std::move(given)), better(gpu::better_forms(binder, form_of)) {
      for (std::size_t input = 0; input < binder.input_count(); ++input)
        is_report.push_back(binder.peek(input, 64).starts_with(report_signature));
    }

    Options options;
    std::vector<std::string> better;
    std::vector<bool> is_report;
  };

  static bool is_file(std::string_view head) {
    return sqlite::is_database(head) || head.starts_with(report_signature);
  }

  static int score(std::string_view head) {
    if (head.starts_with(report_signature)) return 95;
    // The list of tables may lie anywhere in a large file.
    const bool may_lie_later = head.size() >= std::size_t{16} << 20U && !contains(head, "rocpd_");
    if (sqlite::is_database(head)) return contains(head, "StringIds") ? 95 : may_lie_later ? 12 : 0;
    return (contains(head, "Total") || contains(head, "CorrId")) &&
                   (any_line(head, looks_like_headings) || any_line(head, is_telling_member))
               ? 84
               : 0;
  }

  NsysParser(const Setup& setup, const Input& input)
      : setup_(setup), input_(input), better_(setup.better[input.index]) {}

  void read_file(const std::string& path, gpu::GpuRecords& records) const {
    if (!better_.empty()) return;
    if (setup_.is_report[input_.index]) {
      throw Error(
          fmt::format("only Nsight Systems can read its own reports; run `nsys export -t sqlite "
                      "{}`, and give the .sqlite file that it writes",
                      printable(input_.name)));
    }
    read_export(path, setup_.options, records);
  }

  void line(std::string_view text, gpu::GpuRecords& records) {
    better_.empty() ? stats_.line(text, records) : records.skip("listed twice");
  }

  void finish(gpu::GpuRecords& records) {
    better_.empty() ? stats_.finish(setup_.options, records)
                    : records.pass_over(gpu::repeats(better_));
  }

 private:
  static constexpr std::string_view report_signature = "NVIDIA Tegra Profiler Report";

  /// `nsys stats -o .` names its files after the report: run_cuda_gpu_kern_sum.csv.
  static std::optional<gpu::Form> form_of(std::size_t /*input*/, std::string_view path) {
    auto [stem, extension] = cut_last(path, '.');
    if (extension == "sqlite") return gpu::Form{std::string(stem), 9, true, true};
    if (extension == "nsys-rep" || extension == "qdrep")
      return gpu::Form{std::string(stem), 0, false, false};
    static const std::pair<std::string_view, gpu::Form> reports[]{
        {"_cuda_gpu_trace", {{}, 8, true, true}},
        {"_gputrace", {{}, 8, true, true}},
        {"_cuda_gpu_sum", {{}, 7, true, true}},
        {"_gpusum", {{}, 7, true, true}},
        {"_cuda_api_gpu_sum", {{}, 6, true, true}},
        {"_apigpusum", {{}, 6, true, true}},
        {"_cuda_gpu_kern_gb_sum", {{}, 2}},
        {"_cuda_gpu_kern_sum", {{}, 1}},
        {"_gpukernsum", {{}, 1}},
        {"_cuda_gpu_mem_time_sum", {{}, 1, false, true}},
        {"_gpumemtimesum", {{}, 1, false, true}}};
    for (const auto& [suffix, form] : reports) {
      if (consume_suffix(stem, suffix))
        return gpu::Form{std::string(stem), form.detail, form.has_kernels, form.has_copies};
    }
    return std::nullopt;
  }

  const Setup& setup_;
  Input input_;
  const std::string& better_;
  Stats stats_;
};

}  // namespace perfhost::nsys

PERFHOST_PARSER(perfhost::nsys::NsysParser)
