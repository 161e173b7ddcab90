#include "common/timeline/spans.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/base/lenient_reader.hpp"

namespace perfhost::timeline {
namespace {

bool is_possible(Interval interval) {
  return interval.start_ns >= -max_time_ns && interval.start_ns <= interval.end_ns &&
         interval.end_ns <= max_time_ns;
}

}  // namespace

SpanReader::SpanReader(const Binder& binder, std::size_t input)
    : reader_(lenient_reader<Columns>(binder, input)),
      floats_(lenient_reader<FloatColumns>(binder, input)) {}

std::size_t SpanReader::column(std::string_view name) const {
  static const Schema schema = schema_of<Columns>();
  return reader_.columns()[find_column(schema, name).value()];
}

SpanReader::Rows::Rows(const SpanReader& reader, const Batch& batch)
    : rows_(reader.reader_.rows(batch)),
      batch_(&batch),
      starts_(batch[reader.column("span_start_ns")]),
      ends_(batch[reader.column("span_end_ns")]),
      tracks_(batch[reader.column("track")]),
      ids_(batch[reader.column("span_id")]),
      parents_(batch[reader.column("parent_span_id")]),
      launches_(batch[reader.column("launch_span_id")]) {
  const bool has_floats = std::ranges::any_of(reader.floats_.columns(), [&](std::size_t index) {
    return !batch.column(index).is_absent() && batch.column(index).type() == Type::real;
  });
  if (has_floats) floats_ = reader.floats_.rows(batch);
  const std::array of_kernel{reader.column("span_kind"), reader.column("calls")};
  if (has_floats || batch.column(reader.column("span_start_ns")).is_absent() ||
      !batch.all_per_kernel(of_kernel))
    return;
  for (std::size_t kernel = 0; kernel < batch.kernels(); ++kernel) {
    const Value calls = batch.column(of_kernel[1]).value(kernel);
    const auto kind = model::span_kind_named(batch.column(of_kernel[0]).value(kernel).text());
    kinds_.push_back(calls.is_null() || calls.real() == 1
                         ? std::optional(kind.value_or(SpanKind::op))
                         : std::nullopt);
  }
}

[[gnu::flatten]] std::optional<Span> SpanReader::Rows::operator[](std::size_t row) const {
  if (kinds_.empty() || starts_.is_null(row) || ends_.is_null(row)) return of_any_record(row);
  const std::optional<SpanKind> kind = kinds_[batch_->key(row)];
  const Interval interval{starts_.integer(row), ends_.integer(row)};
  if (!kind || !is_possible(interval)) return std::nullopt;
  const auto id_in = [&](const Cells& cells) {
    return cells.is_null(row) ? std::nullopt : std::optional(cells.integer(row));
  };
  return Span{
      interval,    false,           *kind,           tracks_.is_null(row) ? "" : tracks_.text(row),
      id_in(ids_), id_in(parents_), id_in(launches_)};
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

[[gnu::noinline]] std::optional<Span> SpanReader::Rows::of_any_record(std::size_t row) const {
  Columns record;
  rows_.read(row, record);
  fill_from_floats(row, record);
  if (record.calls.value_or(1) != 1) return std::nullopt;
  if (record.span_start_ns && record.span_end_ns) {
    const Interval interval{*record.span_start_ns, *record.span_end_ns};
    if (!is_possible(interval)) return std::nullopt;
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
