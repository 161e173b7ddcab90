// The CSV files of rocprof's three versions and of rocprofiler-compute, and the text of version 2.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/formats/table/cells.hpp"
#include "common/formats/table/headings.hpp"
#include "counters.hpp"
#include "files.hpp"

namespace perfhost::rocprof {

enum class TableKind : std::uint8_t { dispatches, copies, statistics, agents, host_calls };

struct CsvHeader {
  /// Nothing unless the line is the headings of one of these tables.
  static std::optional<CsvHeader> of(std::string_view line);
  bool has_counters() const;

  cells::Separator separator;
  cells::Headings headings;
  TableKind table;
};

/// `Dispatch_ID(1), GPU_ID(4), ..., Kernel_Name("k"), ...`
bool is_text_dispatch(std::string_view line);

/// Statistics of kernels, copies and the host's calls have one header; this goes by the file's
/// name.
bool names_kernels(std::string_view path);

class Tables {
 public:
  Tables(const Files& files, std::size_t input, std::string_view path)
      : files_(files), input_(input), path_(path) {}

  /// Throws Malformed.
  void line(std::string_view text, gpu::GpuRecords& records);
  void finish(gpu::GpuRecords& records);

 private:
  using Cells = std::span<const std::string_view>;

  struct Dispatch {
    gpu::Work work;
    Counters counters;
  };

  void read_dispatch(const cells::Headings& headings, Cells cells, gpu::GpuRecords& records);
  void read_statistics(Cells cells, gpu::GpuRecords& records);

  const Files& files_;
  std::size_t input_;
  std::string_view path_;
  std::optional<CsvHeader> header_;
  Interner<std::string> texts_;
  std::deque<Dispatch> dispatches_;
  std::map<std::string, std::size_t> by_identity_;  // where each counter has a row of its own
  bool has_statistics_ = false;
};

}  // namespace perfhost::rocprof
