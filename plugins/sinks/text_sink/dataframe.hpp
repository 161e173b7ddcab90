// A table laid out as pandas prints a DataFrame.
#pragma once

#include <string>
#include <vector>

namespace perfhost::text {

struct FrameColumn {
  std::string name;
  std::vector<std::string> cells;
  bool has_six_decimals = false;  ///< the zeros that end all of its cells are left out
};

/// The first column is the index. There must be one, and all must be equally long.
std::string dataframe_text(std::vector<FrameColumn> columns);

}  // namespace perfhost::text
