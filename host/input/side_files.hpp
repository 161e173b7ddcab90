// The files that a command's plugins read beside its inputs.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "input/source.hpp"

namespace perfhost::host {

/// Each is unpacked once, however many stages and passes ask for it, so a pipe serves them all.
class SideFiles {
 public:
  /// The path of a regular file with the content. Throws a Failure that names `path`.
  const std::string& unpacked(const std::string& path);

  /// Where a file of that name is in the folder of an input, plain or packed.
  static std::optional<std::string> find_beside(const Source& input, const std::string& name);

 private:
  std::map<std::string, Source> files_;
};

}  // namespace perfhost::host
