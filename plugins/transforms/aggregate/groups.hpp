// All that an aggregate knows of its groups.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "accumulator.hpp"
#include "common/query/expression/expression.hpp"
#include "common/query/relational/key_index.hpp"
#include "times.hpp"

namespace perfhost::aggregate {

/// An accumulator and what feeds it.
struct Measure {
  std::string meaning;  ///< tells it from all others, in any stage
  AccumulatorPtr accumulator;
  std::size_t column = no_column;                  ///< the input column that it folds, or else
  std::optional<expression::Expression> argument;  ///< what the user asked for
  bool is_active = false;                          ///< if not, it takes neither time nor memory
};

class Groups {
 public:
  Groups(const Binder& binder, const std::vector<std::string>& by);

  /// The columns of `by`, then scope and event.
  const std::vector<relational::KeyColumn>& key_columns() const { return key_columns_; }
  const Times& times() const { return times_; }
  /// The result stays where it is.
  Measure& add_measure(Measure measure) { return measures_.emplace_back(std::move(measure)); }
  void activate_all();

  void add(const Batch& records);
  void merge(const Batch& partials, std::size_t state_column);

  std::size_t size() const { return index_.size(); }
  Value key(Group group, std::size_t position) const {
    return index_.value(group, position, key_columns_[position].type);
  }
  std::string state(Group group) const;

  /// For each group, a number from 0 for its scope and event.
  const std::vector<relational::KeyId>& parts() const { return parts_; }

 private:
  relational::KeyIds resolve(const Batch& batch);
  void note_parts(const Batch& batch, const relational::KeyIds& groups);

  std::vector<relational::KeyColumn> key_columns_;
  std::vector<relational::KeyColumn> part_columns_;  // scope and event
  DigestIndex part_index_;
  std::vector<relational::KeyId> parts_;
  std::string key_meaning_;
  relational::KeyIndex index_;
  Times times_;
  std::deque<Measure> measures_;
  std::int64_t total_calls_ = 0;
};

}  // namespace perfhost::aggregate
