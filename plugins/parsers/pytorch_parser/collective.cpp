#include "collective.hpp"

#include <algorithm>
#include <perfhost/model/collectives.hpp>
#include <perfhost/model/data_types.hpp>
#include <vector>

#include "work/types.hpp"

namespace perfhost::pytorch {
namespace {

/// Nothing if a factor is unknown or negative, or the product overflows.
std::optional<std::int64_t> times(std::optional<std::int64_t> a, std::optional<std::int64_t> b) {
  std::int64_t product = 0;
  if (!a || !b || *a < 0 || *b < 0 || __builtin_mul_overflow(*a, *b, &product)) return std::nullopt;
  return product;
}

std::optional<std::int64_t> element_bytes(std::string_view type) {
  const auto bits = model::bits_of(type);
  return bits ? std::optional<std::int64_t>(*bits / 8) : std::nullopt;
}

/// Of the arguments that are tensors, in order.
std::vector<std::int64_t> tensor_bytes(const Arguments& arguments) {
  std::vector<std::int64_t> sizes;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    std::optional<std::int64_t> bytes = element_bytes(arguments.type(position));
    for (const std::int64_t size : arguments.tensor(position)) bytes = times(bytes, size);
    if (bytes) sizes.push_back(*bytes);
  }
  return sizes;
}

}  // namespace

bool Collective::is_better_than(const Collective& outer) const {
  if (source == Source::none) return false;
  // The annotation of an all-gather has only its input, but the operator around it has the output.
  const bool lacks_size = source != Source::metadata && !message_bytes && outer.message_bytes;
  return source >= outer.source && (!lacks_size || op != outer.op);
}

Collective collective_of(const CollectiveMetadata& metadata) {
  if (metadata.name.empty()) return {};
  Collective collective{.source = Collective::Source::metadata,
                        .op = model::collective_named(metadata.name),
                        .group_size = trace::to_whole(metadata.group_size),
                        .process_group = std::string(metadata.group_name),
                        .group_ranks = std::string(metadata.group_ranks)};
  if (collective.group_size < 1) collective.group_size.reset();
  auto elements = trace::to_whole(metadata.input_elements);
  if (collective.op == model::op::all_gather) {
    const auto output = trace::to_whole(metadata.output_elements);
    elements = output ? output : times(elements, collective.group_size);
  }
  collective.message_bytes = times(elements, element_bytes(memory_type_named(metadata.dtype)));
  return collective;
}

Collective collective_of(std::string_view name, const Arguments& arguments) {
  const std::string_view op = model::collective_named(name);
  if (op == model::op::communication) return {};
  const bool is_annotation = contains(name, ":") && !contains(name, "::");
  Collective collective{is_annotation ? Collective::Source::annotation : Collective::Source::call,
                        op};
  const std::vector<std::int64_t> sizes = tensor_bytes(arguments);
  const bool changes_size = op == model::op::all_gather || op == model::op::reduce_scatter;
  if (changes_size && sizes.size() >= 2 && sizes[0] != sizes[1]) {
    collective.message_bytes = std::max(sizes[0], sizes[1]);
  } else if (!sizes.empty() && op != model::op::all_gather) {
    collective.message_bytes = sizes.front();
  }
  return collective;
}

}  // namespace perfhost::pytorch
