// Reads records as spans, for stages that know no format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfhost/binder.hpp>
#include <perfhost/model/span.hpp>
#include <string_view>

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

 public:
  /// The records of one batch, valid as long as it is.
  class Rows {
   public:
    explicit Rows(Reader<Columns>::Rows rows) : rows_(std::move(rows)) {}
    /// Nothing for a record that has no place in time, or that stands for several calls.
    std::optional<Span> operator[](std::size_t row) const;

   private:
    Reader<Columns>::Rows rows_;
  };

  explicit SpanReader(const Binder& binder, std::size_t input = 0);

  /// False only if no record of the batch is a span.
  bool may_have_spans(const Batch& batch) const;
  Rows rows(const Batch& batch) const { return Rows(reader_.rows(batch)); }

 private:
  Reader<Columns> reader_;
};

}  // namespace perfhost::timeline
