#include <perfhost/parser.hpp>

#include "common/formats/sqlite/database.hpp"
#include "common/libraries/gpu/forms.hpp"
#include "rocpd.hpp"
#include "tables.hpp"

namespace perfhost::rocprof {

class RocprofParser {
 public:
  static constexpr About about{
      "rocprof_parser", "Reads rocprof 1 to 3: traces, statistics, counters and the rocpd database",
      R"(
A record is one dispatch or copy; in statistics, all of one name. `op` follows the name. With counters, `flops` and `bytes`
are what the hardware counted. The GPU's name comes from the agent_info.csv beside a file. Where several files hold one run,
the most detailed counts, and counters that are read beside a trace get the scope `counters/device`.)"};

  using Kernel = gpu::GpuKernel;
  using Call = gpu::GpuCall;
  using Options = gpu::TraceOptions;
  using Setup = Files;

  static bool is_file(std::string_view head) { return sqlite::is_database(head); }

  static int score(std::string_view head) {
    if (is_file(head)) return contains(head, "rocpd_") ? 94 : 0;
    const auto is_mine = [](std::string_view line) {
      return is_text_dispatch(line) || CsvHeader::of(line).has_value();
    };
    const bool may_be = contains(head, "_Id") || contains(head, "Dispatch_ID") ||
                        contains(head, "KernelName") || contains(head, "TotalDurationNs");
    return may_be && any_line(head, is_mine) ? 82 : 0;
  }

  RocprofParser(const Files& files, const Input& input)
      : options_(files.options),
        better_(files.better[input.index]),
        tables_(files, input.index, input.name) {}

  void read_file(const std::string& path, gpu::GpuRecords& records) const {
    read_database(path, options_, records);
  }

  void line(std::string_view text, gpu::GpuRecords& records) {
    better_.empty() ? tables_.line(text, records) : records.skip("listed twice");
  }

  void finish(gpu::GpuRecords& records) {
    better_.empty() ? tables_.finish(records) : records.pass_over(gpu::repeats(better_));
  }

 private:
  const Options& options_;
  const std::string& better_;
  Tables tables_;
};

}  // namespace perfhost::rocprof

PERFHOST_PARSER(perfhost::rocprof::RocprofParser)
