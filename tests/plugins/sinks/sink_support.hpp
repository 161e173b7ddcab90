// Runs a sink on a table of records.
#pragma once

#include "support/run.hpp"

namespace perfhost::test {

/// Writes `table` as in.csv, and reads it into the stage `use` with `keys`.
inline Result run_sink(const Folder& folder, std::string_view use, std::string_view keys,
                       std::string_view table) {
  folder.write("in.csv", table);
  folder.write("sink.toml", stage("csv_parser") + stage(use, keys));
  return folder.perfhost({"run", "sink.toml", "in.csv"});
}

inline Result run_sink(std::string_view use, std::string_view keys, std::string_view table) {
  return run_sink(Folder(), use, keys, table);
}

}  // namespace perfhost::test
