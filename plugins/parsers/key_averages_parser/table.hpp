// The table that torch/autograd/profiler_util.py prints. It is read by its words, since pasting
// loses the alignment.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/model/shapes.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::key_averages {

/// Times and flops are over all its calls.
struct Row {
  std::int64_t line = 0;
  std::string name;
  std::int64_t calls = 0;
  double self_host_ms = 0, host_ms = 0, self_device_ms = 0;
  std::optional<double> flops;
  std::vector<model::Dims> inputs;  ///< as far as they are tensors
};

class Header {
 public:
  /// Nothing if the line is none.
  static std::optional<Header> of(std::string_view line);

  /// Nothing if the line is no row. Throws Malformed for a damaged one.
  std::optional<Row> read(std::string_view line) const;

 private:
  enum class Column : std::uint8_t {
    share,
    self_host,
    host,
    self_device,
    other_time,
    memory,
    calls
  };

  bool read_figures(std::span<const std::string_view>& words, Row& row) const;

  std::vector<Column> columns_;  // from after the name up to the calls
  std::optional<double> flops_unit_;
};

struct Table {
  Header header;
  std::vector<Row> rows = {};
  std::optional<double> host_total_ms = {}, device_total_ms = {};

  /// Whether the line is one of the totals under it.
  bool read_total(std::string_view line);
};

}  // namespace perfhost::key_averages
