// What a trace says of a collective. Up to four events may describe one, each within the one
// before:
//   c10d::allreduce_, record_param_comms, nccl:all_reduce, and the kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "work/arguments.hpp"

namespace perfhost::pytorch {

struct Collective {
  /// From the least to the most reliable.
  enum class Source : std::uint8_t { none, call, annotation, metadata };

  Source source = Source::none;
  std::string_view op;
  std::optional<std::int64_t> message_bytes;  ///< of the whole buffer
  std::optional<std::int64_t> group_size;
  std::string process_group;
  std::string group_ranks;

  /// Whether it says more than `outer`, which is that of an event around it.
  bool is_better_than(const Collective& outer) const;
};

/// The arguments that newer versions give `record_param_comms` and the kernel, as text.
struct CollectiveMetadata {
  std::string_view name, dtype, input_elements, output_elements, group_size, group_name,
      group_ranks;
};

Collective collective_of(const CollectiveMetadata& metadata);
/// From the name and the tensors of an operator or annotation that is known to be of communication.
Collective collective_of(std::string_view name, const Arguments& arguments);

}  // namespace perfhost::pytorch
