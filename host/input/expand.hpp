// From the words that name inputs to the files that they mean.
#pragma once

#include <string>
#include <vector>

#include "input/source.hpp"

namespace perfhost::host {

using Sources = std::vector<SourcePtr>;

/// A file, `-`, the files below a folder (hidden ones aside), or those that a pattern matches; the
/// last two in sorted order. Throws an InputFailure if there is none.
Sources expand_input(const std::string& word);

}  // namespace perfhost::host
