#include <algorithm>
#include <deque>
#include <limits>
#include <vector>

#include "accumulator.hpp"
#include "wide_sum.hpp"

namespace perfhost::aggregate {
namespace {

class Count final : public Accumulator {
 public:
  void grow(std::size_t groups) override { counts_.resize(groups); }
  void add(const Column& values, Table table, const Members& members) override {
    for (const Member& member : members.in(table)) {
      if (!values.is_null(member.row)) counts_[member.group] += member.records;
    }
  }
  Value result(Group group) const override { return Value(counts_[group]); }
  void save(Group group, StateWriter& state) const override { state << counts_[group]; }
  void merge(Group group, StateReader& state) override {
    counts_[group] = add_calls(counts_[group], state.integer());
  }

 private:
  std::vector<std::int64_t> counts_;
};

class IntegerSum final : public Accumulator {
 public:
  void grow(std::size_t groups) override {
    sums_.resize(groups);
    known_.resize(groups);
  }

  void add(const Column& values, Table table, const Members& members) override {
    if (values.is_absent()) return;
    for (const Member& member : members.in(table)) {
      if (values.is_null(member.row)) continue;
      sums_[member.group] += Int128{values.value(member.row).integer()} * member.records;
      known_[member.group] = true;
    }
  }

  Value result(Group group) const override {
    const auto sum = static_cast<std::int64_t>(sums_[group]);
    if (sum != sums_[group]) throw Error("a sum of ints is over 9e18; write sum(float(x))");
    return known_[group] ? Value(sum) : Value();
  }

  void save(Group group, StateWriter& state) const override {
    write_wide(state << std::uint64_t{known_[group]}, sums_[group]);
  }

  void merge(Group group, StateReader& state) override {
    if (state.word() != 0) known_[group] = true;
    add_wide(sums_[group], read_wide(state));
  }

 private:
  std::vector<Int128> sums_;
  std::vector<bool> known_;
};

/// A weighted sum of floats. A group holds just one value and its weight until a second value
/// comes.
class WeightedSum : public Accumulator {
 public:
  explicit WeightedSum(std::int64_t Member::* weight) : weight_(weight) {}

  void grow(std::size_t groups) final { terms_.resize(groups); }

  void add(const Column& values, Table table, const Members& members) final {
    if (values.is_absent()) return;
    for (const Member& member : members.in(table)) {
      if (!values.is_null(member.row))
        add_to(terms_[member.group], values.real(member.row), member.*weight_);
    }
  }

  void save(Group group, StateWriter& state) const final {
    const Terms& terms = terms_[group];
    state << static_cast<std::uint64_t>(terms.values) << terms.weight << terms.only;
    if (terms.values == Values::several) sums_[terms.sum].save(state);
  }

  void merge(Group group, StateReader& state) final {
    Terms& terms = terms_[group];
    const auto values = static_cast<Values>(state.word());
    const std::int64_t weight = state.integer();
    const std::int64_t merged_weight = add_calls(terms.weight, weight);
    const double only = state.real();
    if (values == Values::one) add_to(terms, only, weight);
    if (values == Values::several) widen(terms).merge(state);
    terms.weight = merged_weight;
  }

 protected:
  std::int64_t weight_of(Group group) const { return terms_[group].weight; }

  /// Exactly the value, if there is only one and the divisor is its weight.
  Value sum_over(Group group, std::int64_t divisor) const {
    const Terms& terms = terms_[group];
    if (terms.values == Values::none) return {};
    if (terms.values == Values::one && terms.weight == divisor) return Value(terms.only);
    if (divisor == 0) return {};
    long double sum = 0;
    if (terms.values == Values::several) {
      sum = sums_[terms.sum].value();
    } else if (terms.weight != 0) {
      sum = terms.only * static_cast<long double>(terms.weight);
    }
    return Value(static_cast<double>(sum / static_cast<long double>(divisor)));
  }

