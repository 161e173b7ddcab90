// Times that earlier runs measured: a heading, then `TIME_MS<tab>ARGUMENTS` on each line.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

namespace perfhost::benchdnn {

using Times = std::unordered_map<std::string, std::optional<double>>;

/// Empty if there is no such file. Throws OptionError for a file that is no cache.
Times read_cache(const std::string& path);

/// Each time is appended as it is measured, so an interrupted replay loses none.
void append_to_cache(const std::string& path, const std::string& line, double time_ms);

}  // namespace perfhost::benchdnn
