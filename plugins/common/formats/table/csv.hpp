// What csv_sink and csv_parser agree on, so that a round trip loses nothing.
#pragma once

#include <string>
#include <string_view>

namespace perfhost::csv {

/// The character that the option `delimiter` names. Throws OptionError if it cannot separate cells.
char delimiter_from(const std::string& option);

/// Appends text as a cell: in quotes where RFC 4180 needs them or it only looks like a number,
/// and after an apostrophe if a spreadsheet would run it as a formula.
void append_text(std::string& out, std::string_view text, char delimiter);

/// Without the apostrophe that append_text() puts before a formula.
std::string_view unguarded(std::string_view cell);

}  // namespace perfhost::csv
