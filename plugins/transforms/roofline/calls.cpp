// This step sees every call of a log, so it works on plain arrays. NaN stands for null, and spreads
// through the arithmetic as null should.
#include "calls.hpp"

#include <cmath>
#include <limits>
#include <memory>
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

  /// The place of each column in the step's batches.
  enum Index : std::size_t { kind, mean, min, count, dense, useful, moved, ideal, peak };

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
  }
};

/// A column as a number for each record. One of the kernels table is converted once per kernel.
class Numbers {
 public:
  Numbers(const Batch& batch, std::size_t index)
      : Numbers(batch, index, [](const Column& column, std::size_t row) {
          return column.is_null(row) ? unknown : column.real(row);
        }) {}

  Numbers(const Batch& batch, std::size_t index, auto convert) {
    const bool per_kernel = batch.table(index) == Table::kernels;
    if (per_kernel) keys_ = batch.keys().span().data();
    values_.resize(per_kernel ? batch.kernels() : batch.rows());
    const Column& column = batch.column(index);
    for (std::size_t row = 0; row < values_.size(); ++row) values_[row] = convert(column, row);
  }

  double operator[](std::size_t row) const { return values_[keys_ != nullptr ? keys_[row] : row]; }

 private:
  std::vector<double> values_;
  const std::int32_t* keys_ = nullptr;
};

/// `value_at(row)` for each row, null where that is not finite.
Column tabulate(std::size_t rows, auto value_at) {
  struct Storage {
    std::vector<double> values;
    std::vector<std::uint8_t> validity;
  };
  auto storage = std::make_shared<Storage>();
  storage->values.resize(rows);
  storage->validity.resize((rows + 7) / 8);
  double* const values = storage->values.data();
  for (std::size_t first = 0; first < rows; first += 8) {
    unsigned valid = 0;
    for (std::size_t row = first; row < std::min(first + 8, rows); ++row) {
      values[row] = value_at(row);
      valid |= unsigned{std::isfinite(values[row])} << (row - first);
    }
    storage->validity[first / 8] = static_cast<std::uint8_t>(valid);
  }
  return {Type::real, rows, {storage->validity.data(), values}, storage};
}

/// The time to rate; null for anything but an execution.
std::vector<double> rated_times(const Batch& batch) {
  const Numbers executed(batch, Timed::kind, [](const Column& event, std::size_t row) {
    return event.is_null(row) || event.text(row) == "exec" ? 1 : unknown;
  });
  const Numbers mean(batch, Timed::mean);
  const Numbers min(batch, Timed::min);
  std::vector<double> times(batch.rows());
  for (std::size_t row = 0; row < times.size(); ++row) {
    times[row] = executed[row] * (std::isnan(min[row]) ? mean[row] : min[row]);
  }
  return times;
}

/// Kernels may skip the taps on padding, so those are no evidence.
bool beats_the_peak(const Batch& batch, const Numbers& flops, const std::vector<double>& time_ms) {
  const Numbers useful(batch, Timed::useful);
  const Numbers peak_gflops(batch, Timed::peak);
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    const double most = well_over_peak * peak_gflops[row] * 1e6 * time_ms[row];
    if (flops[row] > most && !(useful[row] <= most) && time_ms[row] >= shortest_reliable_ms) {
      return true;
    }
  }
  return false;
}

Batch rate_calls(const Batch& batch, const Reporter& reporter) {
  const std::vector<double> time_ms = rated_times(batch);
  const Numbers calls(batch, Timed::count);
  const Numbers flops(batch, Timed::dense);
  const Numbers bytes(batch, Timed::moved);
  const Numbers ideal_ms(batch, Timed::ideal);
  if (beats_the_peak(batch, flops, time_ms)) {
    reporter.warn(
        "some kernels ran well over the compute peak, so the device is probably wrong; check "
        "--device, --isa, --cores and --frequency");
  }

  const auto lost_ms = [&](std::size_t row) {
    const double excess = time_ms[row] - ideal_ms[row];
    return (excess < 0 ? 0 : excess) * calls[row];
  };
  const std::size_t rows = batch.rows();
  return {rows,
          {tabulate(rows, [&](std::size_t row) { return flops[row] / (time_ms[row] * 1e6); }),
           tabulate(rows, [&](std::size_t row) { return bytes[row] / (time_ms[row] * 1e6); }),
           tabulate(rows, [&](std::size_t row) { return 100 * ideal_ms[row] / time_ms[row]; }),
           tabulate(rows, lost_ms)}};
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
