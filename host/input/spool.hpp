// A stream's bytes in a temporary file, for those who need to seek.
#pragma once

#include <limits>
#include <optional>
#include <string>

#include "input/stream.hpp"
#include "support/temporary.hpp"

namespace perfhost::host {

/// Only its user can read the file, which goes with this object.
class Spool {
 public:
  /// Reads the stream to its end. Throws InputFailure, also if it has over `most` bytes.
  explicit Spool(Stream& stream, std::size_t most = std::numeric_limits<std::size_t>::max());

  const std::string& path() const { return temporary_->path(); }

 private:
  std::optional<Temporary> temporary_;
};

}  // namespace perfhost::host
