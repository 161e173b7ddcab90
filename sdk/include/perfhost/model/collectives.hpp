// Collective operations: their kinds by any library's name, and the bandwidth that they imply.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/model/operations.hpp>
#include <string>
#include <string_view>

namespace perfhost::model {

/// The `op` for a name such as `nccl:_all_gather_base`, which must be known to be of communication.
/// It is `communication` where the name does not tell: NCCL's SendRecv kernel runs all-to-all too.
inline std::string_view collective_named(std::string_view name) {
  const std::string spelling = spelling_of(name);
  if (contains(spelling, "sendrecv")) return op::communication;
  if (contains(spelling, "crossdevicereduce") || contains(spelling, "quickreduce"))
    return op::all_reduce;
  for (const std::string_view kind :
       {op::all_reduce, op::all_gather, op::reduce_scatter, op::all_to_all, op::broadcast, op::send,
        op::recv, op::reduce}) {
    if (contains(spelling, spelling_of(kind))) return kind;
  }
  return op::communication;
}

/// Whether no rank can finish it before the last one has begun.
constexpr bool makes_ranks_meet(std::string_view kind) {
  return kind == op::all_reduce || kind == op::all_gather || kind == op::reduce_scatter ||
         kind == op::all_to_all;
}

/// Bus bandwidth over algorithm bandwidth, as in doc/PERFORMANCE.md of NVIDIA's nccl-tests.
constexpr std::optional<double> bus_factor(std::string_view kind,
                                           std::optional<std::int64_t> ranks) {
  if (kind == op::communication) return std::nullopt;
  if (!makes_ranks_meet(kind)) return 1;
  if (ranks.value_or(0) < 1) return std::nullopt;
  const double others_share = static_cast<double>(*ranks - 1) / static_cast<double>(*ranks);
  return kind == op::all_reduce ? 2 * others_share : others_share;
}

}  // namespace perfhost::model
