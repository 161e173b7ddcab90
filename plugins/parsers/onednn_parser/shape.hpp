// Problem descriptors of every generation, rewritten in the current one.
#pragma once

#include <string>

#include "layout.hpp"

namespace perfhost::onednn {

/// Empty if the sizes are not known. `src_rank` is that of the input, or 0 if unknown.
std::string current_shape(std::string_view op, const Body& body, int src_rank, Marker marker);

/// False if the problem is evidently the start of a longer one.
bool looks_whole(const Body& body);

}  // namespace perfhost::onednn
