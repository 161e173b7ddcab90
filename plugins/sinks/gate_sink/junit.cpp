#include "junit.hpp"

#include <fmt/core.h>

#include <perfhost/text.hpp>

#include "common/present/xml.hpp"

namespace perfhost::gate {

std::string junit_xml(const Outcome& outcome) {
  const bool failed = !outcome.faults.empty();
  std::string result =
      fmt::format("<system-out>{}</system-out>", present::xml_text(outcome.summary));
  if (outcome.is_skipped)
    result = fmt::format("<skipped message=\"{}\"/>", present::xml_text(outcome.summary));
  if (failed) {
    result = fmt::format("<failure message=\"{}\">", present::xml_text(outcome.summary));
    for (const std::string_view line : split(outcome.faults, '\n'))
      result += present::xml_text(line) + '\n';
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
                     failed ? 1 : 0, present::xml_text(outcome.title), result,
                     outcome.is_skipped ? 1 : 0);
}

}  // namespace perfhost::gate
