// The output of `nsys stats`, or of `nsys profile --stats=true`, as CSV or JSON, in columns or in
// boxes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/table/cells.hpp"
#include "common/libraries/gpu/capture.hpp"
#include "reports.hpp"

namespace perfhost::nsys {

/// Whether a line of the JSON form has a key that only these tables have.
bool is_telling_member(std::string_view line);

class Stats {
 public:
  void line(std::string_view text, gpu::GpuRecords& records);
  /// Gives each run's work once, however many of its tables list it.
  void finish(const gpu::TraceOptions& options, gpu::GpuRecords& records);

 private:
  struct Listing {
    bool has_clock = false;
    std::vector<ReportRow> rows;
  };

  /// A table that comes again begins the next run.
  using Run = std::map<Report, Listing>;

  void open_table(std::span<const std::string_view> headings);
  bool read_row(std::string_view text, gpu::GpuRecords& records);
  void add_row(std::span<const std::string_view> cells, gpu::GpuRecords& records);
  bool read_json(std::string_view text, gpu::GpuRecords& records);
  static void add_run(const Run& run, const std::string& prefix, const gpu::TraceOptions& options,
                      gpu::GpuRecords& records);

  std::vector<Run> runs_;
  std::string headings_;  // a line that a ruler may follow
  std::optional<ReportLayout> layout_;
  std::optional<cells::Ruler> ruler_;
  cells::Separator separator_;
  std::optional<std::vector<std::string>> members_;  // the lines so far of an object of JSON
  bool has_tables_ = false;
};

}  // namespace perfhost::nsys
