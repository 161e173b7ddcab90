// The rows of one section. However many records arrive, it keeps a bounded few.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <perfhost/batch.hpp>
#include <string>
#include <vector>

#include "common/base/interner.hpp"
#include "plan.hpp"

namespace perfhost::html {

/// A timeline keeps the first iteration of each scope, and others keep their heaviest rows.
class Section {
 public:
  Section(Plan plan, std::size_t limit);

  std::size_t input() const { return plan_.input; }
  void consume(const Batch& batch);
  /// Appends the `Section` of page/report.js.
  void append_json(std::string& out);

 private:
  struct Row {
    double weight = 0;
    std::size_t order = 0;
    std::string json;
  };

  /// All records of one scope, kept or not.
  struct Scope {
    std::int64_t records = 0;
    double weight = 0;
    std::string first_source;
    std::int64_t first_iteration = 0;
    bool is_complete = false;  // a timeline has gone past its first iteration
  };

  static bool outranks(const Row& a, const Row& b);

  std::size_t column(std::string_view name) const;
  Scope& scope_of(const Batch& batch, std::size_t row);
  bool has_news(const Batch& batch) const;
  bool is_in_first_iteration(const Batch& batch, std::size_t row, Scope& scope) const;
  bool belongs(const Batch& batch, std::size_t row) const;
  Value condensed(const Value& value);
  void offer(const Batch& batch, std::size_t row, double weight);
  void append_columns(std::string& out) const;

  Plan plan_;
  /// It has many small rows. Their texts are numbers into `texts_`, and their times are rounded.
  bool is_dense_;
  std::size_t limit_;
  std::size_t max_bytes_;
  bool is_timeline_;
  present::Chosen weight_;  // without one, the first rows are kept
  std::size_t scope_, op_, source_, iteration_;
  std::map<std::string, Scope, std::less<>> scopes_;
  std::vector<Row> rows_;  // a heap, with the row that would go next on top
  std::size_t offered_ = 0;
  Dictionary texts_;
  std::map<std::string, std::int64_t> steps_seen_;  // by source
};

}  // namespace perfhost::html
