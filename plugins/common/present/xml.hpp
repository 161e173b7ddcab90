// Text within XML.
#pragma once

#include <string>
#include <string_view>

namespace perfhost::present {

/// One line, for an element or an attribute in double quotes. Control characters are spelled out.
std::string xml_text(std::string_view line);

}  // namespace perfhost::present
