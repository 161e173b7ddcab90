#include <fmt/core.h>

#include <perfhost/parser.hpp>
#include <set>

#include "common/libraries/gpu/forms.hpp"
#include "launches.hpp"

namespace perfhost::ncu {

class NcuParser {
 public:
  static constexpr About about{"ncu_parser", "Reads what Nsight Compute prints, as CSV or as text",
                               R"(
A record is one profiled launch; in a summary, all of one name and grid. `flops` and `bytes` are what the hardware counted,
where the report has those metrics, and `dtype` is the type with most flops. A kernel that used the tensor cores has
no flops unless their counters were recorded.)"};

  using Kernel = gpu::GpuKernel;
  using Call = gpu::GpuCall;

  struct Setup {
    explicit Setup(const Binder& binder) {
      for (std::size_t input = 0; input < binder.input_count(); ++input)
        is_report.push_back(is_file(binder.peek(input, 4)));
      better = gpu::better_forms(binder, [&](std::size_t input, std::string_view path) {
        return gpu::Form{std::string(cut_last(path, '.').before), is_report[input] ? 0 : 1};
      });
    }

    std::vector<bool> is_report;
    std::vector<std::string> better;
  };

  static bool is_file(std::string_view head) {
    return head.starts_with(std::string_view("NVR\0", 4));
  }

  static int score(std::string_view head) {
    if (is_file(head)) return 95;
    const bool may_be = contains(head, "Process Name") || contains(head, ", Context ") ||
                        contains(head, ", Invocations ");
    return may_be && any_line(head, opens_report) ? 83 : 0;
  }

  NcuParser(const Setup& setup, const Input& input)
      : input_(input), better_(setup.better[input.index]) {}

  void read_file(const std::string& /*path*/, gpu::GpuRecords& records) const {
    if (!better_.empty()) return records.pass_over(gpu::repeats(better_));
    throw Error(
        fmt::format("only Nsight Compute can read its own reports; run `ncu -i {0} --csv --page "
                    "raw --print-units base > {1}.csv`, and give that file",
                    printable(input_.name), printable(cut_last(input_.name, '.').before)));
  }

  void line(std::string_view text, gpu::GpuRecords& records) { launches_.line(text, records); }

  void finish(gpu::GpuRecords& records) const {
    std::set<std::int64_t> devices;
    for (const Launch& launch : launches_.all()) devices.insert(launch.device);
    bool has_flops = false;
    bool has_bytes = false;
    std::size_t uncounted = 0;
    for (const Launch& launch : launches_.all()) {
      const Kernel kernel = kernel_of(launch, devices.size());
      const auto to_ms = [](std::optional<double> seconds) {
        return seconds ? std::optional(*seconds * 1e3) : std::nullopt;
      };
      records.add(kernel, {{.time_ms = to_ms(launch.metrics.seconds()), .line = launch.line},
                           to_ms(launch.min_seconds),
                           to_ms(launch.max_seconds),
                           launch.stream});
      has_flops = has_flops || kernel.flops;
      has_bytes = has_bytes || kernel.bytes;
      if (launch.metrics.lacks_tensor_counts(launch.name)) ++uncounted;
      if (launch.metrics.has_only_active_time())
        records.note("it has no gpu__time_duration, so times are those of gpu__time_active");
      if (!launch.metrics.seconds())
        records.warn_at(launch.line,
                        "a launch has no time; record the metric gpu__time_duration.sum", "time");
    }
    if (!devices.empty()) explain(has_flops || uncounted > 0, has_bytes, uncounted, records);
  }

 private:
  static Kernel kernel_of(const Launch& launch, std::size_t devices) {
    Kernel kernel = gpu::work_named("ncu", launch.name);
    kernel.scope = gpu::device_scope(launch.device, devices);
    kernel.grid = launch.grid;
    kernel.calls = launch.calls;
    set_device(kernel, launch.metrics.device());
    kernel.device.capability = launch.capability;
    set_counted(kernel, launch.metrics.counted(launch.name));
    return kernel;
  }

  static void explain(bool has_flops, bool has_bytes, std::size_t uncounted,
                      const gpu::GpuRecords& records) {
    records.note(
        "ncu runs each launch alone and may leave some out, so the total is not the program's "
        "time");
    if (!records.is_wanted("flops")) return;
    if (!has_flops || !has_bytes) {
      records.note(fmt::format(
          "it has no count of {}; record with `--set roofline`, and print with `--page raw`",
          has_flops   ? "bytes"
          : has_bytes ? "flops"
                      : "flops or bytes"));
    }
    if (uncounted > 0) {
      records.note(
          fmt::format("the flops of {} on tensor cores are unknown; record with `--metrics "
                      "regex:sm__ops_path_tensor_src_.*[.]sum$`, "
                      "and print with `--page raw`",
                      uncounted == 1 ? "one launch" : fmt::format("{} launches", uncounted)));
    }
  }

  Input input_;
  const std::string& better_;
  Launches launches_;
};

}  // namespace perfhost::ncu

PERFHOST_PARSER(perfhost::ncu::NcuParser)
