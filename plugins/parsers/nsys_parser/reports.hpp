// The tables that `nsys stats` prints. CSV has no titles, so they are known by their headings.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/formats/table/headings.hpp"

namespace perfhost::nsys {

enum class Report : std::uint8_t {
  trace,            ///< cuda_gpu_trace
  kernels,          ///< cuda_gpu_kern_sum
  kernels_by_grid,  ///< cuda_gpu_kern_gb_sum
  copies,           ///< cuda_gpu_mem_time_sum
  mixed,            ///< cuda_gpu_sum and cuda_api_gpu_sum
  other,            ///< of the host, or a second view of the same work
};

/// One launch, or all of one name.
struct ReportRow {
  std::string name, grid, device_name;
  std::int64_t calls = 1;
  double total_ns = 0;
  std::optional<double> min_ns, max_ns, start_ns, bytes;
  std::int64_t device = 0;
  std::optional<std::int64_t> stream;
  std::int64_t line = 0;
};

/// Whether a line may be the headings of one of the tables, in any form.
bool looks_like_headings(std::string_view line);

class ReportLayout {
 public:
  explicit ReportLayout(cells::Headings headings);

  Report report() const { return report_; }
  std::size_t width() const { return headings_.size(); }
  /// Whether a trace's starts are fine enough to place its work.
  bool has_clock() const;
  /// Whether the cells can be a row of it, and not the program's output or the next headings.
  bool is_row(std::span<const std::string_view> cells) const;
  /// Nothing for a row of the host. Throws Malformed.
  std::optional<ReportRow> read(std::span<const std::string_view> cells) const;

 private:
  std::optional<double> time_at(std::span<const std::string_view> cells,
                                std::optional<std::size_t> column) const;
  void read_launch(ReportRow& row, std::span<const std::string_view> cells) const;

  cells::Headings headings_;
  std::optional<std::size_t> name_, time_, calls_, start_;
  Report report_;
};

}  // namespace perfhost::nsys
