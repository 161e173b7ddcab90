// What the name of a layer's implementation says about the machine and the precision.
#pragma once

#include <perfhost/record.hpp>
#include <string_view>

namespace perfhost::openvino {

/// Sets `impl`, `engine`, `isa` and `dtype`, as far as `exec_type` tells them.
void describe_exec_type(std::string_view exec_type, Kernel& kernel);

}  // namespace perfhost::openvino
