#include "engine/validate.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <numeric>
#include <perfhost/detail/arrow.hpp>

#include "support/failure.hpp"

namespace perfhost::host {
namespace {

constexpr std::size_t min_batch_size = offsetof(perfhost_batch, call_children) + sizeof(void*);

template <class... Arguments>
[[noreturn]] void reject(fmt::format_string<Arguments...> fault, Arguments&&... arguments) {
  throw Failure(fmt::format("the plugin gave an invalid batch: {}",
                            fmt::format(fault, std::forward<Arguments>(arguments)...)));
}

void check_leaf(const ArrowArray* array, std::int64_t length, std::int64_t buffers,
                std::string_view name) {
  if (array == nullptr) reject("the array of {} is NULL", name);
  if (array->length != length) {
    reject("{} has length {} in a table of length {}", name, array->length, length);
  }
  if (array->offset != 0) reject("{} has offset {}, not 0", name, array->offset);
  if (array->n_buffers != buffers || array->n_children != 0 || array->dictionary != nullptr) {
    reject("{} does not have the layout of its type", name);
  }
  if (array->buffers == nullptr || array->buffers[1] == nullptr ||
      (array->null_count > 0 && array->buffers[0] == nullptr)) {
    reject("{} lacks a buffer", name);
  }
}

void check_text(const ArrowArray& array, std::string_view name) {
  const std::span offsets(static_cast<const std::int32_t*>(array.buffers[1]), array.length + 1);
  if (offsets.front() < 0 || !std::is_sorted(offsets.begin(), offsets.end())) {
    reject("the text offsets of {} are negative or decrease", name);
  }
  const auto* characters = static_cast<const char*>(array.buffers[2]);
  if (characters == nullptr && offsets.back() > 0) reject("{} lacks a buffer", name);
  if (is_ascii({characters + offsets.front(), characters + offsets.back()})) return;
  for (std::size_t row = 0; row + 1 < offsets.size(); ++row) {
    if (!is_utf8({characters + offsets[row], characters + offsets[row + 1]})) {
      reject("row {} of {} is not UTF-8", row, name);
    }
  }
}

class BatchChecker {
 public:
  explicit BatchChecker(const Schema& schema) : schema_(schema), seen_(schema.size()) {}

  /// Says whether every kernel is used.
  bool check(const perfhost_batch& batch) {
    check_table(batch.calls, batch.call_children, "calls");
    if (batch.kernels.length == 0 && keys_ == nullptr) return true;
    if (keys_ == nullptr) reject("it has kernels, but no key");
    check_table(batch.kernels, batch.kernel_children, "kernels");
    std::vector<char> is_used(batch.kernels.length);
    for (const std::int32_t key : std::span(keys_, batch.calls.length)) {
      if (static_cast<std::uint32_t>(key) >= is_used.size()) {
        reject("key {} is outside its {} kernels", key, is_used.size());
      }
      is_used[key] = 1;
    }
    return std::find(is_used.begin(), is_used.end(), 0) == is_used.end();
  }

 private:
  void check_table(const ArrowArray& table, const perfhost_child* children, std::string_view name) {
    if (table.release == nullptr) reject("{} is missing or released", name);
    if (table.length < 0 || table.length > std::numeric_limits<std::int32_t>::max()) {
      reject("{} has length {}", name, table.length);
    }
    if (table.offset != 0) reject("{} has offset {}, not 0", name, table.offset);
    if (table.n_children > 0 && (table.children == nullptr || children == nullptr)) {
      reject("{} lacks its children", name);
    }
    for (std::int64_t i = 0; i < table.n_children; ++i) {
      if (children[i].column == PERFHOST_KEY && name == "calls" && keys_ == nullptr) {
        check_leaf(table.children[i], table.length, 2, "the key");
        if (table.children[i]->null_count > 0) reject("a key is null");
        keys_ = static_cast<const std::int32_t*>(table.children[i]->buffers[1]);
      } else {
        check_column(table.children[i], table.length, children[i]);
      }
    }
  }

  void check_column(const ArrowArray* array, std::int64_t length, perfhost_child child) {
    const auto index = static_cast<std::size_t>(child.column);
    if (index >= schema_.size())
      reject("column {} is not among its {}", child.column, schema_.size());
    const Field& field = schema_[index];
    if (seen_[index]) reject("{} is given twice", field.name);
    seen_[index] = true;
    if (Type{child.type} != field.type) {
      reject("{} has type {}, but was declared as {}", field.name, name_of(Type{child.type}),
             name_of(field.type));
    }
    check_leaf(array, length, field.type == Type::text ? 3 : 2, field.name);
    if (field.type == Type::text) check_text(*array, field.name);
  }

  const Schema& schema_;
  std::vector<bool> seen_;
  const std::int32_t* keys_ = nullptr;
};

}  // namespace

Batch import_checked(perfhost_batch* batch, const Schema& schema) {
  if (batch == nullptr || batch->struct_size < min_batch_size)
    reject("its struct_size is too small");
  if (batch->calls.length == 0) return Batch();
  const bool uses_all_kernels = BatchChecker(schema).check(*batch);
  Batch imported = detail::import_batch(*batch);
  if (uses_all_kernels) return imported;
  std::vector<std::int32_t> rows(imported.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return imported.take(rows);
}

}  // namespace perfhost::host
