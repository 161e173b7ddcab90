#include "junit.hpp"

#include <fmt/core.h>

#include <perfhost/text.hpp>

namespace perfhost::gate {
namespace {

// XML 1.0 has no way to write most control characters, or U+FFFE and U+FFFF.
std::string xml_line(std::string_view line) {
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

}  // namespace

std::string junit_xml(const Outcome& outcome) {
  const bool failed = !outcome.faults.empty();
  std::string result = fmt::format("<system-out>{}</system-out>", xml_line(outcome.summary));
  if (outcome.is_skipped)
    result = fmt::format("<skipped message=\"{}\"/>", xml_line(outcome.summary));
  if (failed) {
    result = fmt::format("<failure message=\"{}\">", xml_line(outcome.summary));
    for (const std::string_view line : split(outcome.faults, '\n')) result += xml_line(line) + '\n';
    result += "</failure>";
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="{0}" errors="0">
  <testsuite name="perfhost" tests="1" failures="{0}" errors="0" skipped="{3}">
    <testcase classname="perfhost" name="{1}">
      {2}
    </testcase>
  </testsuite>
</testsuites>
)",
                     failed ? 1 : 0, xml_line(outcome.title), result, outcome.is_skipped ? 1 : 0);
}

}  // namespace perfhost::gate
