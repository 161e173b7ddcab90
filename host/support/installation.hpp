// Where perfhost's own files are.
#pragma once

#include <string>

#include "support/wording.hpp"

namespace perfhost::host {

/// An install tree, or the build tree that mirrors it.
struct Installation {
  std::string prefix;

  /// The one whose bin/ or lib/ holds this program or library.
  static Installation around(const std::string& binary);

  std::string plugin_directory() const { return prefix + "/lib/perfhost"; }
  std::string data_directory() const { return prefix + "/share/perfhost"; }
  std::string pipeline_directory() const { return data_directory() + "/pipelines"; }
};

/// The folders that PERFHOST_PATH lists.
Names pack_directories();

/// The sorted names, less the extension, of a folder's files with that extension.
Names stems_in(const std::string& folder, const std::string& extension);

/// `path` as seen from the working directory, if it starts in `directory` ("" is the same one).
std::string resolve(const std::string& directory, const std::string& path);

}  // namespace perfhost::host
