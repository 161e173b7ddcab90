// What an MIOpenDriver command runs.
#pragma once

#include <perfhost/record.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::rocm::miopen {

struct Command {
  Kernel kernel;                        ///< without a direction
  std::vector<std::string> directions;  ///< one for each call; an unknown one is empty
  bool is_timed_once = false;
};

/// `words` follow the program's name, and `prefix` is what the library wrote before it.
/// Throws Malformed.
Command describe_command(const std::vector<std::string_view>& words, std::string_view prefix);

/// The direction that a name such as `Backward Data` or `miopenConvolutionForward` holds, if any.
std::string direction_in(std::string_view text);

}  // namespace perfhost::rocm::miopen
