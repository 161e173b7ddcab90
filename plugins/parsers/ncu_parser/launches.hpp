// Gathers the metrics of each launch from the forms in which `ncu` prints them.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/formats/table/cells.hpp"
#include "common/formats/table/headings.hpp"
#include "common/libraries/gpu/records.hpp"
#include "metrics.hpp"

namespace perfhost::ncu {

/// One launch, or in a summary all of one name, grid and block.
struct Launch {
  std::string name, grid, capability;
  std::int64_t device = 0;
  std::optional<std::int64_t> stream;
  std::int64_t calls = 1;
  std::int64_t line = 0;
  Metrics metrics;
  std::optional<double> min_seconds, max_seconds;
};

/// Whether it is the headings of a CSV form, or begins a launch in the text form.
bool opens_report(std::string_view line);

class Launches {
 public:
  /// Throws Malformed.
  void line(std::string_view text, gpu::GpuRecords& records);
  const std::deque<Launch>& all() const { return launches_; }

 private:
  using Cells = std::span<const std::string_view>;

  void open_csv(std::string_view text);
  bool read_csv(std::string_view text, gpu::GpuRecords& records);
  Launch& launch_at(Cells cells, std::int64_t line);
  bool read_text(std::string_view text, std::int64_t line);

  std::deque<Launch> launches_;
  // CSV:
  std::optional<cells::Headings> headings_;
  cells::Separator separator_;
  std::optional<std::vector<std::string>> units_;  // of the wide form, from its second row
  std::map<std::string, std::size_t> by_identity_;
  // Text:
  bool is_in_launch_ = false;
  bool is_summary_ = false;
};

}  // namespace perfhost::ncu
