#include "common/present/xml.hpp"

#include <perfhost/text.hpp>

namespace perfhost::present {

// XML 1.0 has no way to write most control characters, or U+FFFE and U+FFFF.
std::string xml_text(std::string_view line) {
  const std::string shown = printable(line);
  std::string escaped;
  for (std::string_view rest = shown; !rest.empty();) {
    if (consume(rest, "\xEF\xBF\xBE") || consume(rest, "\xEF\xBF\xBF")) {
      escaped += "\xEF\xBF\xBD";
      continue;
    }
    switch (rest.front()) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += rest.front();
    }
    rest.remove_prefix(1);
  }
  return escaped;
}

}  // namespace perfhost::present
