// Which kernels count as the same when looking for repeats.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace perfhost::timeline {

struct KernelFacts {
  std::string engine, op, native_op, name, direction, shape;
};

/// How much of a kernel must be equal. A model's weights keep their shape when its input changes,
/// but a matmul's shape does not say which operand they are.
enum class Detail : std::uint8_t { exact, weights_right, weights_left, no_matmul_sizes };

inline constexpr std::array details{Detail::exact, Detail::weights_right, Detail::weights_left,
                                    Detail::no_matmul_sizes};

/// Numbers for the kernels of a log, each below the count of kernels.
struct Alphabet {
  std::vector<std::int32_t> symbol;   ///< equal for kernels that count as the same
  std::vector<std::int32_t> problem;  ///< also equal if only implementation or layout differ
};

Alphabet alphabet_of(const std::deque<KernelFacts>& kernels, Detail detail);

}  // namespace perfhost::timeline
