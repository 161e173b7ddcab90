#include <algorithm>
#include <cmath>
#include <vector>

#include "accumulator.hpp"
#include "common/query/relational/order.hpp"

namespace perfhost::aggregate {
namespace {

/// Of a sample, with the update of Chan, Golub and LeVeque (1979), record by record.
class StandardDeviation final : public Accumulator {
 public:
  void grow(std::size_t groups) override { moments_.resize(groups); }

  void add(const Column& values, Table table, const Members& members) override {
    if (values.is_absent()) return;
    const Cells cells = members.by_record(values, table);
    for (const auto& [group, row, records, calls] : members.in(Table::calls)) {
      if (!cells.is_null(row))
        moments_[group].include({static_cast<double>(calls), cells.real(row), 0});
    }
  }

  Value result(Group group) const override {
    const Moments& moments = moments_[group];
    return moments.count > 1 ? Value(std::sqrt(moments.squares / (moments.count - 1))) : Value();
  }

  void save(Group group, StateWriter& state) const override {
    state << moments_[group].count << moments_[group].mean << moments_[group].squares;
  }

  void merge(Group group, StateReader& state) override {
    moments_[group].include({state.real(), state.real(), state.real()});
  }

 private:
  struct Moments {
    double count = 0;
    double mean = 0;
    double squares = 0;  // of the distances from the mean

    void include(const Moments& more) {
      if (more.count == 0) return;
      const double distance = more.mean - mean;
      const double share = more.count / (count + more.count);
      squares += more.squares + (distance * distance * count * share);
      mean += distance * share;
      count += more.count;
    }
  };

  std::vector<Moments> moments_;
};

/// A histogram with 128 buckets for each power of two, so that the values in one differ by less
/// than 1/128 of their size (as in DDSketch: Masson, Rim and Lee, 2019). Only buckets in use are
/// stored. Each knows its lowest and highest value, which makes small samples exact.
class Sketch {
 public:
  void add(double value, std::int64_t count) { include({value, value, count}); }

  /// Interpolates between the two nearest ranks, as NumPy and DuckDB's quantile_cont do.
  Value quantile(double fraction) const {
    std::int64_t count = 0;
    for (const Bucket& bucket : buckets_) count = add_calls(count, bucket.count);
    if (count == 0) return {};
    const double rank = fraction * static_cast<double>(count - 1);
    const auto below = static_cast<std::int64_t>(rank);
    return Value(std::lerp(at_rank(below), at_rank(below + 1), rank - std::floor(rank)));
  }

  void save(StateWriter& state) const {
    state << std::uint64_t{buckets_.size()};
    for (const Bucket& bucket : buckets_) state << bucket.low << bucket.high << bucket.count;
  }

  void merge(StateReader& state) {
    for (std::uint64_t left = state.word(); left > 0; --left) {
      include({state.real(), state.real(), add_calls(0, state.integer())});
    }
  }

 private:
  struct Bucket {
    double low;
    double high;
    std::int64_t count;
  };

  /// The sign, the exponent and the first 7 bits of the significand.
  static std::uint32_t key_of(double value) {
    return static_cast<std::uint32_t>(relational::ordinal(value) >> 45U);
  }

  void include(const Bucket& more) {
    if (more.count == 0 || !std::isfinite(more.low)) return;
    const std::uint32_t key = key_of(more.low);
    const auto at = std::ranges::lower_bound(
        buckets_, key, {}, [](const Bucket& bucket) { return key_of(bucket.low); });
    if (at == buckets_.end() || key_of(at->low) != key) {
      buckets_.insert(at, more);
    } else {
      *at = {std::min(at->low, more.low), std::max(at->high, more.high),
             add_calls(at->count, more.count)};
    }
  }

  double at_rank(std::int64_t rank) const {
    for (const auto& [low, high, count] : buckets_) {
      if (rank + 1 < count) {
        return std::lerp(low, high, static_cast<double>(rank) / static_cast<double>(count - 1));
      }
      if (rank < count) return high;
      rank -= count;
    }
    return buckets_.back().high;
  }

  std::vector<Bucket> buckets_;  // in rising order
};

class Quantile final : public Accumulator {
 public:
  explicit Quantile(double fraction) : fraction_(fraction) {}

  void grow(std::size_t groups) override { sketches_.resize(groups); }
  void add(const Column& values, Table table, const Members& members) override {
    if (values.is_absent()) return;
    for (const Member& member : members.in(table)) {
      if (!values.is_null(member.row))
        sketches_[member.group].add(values.real(member.row), member.calls);
    }
  }
  Value result(Group group) const override { return sketches_[group].quantile(fraction_); }
  void save(Group group, StateWriter& state) const override { sketches_[group].save(state); }
  void merge(Group group, StateReader& state) override { sketches_[group].merge(state); }

 private:
  double fraction_;
  std::vector<Sketch> sketches_;
};

}  // namespace

AccumulatorPtr standard_deviation() { return std::make_unique<StandardDeviation>(); }

AccumulatorPtr quantile(double fraction) { return std::make_unique<Quantile>(fraction); }

}  // namespace perfhost::aggregate
