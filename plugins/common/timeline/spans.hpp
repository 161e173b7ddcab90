// Reads records as spans, for stages that know no format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfhost/binder.hpp>
#include <perfhost/model/span.hpp>
#include <string_view>
#include <vector>

#include "common/timeline/intervals.hpp"

namespace perfhost::timeline {

using model::SpanKind;

struct Span {
  Interval interval;
  /// The record is no span, but one call with a `start_ms`. It then has none of the members below,
  /// and lasts its `inclusive_ms` if it has that, else its `time_ms`.
  bool is_flat = false;
  SpanKind kind = SpanKind::op;
  std::string_view track;  ///< valid as long as the batch
  std::optional<std::int64_t> id, parent, launch;
};

class SpanReader {
  struct Columns : model::SpanKernel, model::SpanCall {
    std::optional<double> start_ms, time_ms, inclusive_ms, calls;

    void declare(auto& column) {
      column("start_ms", start_ms);
      SpanCall::declare(column);
      SpanKernel::declare(column);
      column("time_ms", time_ms);
      column("inclusive_ms", inclusive_ms);
      column("calls", calls);
    }
  };

  /// The same where they are floats, as pandas writes whole numbers in a column that has nulls.
  struct FloatColumns {
    std::optional<double> start_ns, end_ns, id, parent, launch;

    void declare(auto& column) {
      column("span_start_ns", start_ns);
      column("span_end_ns", end_ns);
      column("span_id", id);
      column("parent_span_id", parent);
      column("launch_span_id", launch);
    }
  };

 public:
  /// The records of one batch, valid as long as it is.
  class Rows {
   public:
    Rows(const SpanReader& reader, const Batch& batch);
    /// Nothing for a record that has no place in time, or that stands for several calls.
    std::optional<Span> operator[](std::size_t row) const;

   private:
    std::optional<Span> of_any_record(std::size_t row) const;
    void fill_from_floats(std::size_t row, Columns& record) const;

    Reader<Columns>::Rows rows_;
    std::optional<Reader<FloatColumns>::Rows> floats_;
    /// For the spans that parsers give: each kernel's kind, if it is one call. Else empty.
    std::vector<std::optional<SpanKind>> kinds_;
    const Batch* batch_;
    Cells starts_, ends_, tracks_, ids_, parents_, launches_;
  };

  explicit SpanReader(const Binder& binder, std::size_t input = 0);

  /// False only if no record of the batch is a span.
  bool may_have_spans(const Batch& batch) const;
  Rows rows(const Batch& batch) const { return {*this, batch}; }

 private:
  std::size_t column(std::string_view name) const;

  Reader<Columns> reader_;
  Reader<FloatColumns> floats_;
};

}  // namespace perfhost::timeline
