// The commands. Each takes the words after its name, and gives the exit code or throws a Failure.
#pragma once

#include "support/failure.hpp"
#include "support/installation.hpp"

namespace perfhost::host {

ExitCode run_command(const Installation& installation, const Names& words);
ExitCode check_command(const Installation& installation, const Names& words);
ExitCode list_command(const Installation& installation, const Names& words);
ExitCode describe_command(const Installation& installation, const Names& words);

ExitCode new_plugin_command(const Installation& installation, const Names& words);
ExitCode check_plugin_command(const Installation& installation, const Names& words);

/// Prints how the commands are called.
ExitCode print_usage();

}  // namespace perfhost::host
