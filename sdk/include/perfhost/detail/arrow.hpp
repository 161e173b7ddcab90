// Batches to and from the ABI, without copying their buffers.
#pragma once

#include <perfhost/abi.h>

#include <array>
#include <memory>
#include <perfhost/batch.hpp>
#include <vector>

namespace perfhost::detail {

/// An array that owns its share of a column's buffers, so it may outlive its parent.
inline ArrowArray export_leaf(std::size_t size, Column::Buffers buffers, bool is_text,
                              std::shared_ptr<const void> owner) {
  struct Held {
    std::array<const void*, 3> buffers;
    std::shared_ptr<const void> owner;
  };
  auto* held = new Held{{buffers.validity, buffers.values, buffers.characters}, std::move(owner)};
  ArrowArray array{};
  array.length = static_cast<std::int64_t>(size);
  array.null_count = buffers.validity != nullptr ? -1 : 0;
  array.n_buffers = is_text ? 3 : 2;
  array.buffers = held->buffers.data();
  array.private_data = held;
  array.release = [](ArrowArray* self) {
    delete static_cast<Held*>(self->private_data);
    self->release = nullptr;
  };
  return array;
}

inline ArrowArray export_column(const Column& column) {
  return export_leaf(column.size(), column.buffers(), column.type() == Type::text, column.owner());
}

inline void release(ArrowArray& array) {
  if (array.release != nullptr) array.release(&array);
}

inline ArrowArray export_struct(std::size_t rows, std::vector<ArrowArray> children) {
  struct Held {
    std::vector<ArrowArray> children;
    std::vector<ArrowArray*> pointers;
    const void* validity = nullptr;
  };
  auto* held = new Held{std::move(children), {}};
  held->pointers.reserve(held->children.size());
  for (ArrowArray& child : held->children) held->pointers.push_back(&child);
  ArrowArray array{};
  array.length = static_cast<std::int64_t>(rows);
  array.n_buffers = 1;
  array.buffers = &held->validity;
  array.n_children = static_cast<std::int64_t>(held->children.size());
  array.children = held->pointers.data();
  array.private_data = held;
  array.release = [](ArrowArray* self) {
    const std::unique_ptr<Held> owned(static_cast<Held*>(self->private_data));
    for (ArrowArray& child : owned->children) release(child);
    self->release = nullptr;
  };
  return array;
}

/// A batch for one call across the ABI. Releases what the callee did not take.
class ExportedBatch {
 public:
  explicit ExportedBatch(const Batch& batch) {
    std::vector<ArrowArray> kernels;
    std::vector<ArrowArray> calls;
    if (!batch.is_flat()) {
      const Keys& keys = batch.keys();
      calls.push_back(
          export_leaf(batch.rows(), {nullptr, keys.span().data()}, false, keys.owner()));
      call_children_.push_back({PERFHOST_KEY, 0});
    }
    for (std::size_t i = 0; i < batch.width(); ++i) {
      if (batch.column(i).is_absent()) continue;
      const bool per_kernel = batch.table(i) == Table::kernels;
      (per_kernel ? kernels : calls).push_back(export_column(batch.column(i)));
      (per_kernel ? kernel_children_ : call_children_)
          .push_back(
              {static_cast<std::int32_t>(i), static_cast<std::int32_t>(batch.column(i).type())});
    }
    batch_.struct_size = sizeof batch_;
    if (!batch.is_flat()) batch_.kernels = export_struct(batch.kernels(), std::move(kernels));
    batch_.calls = export_struct(batch.rows(), std::move(calls));
    batch_.kernel_children = kernel_children_.data();
    batch_.call_children = call_children_.data();
  }
  ExportedBatch(const ExportedBatch&) = delete;
  ExportedBatch& operator=(const ExportedBatch&) = delete;
  ~ExportedBatch() {
    release(batch_.kernels);
    release(batch_.calls);
  }

  perfhost_batch* get() { return &batch_; }

 private:
  perfhost_batch batch_{};
  std::vector<perfhost_child> kernel_children_;
  std::vector<perfhost_child> call_children_;
};

/// Takes the array from its holder; it is released with the last copy of the result.
inline std::shared_ptr<ArrowArray> adopt(ArrowArray& array) {
  std::shared_ptr<ArrowArray> owner(new ArrowArray(array), [](ArrowArray* adopted) {
    release(*adopted);
    delete adopted;
  });
  array.release = nullptr;
  return owner;
}

inline Column import_column(const ArrowArray& array, Type type, std::shared_ptr<const void> owner) {
  const Column::Buffers buffers{
      array.null_count != 0 ? static_cast<const std::uint8_t*>(array.buffers[0]) : nullptr,
      array.buffers[1], type == Type::text ? static_cast<const char*>(array.buffers[2]) : nullptr};
  return {type, static_cast<std::size_t>(array.length), buffers, std::move(owner)};
}

/// Takes the arrays of a valid batch.
inline Batch import_batch(perfhost_batch& from) {
  const auto calls = adopt(from.calls);
  const auto kernels = adopt(from.kernels);
  const auto rows = static_cast<std::size_t>(calls->length);
  Batch batch(rows);
  if (rows == 0) return batch;
  for (std::int64_t i = 0; i < calls->n_children; ++i) {
    if (from.call_children[i].column != PERFHOST_KEY) continue;
    const auto* keys = static_cast<const std::int32_t*>(calls->children[i]->buffers[1]);
    batch = Batch(Keys({keys, rows}, calls), static_cast<std::size_t>(kernels->length));
  }
  const auto add = [&](const std::shared_ptr<ArrowArray>& owner, const perfhost_child* children,
                       Table table) {
    // From the last, so that the batch grows to its width at once.
    for (std::int64_t i = owner->n_children - 1; i >= 0; --i) {
      if (children[i].column == PERFHOST_KEY) continue;
      const auto index = static_cast<std::size_t>(children[i].column);
      batch.set(index, import_column(*owner->children[i], Type{children[i].type}, owner), table);
    }
  };
  add(calls, from.call_children, Table::calls);
  if (!batch.is_flat()) add(kernels, from.kernel_children, Table::kernels);
  return batch;
}

}  // namespace perfhost::detail
