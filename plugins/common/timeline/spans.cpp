#include "common/timeline/spans.hpp"

#include "common/base/lenient_reader.hpp"

namespace perfhost::timeline {

SpanReader::SpanReader(const Binder& binder, std::size_t input)
    : reader_(lenient_reader<Columns>(binder, input)) {}

bool SpanReader::may_have_spans(const Batch& batch) const {
  const auto& starts = reader_.columns();  // the first two
  return !batch.column(starts[0]).is_absent() || !batch.column(starts[1]).is_absent();
}

std::optional<Span> SpanReader::Rows::operator[](std::size_t row) const {
  Columns record;
  rows_.read(row, record);
  if (record.calls.value_or(1) != 1) return std::nullopt;
  if (record.span_start_ns && record.span_end_ns) {
    const Interval interval{*record.span_start_ns, *record.span_end_ns};
    if (interval.start_ns < -max_time_ns || interval.end_ns > max_time_ns ||
        interval.end_ns < interval.start_ns)
      return std::nullopt;
    return Span{
        .interval = interval,
        .kind = model::span_kind_named(record.span_kind.value_or("")).value_or(SpanKind::op),
        .track = record.track,
        .id = record.span_id,
        .parent = record.parent_span_id,
        .launch = record.launch_span_id};
  }
  if (!record.start_ms || !record.time_ms) return std::nullopt;
  const auto interval =
      interval_of(*record.start_ms, record.inclusive_ms.value_or(*record.time_ms));
  return interval ? std::optional(Span{.interval = *interval, .is_flat = true}) : std::nullopt;
}

}  // namespace perfhost::timeline
