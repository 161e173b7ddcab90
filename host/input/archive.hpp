// tar, zip, xz and bzip2, through libarchive.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "input/stream.hpp"

namespace perfhost::host {

inline constexpr std::size_t archive_head_bytes = 512;

/// Whether an unpacked input that starts so is a tar or a zip. A spreadsheet is none.
bool holds_files(std::string_view head);

/// Gives each regular file of the archive at `path` that is not hidden. Its name is relative and
/// has no `..`. Throws InputFailure.
void for_each_member(const std::string& path,
                     const std::function<void(const std::string& name, Stream&)>& visit);

bool is_xz_or_bzip2(std::string_view start);
StreamPtr unpack_xz_or_bzip2(StreamPtr packed);

}  // namespace perfhost::host
