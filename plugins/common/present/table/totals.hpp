// Folds records into one row, each column as it declares.
#pragma once

#include <cstddef>
#include <optional>
#include <perfhost/batch.hpp>
#include <span>
#include <vector>

#include "common/present/chosen.hpp"

namespace perfhost::table {

/// What a record counts for in a mean, and in a rate.
struct Weights {
  double calls = 1;
  double timed_calls = 1;
  double time = 0;
};

class Totals {
 public:
  /// The columns must outlive this.
  explicit Totals(const std::vector<present::Chosen>& columns)
      : columns_(&columns), sums_(columns.size()) {}

  /// A row for each of `weights`, from `first` on.
  void add(const Batch& batch, std::size_t first, std::span<const Weights> weights);

  void add(const Totals& other);

  std::size_t rows() const { return rows_; }
  /// Null for a column that does not fold to a number.
  Value value(std::size_t column) const;
  /// Of a column of rates: the share of the time that has one. Else nothing.
  std::optional<double> rated_share(std::size_t column) const;

 private:
  struct Sum {
    std::optional<double> value;
    double weight = 0;

    void add(double more, Fold fold, double its_weight);
  };

  const std::vector<present::Chosen>* columns_;
  std::vector<Sum> sums_;
  std::size_t rows_ = 0;
  double calls_ = 0;
  double time_ = 0;
};

}  // namespace perfhost::table
