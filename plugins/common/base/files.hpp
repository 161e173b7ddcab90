// The names of inputs, and the small files beside them.
#pragma once

#include <fstream>
#include <perfhost/text.hpp>
#include <sstream>
#include <string>
#include <string_view>

#include "common/base/text.hpp"

namespace perfhost {

constexpr std::string_view file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

/// With its last slash; empty for a bare name.
constexpr std::string_view folder_of(std::string_view path) {
  return path.substr(0, path.rfind('/') + 1);
}

/// The name that a file had before it was compressed.
constexpr std::string_view unpacked_name(std::string_view path) {
  for (const std::string_view ending : {".gz", ".zst", ".xz", ".bz2"}) {
    if (consume_suffix(path, ending)) break;
  }
  return path;
}

/// For a path that the Binder gave.
inline std::string content_of(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(content).str();
}

}  // namespace perfhost
