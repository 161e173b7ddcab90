// The instructions that multiply: dots, convolutions, and the calls of libraries that do either.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hlo.hpp"

namespace perfhost::xla {

struct Product {
  std::string_view op, direction;
  std::string shape;  ///< empty where the common notation cannot say it
  std::string_view src_type, wei_type, dst_type;
  double flops = 0;  ///< counted densely
};

/// Nothing for any other instruction. Throws model::Uncountable.
std::optional<Product> product_of(const Instruction& instruction);

}  // namespace perfhost::xla
