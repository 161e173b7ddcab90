// Outputs whose names end in .gz, .zst, .xz or .bz2.
#pragma once

#include <string>
#include <string_view>

#include "support/file.hpp"

namespace perfhost::host {

bool names_compressed_file(std::string_view path);

/// Writes the file at `plain` to `packed`, as `path` asks. False, with errno set, if that fails.
bool compress(const std::string& plain, const File& packed, std::string_view path);

}  // namespace perfhost::host
