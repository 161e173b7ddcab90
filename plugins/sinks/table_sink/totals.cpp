#include "totals.hpp"

#include <algorithm>

namespace perfhost::table {

void Totals::add(const Batch& batch, std::size_t row, const Weights& weights) {
  ++rows_;
  calls_ += weights.calls;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const auto& [field, index] = (*columns_)[i];
    if (field.fold == Fold::same || !is_number(field.type) || batch[index].is_null(row)) continue;
    const double value = batch[index].real(row);
    Sum& sum = sums_[i];
    const auto add_weighted = [&](double weight) {
      sum.value = sum.value.value_or(0) + (value * weight);
      sum.weight += weight;
    };
    switch (field.fold) {
      case Fold::min: sum.value = std::min(sum.value.value_or(value), value); break;
      case Fold::max: sum.value = std::max(sum.value.value_or(value), value); break;
      case Fold::mean: add_weighted(weights.calls); break;
      case Fold::rate: add_weighted(weights.time); break;
      default: add_weighted(1);
    }
  }
}

Value Totals::value(std::size_t column) const {
  const Field& field = (*columns_)[column].field;
  const Sum& sum = sums_[column];
  if (!sum.value || (field.fold != Fold::mean && field.fold != Fold::rate)) return Value(sum.value);
  // As in aggregate: work is spread over all calls, so that its product with `calls` is the total.
  const double weight = field.fold == Fold::mean && field.name != "time_ms" ? calls_ : sum.weight;
  return weight > 0 ? Value(*sum.value / weight) : Value();
}

}  // namespace perfhost::table
