// Values as JSON (RFC 8259).
#pragma once

#include <perfhost/value.hpp>
#include <string>
#include <string_view>

namespace perfhost::present {

/// Appends `text`, which is UTF-8, in quotes. Control characters and `<` are escaped, so the result
/// is also inert on a terminal and inside an HTML script element.
void append_json_text(std::string& out, std::string_view text);

/// JSON has no infinity or NaN, so they become null.
void append_json(std::string& out, const Value& value);

/// Appends `"name":`, after a comma unless an object has just been opened.
void append_json_key(std::string& out, std::string_view name);

}  // namespace perfhost::present
