// The names and types of a stream's columns.
#pragma once

#include <perfhost/abi.h>

#include <cstddef>
#include <optional>
#include <perfhost/value.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perfhost {

/// What a column holds once several records are merged into one.
enum class Fold : std::int32_t {
  same = PERFHOST_FOLD_SAME,  ///< its value if that is the same throughout, else null
  sum = PERFHOST_FOLD_SUM,
  mean = PERFHOST_FOLD_MEAN,  ///< weighted by `calls`
  min = PERFHOST_FOLD_MIN,
  max = PERFHOST_FOLD_MAX,
  rate = PERFHOST_FOLD_RATE,  ///< mean weighted by `time_ms * calls`, which is right for GFLOP/s
};

struct Field {
  std::string name;
  Type type = Type::text;
  Fold fold = Fold::same;
  std::string help;
};

using Schema = std::vector<Field>;

inline std::optional<std::size_t> find_column(const Schema& schema, std::string_view name) {
  for (std::size_t i = 0; i < schema.size(); ++i) {
    if (schema[i].name == name) return i;
  }
  return std::nullopt;
}

namespace detail {

inline Field from_abi(const perfhost_column& column) {
  return {column.name, Type{column.type}, Fold{column.fold},
          column.help != nullptr ? column.help : ""};
}

/// The result points into `field`.
inline perfhost_column to_abi(const Field& field) {
  return {sizeof(perfhost_column),
          field.name.c_str(),
          field.help.c_str(),
          static_cast<std::int32_t>(field.type),
          static_cast<std::int32_t>(field.fold),
          PERFHOST_ROLE_UNSTATED};
}

/// A schema as the ABI's list of columns.
class ColumnList {
 public:
  explicit ColumnList(Schema schema) : schema_(std::move(schema)) {
    columns_.reserve(schema_.size());
    for (const Field& field : schema_) pointers_.push_back(&columns_.emplace_back(to_abi(field)));
    pointers_.push_back(nullptr);
  }
  ColumnList(const ColumnList&) = delete;
  ColumnList& operator=(const ColumnList&) = delete;

  const perfhost_column* const* data() const { return pointers_.data(); }

 private:
  Schema schema_;
  std::vector<perfhost_column> columns_;
  std::vector<const perfhost_column*> pointers_;
};

}  // namespace detail
}  // namespace perfhost
