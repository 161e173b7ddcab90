// The JUnit XML that CI systems show as test results.
#pragma once

#include <string>

namespace perfhost::gate {

struct Outcome {
  std::string title;
  std::string summary;
  std::string faults;       ///< a line for each record at fault; empty if the check passed
  bool is_skipped = false;  ///< nothing was checked
};

/// A suite with the one test case.
std::string junit_xml(const Outcome& outcome);

}  // namespace perfhost::gate
