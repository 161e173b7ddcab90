#include "totals.hpp"

#include <algorithm>

namespace perfhost::table {

[[gnu::flatten]] void Totals::add(const Batch& batch, std::size_t first,
                                  std::span<const Weights> weights) {
  rows_ += weights.size();
  for (const Weights& of_row : weights) calls_ += of_row.calls;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const auto& [field, index] = (*columns_)[i];
    if (field.fold == Fold::same || !is_number(field.type)) continue;
    const Cells cells = batch[index];
    Sum sum = sums_[i];
    for (std::size_t row = first; row < first + weights.size(); ++row) {
      if (!cells.is_null(row)) sum.add(cells.real(row), field.fold, weights[row - first]);
    }
    sums_[i] = sum;
  }
}

void Totals::Sum::add(double more, Fold fold, const Weights& weights) {
  const auto add_weighted = [&](double by) {
    value = value.value_or(0) + (more * by);
    weight += by;
  };
  switch (fold) {
    case Fold::min: value = std::min(value.value_or(more), more); break;
    case Fold::max: value = std::max(value.value_or(more), more); break;
    case Fold::mean: add_weighted(weights.calls); break;
    case Fold::rate: add_weighted(weights.time); break;
    default: add_weighted(1);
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
