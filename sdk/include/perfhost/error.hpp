// What a plugin throws. The SDK turns it into a report, so nothing crosses the ABI.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace perfhost {

/// Fails the bind (exit 2) or the run (exit 1). Give the offending value and the remedy; the host
/// adds the stage and the place.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An Error that the host shows at the line of the pipeline that sets `option`.
class OptionError : public Error {
 public:
  OptionError(std::string option, const std::string& message)
      : Error(message), option_(std::move(option)) {}
  const std::string& option() const { return option_; }

 private:
  std::string option_;
};

/// Skips the line that a parser is reading. Lines are counted under `reason`, a short fixed phrase;
/// `detail` is shown for the first few and defaults to the line itself.
class Malformed : public Error {
 public:
  explicit Malformed(const std::string& reason, std::string detail = {})
      : Error(reason), detail_(std::move(detail)) {}
  const std::string& detail() const { return detail_; }

 private:
  std::string detail_;
};

/// Unwinds a plugin after a failure that the host already knows of. Let it pass.
class Stopped : public std::exception {};

}  // namespace perfhost
