#include "common/timeline/spans.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/lenient_reader.hpp"

namespace perfhost::timeline {

SpanReader::SpanReader(const Binder& binder, std::size_t input)
    : reader_(lenient_reader<Columns>(binder, input)),
      floats_(lenient_reader<FloatColumns>(binder, input)) {}

SpanReader::Rows SpanReader::rows(const Batch& batch) const {
  const bool has_floats = std::ranges::any_of(floats_.columns(), [&](std::size_t index) {
    return !batch.column(index).is_absent() && batch.column(index).type() == Type::real;
  });
  return {reader_.rows(batch), has_floats ? std::optional(floats_.rows(batch)) : std::nullopt};
}

void SpanReader::Rows::fill_from_floats(std::size_t row, Columns& record) const {
  if (!floats_) return;
  FloatColumns floats;
  floats_->read(row, floats);
  const auto fill = [](std::optional<std::int64_t>& whole, std::optional<double> real) {
    if (!whole && real && std::fabs(*real) < static_cast<double>(max_time_ns))
      whole = std::llround(*real);
  };
  fill(record.span_start_ns, floats.start_ns);
  fill(record.span_end_ns, floats.end_ns);
  fill(record.span_id, floats.id);
  fill(record.parent_span_id, floats.parent);
  fill(record.launch_span_id, floats.launch);
}

bool SpanReader::may_have_spans(const Batch& batch) const {
  // Each reader's first column is a start.
  return !batch.column(reader_.columns()[0]).is_absent() ||
         !batch.column(floats_.columns()[0]).is_absent();
}

std::optional<Span> SpanReader::Rows::operator[](std::size_t row) const {
  Columns record;
  rows_.read(row, record);
  fill_from_floats(row, record);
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
