// `perfhost check-plugin`: whether a plugin keeps the rules of the ABI.
#pragma once

#include <cstdint>
#include <string>

#include "support/failure.hpp"
#include "support/installation.hpp"

namespace perfhost::host {

struct PluginCheck {
  std::string file;
  Names samples;
  Names sets;  ///< OPTION=VALUE
  Names plugin_path;
  std::int64_t timeout_s = 30;
};

/// Prints a line for each check, from a child process that may crash or hang.
ExitCode check_in_child(const Installation& installation, const PluginCheck& check);

}  // namespace perfhost::host
