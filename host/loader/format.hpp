// A format file: regex_parser with its options set, under a name of its own.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "loader/plugin.hpp"
#include "pipeline/pipeline.hpp"

namespace re2 {
class RE2;
}

namespace perfhost::host {

struct Format {
  Settings options;
  std::string description;
  std::shared_ptr<const re2::RE2> pattern;

  /// Below that of a parser that is sure, and higher the more lines match.
  int score(std::string_view head) const;
};

/// Throws a Failure that says why the file is no usable format.
Plugin load_format(const std::string& file, const Plugin& regex_parser);

}  // namespace perfhost::host
