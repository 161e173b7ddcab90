// This step sees every call of a log, so it does the least for each. NaN stands for null, and
// spreads through the arithmetic as null should.
#include "calls.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <perfhost/model/accuracy.hpp>
#include <vector>

namespace perfhost::roofline {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

// Timers resolve about a microsecond, and peaks are rough, so less than this proves nothing.
constexpr double shortest_reliable_ms = 0.01;
constexpr double well_over_peak = 1.15;

struct Timed {
  std::optional<std::string_view> event;
  std::optional<double> time_ms, min_ms, calls, flops, useful_flops, bytes, ideal_ms, peak_gflops;
  std::optional<std::string_view> accuracy;

  /// The place of each column in the step's batches.
  enum Index : std::size_t { kind, mean, min, count, dense, useful, moved, ideal, peak, bias };

  void declare(auto& column) {
    column("event", event, if_present);
    column("time_ms", time_ms);
    column("min_ms", min_ms, if_present);
    column("calls", calls, if_present);
    column("flops", flops, if_present);
    column("useful_flops", useful_flops, if_present);
    column("bytes", bytes, if_present);
    column("ideal_ms", ideal_ms);
    column("peak_gflops", peak_gflops);
    column("work_accuracy", accuracy);
  }
};

/// All that a rating needs besides the call's mean time.
struct Terms {
  bool is_execution;
  double min_ms, calls, megaflops, megabytes, ideal_ms;
  double suspect_below_ms;  ///< a shorter call is well over the compute peak
};

Terms terms_of(const Batch& batch, std::size_t row) {
  const auto number = [&](Timed::Index column) {
    const Cells cells = batch[column];
    return cells.is_null(row) ? unknown : cells.real(row);
  };
  const Cells event = batch[Timed::kind];
  // Kernels may skip the taps on padding, so those are no evidence of a wrong peak.
  // Nor is a count that may be too high.
  const Cells accuracy = batch[Timed::bias];
  const bool is_needed =
      accuracy.is_null(row) || accuracy.text(row) == name_of(model::Accuracy::lower_bound);
  const double needed_flops =
      is_needed ? std::fmin(number(Timed::dense), number(Timed::useful)) : unknown;
  return {.is_execution = event.is_null(row) || event.text(row) == "exec",
          .min_ms = number(Timed::min),
          .calls = number(Timed::count),
          .megaflops = number(Timed::dense) / 1e6,
          .megabytes = number(Timed::moved) / 1e6,
          .ideal_ms = number(Timed::ideal),
          .suspect_below_ms = needed_flops / 1e6 / (well_over_peak * number(Timed::peak))};
}

/// The columns of a Rating, filled row by row. What is not finite is null.
class Ratings {
 public:
  static constexpr std::size_t width = 4;

  explicit Ratings(std::size_t rows) : rows_(rows), storage_(std::make_shared<Storage>()) {
    storage_->values = std::make_unique_for_overwrite<double[]>(width * rows);
    storage_->validity.resize(width * mask_bytes());
  }

  void set(std::size_t row, const std::array<double, width>& values) {
    double* const first = storage_->values.get() + row;
#pragma GCC unroll 4
    for (std::size_t column = 0; column < width; ++column) first[column * rows_] = values[column];
  }

  Batch finish() {
    Batch batch(rows_);
    for (std::size_t column = 0; column < width; ++column) {
      const double* const values = storage_->values.get() + (column * rows_);
      std::uint8_t* const validity = storage_->validity.data() + (column * mask_bytes());
      const std::size_t whole = rows_ / 8;
      for (std::size_t byte = 0; byte < whole; ++byte) {
        validity[byte] = finite_bits(values + (byte * 8), 8);
      }
      validity[whole] = finite_bits(values + (whole * 8), rows_ % 8);
      batch.set(column, {Type::real, rows_, {validity, values}, storage_});
    }
    return batch;
  }

 private:
  struct Storage {
    std::unique_ptr<double[]> values;
    std::vector<std::uint8_t> validity;
  };

  static std::uint8_t finite_bits(const double* values, std::size_t count) {
    unsigned bits = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < count; ++i) bits |= unsigned{std::isfinite(values[i])} << i;
    return static_cast<std::uint8_t>(bits);
  }

  std::size_t mask_bytes() const { return (rows_ / 8) + 1; }

  std::size_t rows_;
  std::shared_ptr<Storage> storage_;
};

Batch rate_rows(const Batch& batch, const Reporter& reporter, auto terms_at) {
  const Cells mean_ms = batch[Timed::mean];
  Ratings ratings(batch.rows());
  bool is_suspect = false;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    const Terms& terms = terms_at(row);
    double time_ms = terms.min_ms;
    if (std::isnan(time_ms) && !mean_ms.is_null(row)) time_ms = mean_ms.real(row);
    if (!terms.is_execution) time_ms = unknown;
    is_suspect |= time_ms < terms.suspect_below_ms && time_ms >= shortest_reliable_ms;
    const double excess_ms = std::max(time_ms - terms.ideal_ms, 0.0);  // keeps a NaN on its left
    ratings.set(row, {terms.megaflops / time_ms, terms.megabytes / time_ms,
                      100 * terms.ideal_ms / time_ms, excess_ms * terms.calls});
  }
  if (is_suspect) {
    reporter.warn(
        "some kernels ran well over the compute peak, so the device is probably wrong; check "
        "--device, --isa, --cores and --frequency");
  }
  return ratings.finish();
}

Batch rate_calls(const Batch& batch, const Reporter& reporter) {
  constexpr std::array<std::size_t, 9> term_columns{Timed::kind,  Timed::min,    Timed::count,
                                                    Timed::dense, Timed::useful, Timed::moved,
                                                    Timed::ideal, Timed::peak,   Timed::bias};
  if (!batch.all_per_kernel(term_columns)) {
    return rate_rows(batch, reporter, [&](std::size_t row) { return terms_of(batch, row); });
  }
  const Batch kernels = batch.kernel_table();
  std::vector<Terms> terms(kernels.rows());
  for (std::size_t kernel = 0; kernel < terms.size(); ++kernel) {
    terms[kernel] = terms_of(kernels, kernel);
  }
  return rate_rows(batch, reporter,
                   [&](std::size_t row) -> const Terms& { return terms[batch.key(row)]; });
}

}  // namespace

void add_call_step(Binder& binder, const Options& options) {
  std::vector<std::size_t> reads = binder.reader<Timed>().columns();
  if (options.time == "mean") {
    reads[Timed::min] = no_column;
  } else if (reads[Timed::min] == no_column) {
    binder.stage().note(
        "the input has no min_ms, so each record's own time is rated; put aggregate first to rate "
        "each kernel's fastest call");
  }
  binder.step(reads, schema_of<Rating>(), rate_calls);
}

}  // namespace perfhost::roofline
