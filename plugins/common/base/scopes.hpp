// What the column `scope` says. Its parts are separated by slashes, and in a trace with devices the
// last is `host`, `device` or `device N`.
#pragma once

#include <perfhost/text.hpp>
#include <string>
#include <string_view>

namespace perfhost {

struct ScopeParts {
  std::string_view process;  ///< what a host and its devices share
  bool is_host = false;      ///< it only feeds the devices
  bool is_device = false;
};

constexpr ScopeParts split_scope(std::string_view scope) {
  const std::size_t slash = scope.rfind('/');
  const bool has_one_part = slash == std::string_view::npos;
  const std::string_view last = has_one_part ? scope : scope.substr(slash + 1);
  const bool is_host = last == "host";
  const bool is_device = last == "device" || last.starts_with("device ");
  if (!is_host && !is_device) return {scope};
  return {scope.substr(0, has_one_part ? 0 : slash), is_host, is_device};
}

/// For messages: "run.log", or "run.log (rank 1)".
inline std::string part_name(std::string_view source, std::string_view scope) {
  return printable(source) + (scope.empty() ? "" : " (" + printable(scope) + ')');
}

}  // namespace perfhost
