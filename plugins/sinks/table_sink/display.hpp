// UTF-8 text measured and cut in a terminal's columns.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::table {

std::size_t display_width(std::string_view text);

/// The longest start, or end, of `text` that is at most `width` wide.
std::string_view start_of(std::string_view text, std::size_t width);
std::string_view end_of(std::string_view text, std::size_t width);

/// Lines at most `width` wide, broken between words where possible.
std::vector<std::string> wrap(std::string_view text, std::size_t width);

}  // namespace perfhost::table