 private:
  enum class Values : std::uint8_t { none, one, several };
  struct Terms {
    double only = 0;
    std::int64_t weight = 0;
    std::uint32_t sum = 0;  // index into sums_
    Values values = Values::none;
  };

  void add_to(Terms& terms, double value, std::int64_t weight) {
    if (terms.values == Values::none) {
      terms.values = Values::one;
      terms.only = value;
    } else if (terms.values == Values::several || value != terms.only) {
      widen(terms).add(value, weight);
    }
    terms.weight += weight;
  }

  WideSum& widen(Terms& terms) {
    if (terms.values != Values::several) {
      terms.sum = static_cast<std::uint32_t>(sums_.size());
      sums_.emplace_back().add(terms.only, terms.weight);
      terms.values = Values::several;
    }
    return sums_[terms.sum];
  }

  std::int64_t Member::* weight_;
  std::vector<Terms> terms_;
  std::deque<WideSum> sums_;
};

class RealSum final : public WeightedSum {
 public:
  RealSum() : WeightedSum(&Member::records) {}
  Value result(Group group) const override { return sum_over(group, 1); }
};

class MeanOfKnown final : public WeightedSum {
 public:
  MeanOfKnown() : WeightedSum(&Member::calls) {}
  Value result(Group group) const override { return sum_over(group, weight_of(group)); }
};

class MeanPerCall final : public WeightedSum {
 public:
  explicit MeanPerCall(const Times& times) : WeightedSum(&Member::calls), times_(times) {}
  Value result(Group group) const override { return sum_over(group, times_.weight(group)); }

 private:
  const Times& times_;
};

/// Its weights differ from record to record, so it goes through them in order.
class MeanOverTime final : public Accumulator {
 public:
  explicit MeanOverTime(std::size_t time_column) : time_column_(time_column) {}

  void grow(std::size_t groups) override { rates_.resize(groups); }

  void add(const Column& values, Table table, const Members& members) override {
    if (values.is_absent()) return;
    const Cells cells = members.by_record(values, table);
    const Cells times = members.batch()[time_column_];
    for (const auto& [group, row, records, calls] : members.in(Table::calls)) {
      if (cells.is_null(row)) continue;
      const double rate = cells.real(row);
      const double weight = times.is_null(row) ? 0 : times.real(row) * static_cast<double>(calls);
      rates_[group].include({rate * weight, weight, rate, rate});
    }
  }

  Value result(Group group) const override {
    const Rates& rates = rates_[group];
    if (rates.low == rates.high) return Value(rates.low);
    return rates.weight > 0 ? Value(rates.sum / rates.weight) : Value();
  }

  void save(Group group, StateWriter& state) const override {
    const Rates& rates = rates_[group];
    state << rates.sum << rates.weight << rates.low << rates.high;
  }

  void merge(Group group, StateReader& state) override {
    rates_[group].include({state.real(), state.real(), state.real(), state.real()});
  }

 private:
  struct Rates {
    double sum = 0;
    double weight = 0;
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    void include(const Rates& more) {
      *this = {sum + more.sum, weight + more.weight, std::min(low, more.low),
               std::max(high, more.high)};
    }
  };

  std::size_t time_column_;
  std::vector<Rates> rates_;
};

}  // namespace

AccumulatorPtr count_of_values() { return std::make_unique<Count>(); }

AccumulatorPtr sum_of(Type type) {
  if (type == Type::real) return std::make_unique<RealSum>();
  return std::make_unique<IntegerSum>();
}

AccumulatorPtr mean_of_known() { return std::make_unique<MeanOfKnown>(); }

AccumulatorPtr mean_per_call(const Times& times) { return std::make_unique<MeanPerCall>(times); }

AccumulatorPtr mean_over_time(const Times& times) {
  return std::make_unique<MeanOverTime>(times.time_column());
}

}  // namespace perfhost::aggregate
