#include "common/present/table/totals.hpp"

#include <algorithm>

namespace perfhost::table {
namespace {

bool is_mean_time(const Field& field) { return field.name == "time_ms" || field.name == "mean_ms"; }

}  // namespace

[[gnu::flatten]] void Totals::add(const Batch& batch, std::size_t first,
                                  std::span<const Weights> weights) {
  rows_ += weights.size();
  for (const Weights& of_row : weights) {
    calls_ += of_row.calls;
    time_ += of_row.time;
  }
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const auto& [field, index] = (*columns_)[i];
    if (field.fold == Fold::same || !is_number(field.type)) continue;
    const Cells cells = batch[index];
    const auto weight_of = [fold = field.fold, is_time = is_mean_time(field)](const Weights& row) {
      if (fold == Fold::mean) return is_time ? row.timed_calls : row.calls;
      return fold == Fold::rate ? row.time : 1;
    };
    Sum sum = sums_[i];
    for (std::size_t row = first; row < first + weights.size(); ++row) {
      if (!cells.is_null(row))
        sum.add(cells.real(row), field.fold, weight_of(weights[row - first]));
    }
    sums_[i] = sum;
  }
}

void Totals::add(const Totals& other) {
  rows_ += other.rows_;
  calls_ += other.calls_;
  time_ += other.time_;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const auto& [value, weight] = other.sums_[i];
    if (!value) continue;
    const double earlier = sums_[i].weight;
    sums_[i].add(*value, (*columns_)[i].field.fold, 1);
    sums_[i].weight = earlier + weight;
  }
}

std::optional<double> Totals::rated_share(std::size_t column) const {
  const bool is_rate =
      (*columns_)[column].field.fold == Fold::rate && sums_[column].value && time_ > 0;
  return is_rate ? std::optional(sums_[column].weight / time_) : std::nullopt;
}

void Totals::Sum::add(double more, Fold fold, double its_weight) {
  if (fold == Fold::min) {
    value = std::min(value.value_or(more), more);
  } else if (fold == Fold::max) {
    value = std::max(value.value_or(more), more);
  } else {
    value = value.value_or(0) + (more * its_weight);
    weight += its_weight;
  }
}

Value Totals::value(std::size_t column) const {
  const Field& field = (*columns_)[column].field;
  const Sum& sum = sums_[column];
  if (!sum.value || (field.fold != Fold::mean && field.fold != Fold::rate)) return Value(sum.value);
  // As in aggregate: work is spread over all calls, so that its product with `calls` is the total.
  const double weight = field.fold == Fold::mean && !is_mean_time(field) ? calls_ : sum.weight;
  return weight > 0 ? Value(*sum.value / weight) : Value();
}

}  // namespace perfhost::table
