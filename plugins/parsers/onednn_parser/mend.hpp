// Timed lines whose layout is not the usual one, brought back to it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "layout.hpp"

namespace perfhost::onednn {

struct Mended {
  std::string descriptor;
  std::optional<double> time_ms;
};

/// For decimal commas, fields after the time, and a missing time. `text` is the descriptor with
/// all that follows it. Throws Malformed.
Mended mend(std::string_view text, Dialect dialect);

/// A ZenDNN record as the line that oneDNN would have printed.
std::string from_zendnn(std::string_view line);

}  // namespace perfhost::onednn
