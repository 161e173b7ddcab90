// From the words that name inputs to the files that they mean.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "input/source.hpp"
#include "support/wording.hpp"

namespace perfhost::host {

using Sources = std::vector<SourcePtr>;

struct Expansion {
  Sources sources;
  Names faults = {};    ///< a line for each word or file that cannot be read
  Names warnings = {};  ///< of runs that are there twice
};

/// Each path is a file, `-`, a folder or a pattern; the last two give their files in sorted order,
/// hidden ones aside. An archive gives its members, unless `is_read_whole(head)`.
Expansion expand_paths(const Names& paths,
                       const std::function<bool(std::string_view)>& is_read_whole);

}  // namespace perfhost::host
