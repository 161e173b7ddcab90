// What an HLO instruction does, as the columns of its record.
#pragma once

#include <string_view>

#include "hlo.hpp"
#include "records.hpp"

namespace perfhost::xla {

/// Sets the operation, the types, the shape and the work. Only products have flops.
void describe_instruction(const Program& program, const Instruction& instruction,
                          XlaKernel& kernel);

/// Sets the operation where there is no HLO, from a name such as `while.5` and a TPU's
/// `hlo_category`, which may be empty.
void describe_by_name(std::string_view name, std::string_view hlo_category, XlaKernel& kernel);

/// Sets `op_name` and what it tells: the module and the pass.
void set_op_name(std::string_view op_name, XlaKernel& kernel);

/// Whether the instructions that it calls have events of their own.
constexpr bool holds_others(std::string_view opcode) {
  return opcode == "while" || opcode == "call" || opcode == "conditional";
}

}  // namespace perfhost::xla
