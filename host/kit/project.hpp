// `perfhost new-plugin`: a CMake project from the SDK's templates.
#pragma once

#include <string>

#include "support/installation.hpp"

namespace perfhost::host {

/// Makes the folder `name` in the working directory, and gives the text that says what to do next.
std::string create_project(const Installation& installation, const std::string& kind,
                           const std::string& name);

}  // namespace perfhost::host
