#include "library/arrow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <perfhost/detail/arrow.hpp>

#include "support/failure.hpp"

namespace perfhost::host {
namespace {

constexpr const char* struct_format = "+s";

const char* format_of(Type type) {
  switch (type) {
    case Type::boolean: return "b";
    case Type::integer: return "l";
    case Type::real: return "g";
    default: return "u";
  }
}

ArrowSchema export_node(const char* format, std::string name, std::vector<ArrowSchema> children) {
  struct PrivateData {
    std::string name;
    std::vector<ArrowSchema> children;
    std::vector<ArrowSchema*> pointers;
  };
  auto* held = new PrivateData{std::move(name), std::move(children), {}};
  for (ArrowSchema& child : held->children) held->pointers.push_back(&child);
  ArrowSchema node{format, held->name.c_str()};
  node.n_children = std::ssize(held->children);
  node.children = held->pointers.data();
  node.private_data = held;
  node.release = [](ArrowSchema* self) {
    const std::unique_ptr<PrivateData> owned(static_cast<PrivateData*>(self->private_data));
    for (ArrowSchema& child : owned->children) {
      if (child.release != nullptr) child.release(&child);
    }
    self->release = nullptr;
  };
  return node;
}

void check_status(ArrowArrayStream& stream, int status) {
  if (status == 0) return;
  const char* reason = stream.get_last_error(&stream);
  throw Failure(fmt::format("the partial results cannot be read: {}",
                            reason != nullptr ? reason : "their stream gives no reason"));
}

bool has_columns(ArrowArrayStream& stream, const Schema& schema) {
  ArrowSchema given{};
  check_status(stream, stream.get_schema(&stream, &given));
  const auto is_same = [](const Field& field, const ArrowSchema* child) {
    return child->name != nullptr && field.name == child->name &&
           std::string_view(child->format) == format_of(field.type);
  };
  const bool matches = std::string_view(given.format) == struct_format &&
                       std::equal(schema.begin(), schema.end(), given.children,
                                  given.children + given.n_children, is_same);
  given.release(&given);
  return matches;
}

/// A foreign array may be a slice, which a Column cannot be.
Batch copy_records(const ArrowArray& records, const Schema& schema) {
  std::vector<std::int32_t> rows(static_cast<std::size_t>(records.length));
  Batch batch(rows.size());
  for (std::size_t i = 0; i < schema.size(); ++i) {
    const ArrowArray& child = *records.children[i];
    std::iota(rows.begin(), rows.end(), static_cast<std::int32_t>(records.offset + child.offset));
    batch.set(i, take(detail::import_column(child, schema[i].type, nullptr), rows));
  }
  return batch;
}

}  // namespace

ArrowSchema export_schema(const Schema& schema) {
  std::vector<ArrowSchema> children;
  for (const Field& field : schema) {
    children.push_back(export_node(format_of(field.type), field.name, {}));
    children.back().flags = ARROW_FLAG_NULLABLE;
  }
  return export_node(struct_format, "", std::move(children));
}

ArrowArray export_records(const Batch& batch, const Schema& schema) {
  // Zeros serve an absent column of any type as its null mask, its values and its offsets.
  const auto zeros = std::make_shared<const std::vector<std::int64_t>>(batch.rows() + 1);
  const Column::Buffers nulls{reinterpret_cast<const std::uint8_t*>(zeros->data()), zeros->data(),
                              reinterpret_cast<const char*>(zeros->data())};
  std::vector<ArrowArray> children;
  for (std::size_t i = 0; i < schema.size(); ++i) {
    const Column& column = batch.column(i);
    children.push_back(detail::export_column(
        column.is_absent() ? Column(schema[i].type, batch.rows(), nulls, zeros) : column));
  }
  return detail::export_struct(batch.rows(), std::move(children));
}

std::vector<Batch> import_records(ArrowArrayStream& stream, const Schema& schema) {
  if (!has_columns(stream, schema)) {
    throw Failure("the partial results do not have the columns of the survey", exit_usage);
  }
  std::vector<Batch> batches;
  while (true) {
    ArrowArray next{};
    check_status(stream, stream.get_next(&stream, &next));
    if (next.release == nullptr) return batches;
    batches.push_back(copy_records(*detail::adopt(next), schema));
  }
}

}  // namespace perfhost::host
