// The built-in plugins that check-plugin puts around the one under test.
#pragma once

#include <string>
#include <vector>

#include "loader/plugin.hpp"

namespace perfhost::host {

/// - probe_parser reads probe_log().
/// - probe_columns fills every shared column of the vocabulary.
/// - probe_sink prints all values of all records.
std::vector<Plugin> probe_plugins();

/// Invented records with repeats, nulls and awkward text.
std::string probe_log();

}  // namespace perfhost::host
