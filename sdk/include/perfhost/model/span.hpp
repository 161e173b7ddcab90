// Records that are intervals on a timeline. A parser that has the option `spans` gives, when it is
// set, one record for each real interval, and fills these columns. `time_ms` stays the time that is
// the span's own, without that of the spans within it, so that totals still add up.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace perfhost::model {

enum class SpanKind : std::uint8_t {
  step,        ///< a mark of one run of the model
  annotation,  ///< a range that the user named
  module,      ///< a layer of the model
  op,          ///< an operator, or other work of the host
  launch,      ///< a call that starts work on a device
  sync,        ///< a call in which the host waits for a device
  device,      ///< a kernel, copy or fill
};

/// In the order of the enumeration.
inline constexpr std::array<std::string_view, 7> span_kind_names{
    "step", "annotation", "module", "operator", "launch", "sync", "device"};

constexpr std::string_view name_of(SpanKind kind) {
  return span_kind_names[static_cast<std::size_t>(kind)];
}

constexpr std::optional<SpanKind> span_kind_named(std::string_view name) {
  for (std::size_t i = 0; i < span_kind_names.size(); ++i) {
    if (span_kind_names[i] == name) return static_cast<SpanKind>(i);
  }
  return std::nullopt;
}

/// Whether it only names the time in which other spans do the work.
constexpr bool is_mark(SpanKind kind) { return kind <= SpanKind::module; }

/// For a parser's Kernel struct to hold and declare.
struct SpanKernel {
  std::optional<std::string_view> span_kind = {};  ///< from name_of()

  void declare(auto& column) { column("span_kind", span_kind); }
};

/// For a parser's Call struct to hold and declare. Ids are unique within an input.
struct SpanCall {
  std::optional<std::int64_t> span_start_ns = {};
  std::optional<std::int64_t> span_end_ns = {};
  std::string_view track = {};
  std::optional<std::int64_t> span_id = {};
  std::optional<std::int64_t> parent_span_id = {};
  std::optional<std::int64_t> launch_span_id = {};

  void declare(auto& column) {
    column("span_start_ns", span_start_ns);
    column("span_end_ns", span_end_ns);
    column("track", track);
    column("span_id", span_id);
    column("parent_span_id", parent_span_id);
    column("launch_span_id", launch_span_id);
  }
};

inline constexpr const char* spans_help =
    "give each real interval as a record, with its track and what holds or launched it";

}  // namespace perfhost::model
