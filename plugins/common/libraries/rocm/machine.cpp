#include "common/libraries/rocm/machine.hpp"

#include <algorithm>
#include <array>
#include <perfhost/text.hpp>

namespace perfhost::rocm {
namespace {

constexpr std::array banner_starts{"rocBLAS-commit-hash:",
                                   "Tensile-commit-hash:",
                                   "rocBLAS info:",
                                   "rocblas-bench INFO:",
                                   "hipBLASLt git version:",
                                   "Git Version:",
                                   "maxGridDimX",
                                   "Rotating buffer",
                                   "Is supported",
                                   "-----"};

void keep_if_same(std::optional<std::string>& known, std::string_view value) {
  known = !known || *known == value ? value : "";
}

}  // namespace

bool Machine::read(std::string_view line) {
  line = trim(line);
  if (consume(line, "rocBLAS version:") || consume(line, "hipBLASLt version:")) {
    version_ = trim(line);
  } else if (consume(line, "Query device success")) {
    line = cut(line, '(').after;
    target_ = consume(line, "Target device ID is ") ? consume_while(line, is_digit) : "";
    name_ = architecture_ = std::nullopt;
  } else if (consume(line, "Device ID ")) {
    const auto [number, text] = cut(line, ':');
    if (target_.empty() || target_ == trim(number)) read_device(text);
  } else {
    return (line.starts_with("with ") && contains(line, "SCLK")) ||
           std::ranges::any_of(banner_starts, [&](auto start) { return line.starts_with(start); });
  }
  return true;
}

void Machine::read_device(std::string_view text) {
  const std::size_t token = std::min(text.rfind("gfx"), text.size());
  keep_if_same(name_, trim(text.substr(0, token)));
  keep_if_same(architecture_, trim(cut(text.substr(token), ':').before));
}

void Machine::describe(Kernel& kernel) const {
  kernel.library_version = version_;
  kernel.device_name = name_.value_or("");
  if (kernel.isa.empty()) kernel.isa = architecture_.value_or("");
}

}  // namespace perfhost::rocm
