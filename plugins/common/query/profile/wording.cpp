#include "common/query/profile/wording.hpp"

#include <fmt/core.h>

#include <cmath>
#include <perfhost/text.hpp>

namespace perfhost::profile {

std::string in_ms(double ms) {
  int decimals = 0;
  for (double size = std::fabs(ms); size > 0 && size < 100 && decimals < 6; size *= 10) ++decimals;
  return fmt::format("{:.{}f} ms", ms, decimals);
}

std::string part_name(std::string_view source, std::string_view scope) {
  return printable(scope.empty() ? std::string(source) : fmt::format("{} ({})", source, scope));
}

std::string joined(const std::vector<std::string>& texts, std::string_view separator) {
  std::string all;
  for (const std::string& text : texts) {
    if (!all.empty() && !text.empty()) all += separator;
    all += text;
  }
  return all;
}

}  // namespace perfhost::profile
