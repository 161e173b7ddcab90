// The symbols that a shared object offers to others.
#pragma once

#include <string>

#include "support/wording.hpp"

namespace perfhost::host {

/// Of a 64-bit ELF file, stripped or not. Throws a Failure for any other file.
Names exported_symbols(const std::string& file);

}  // namespace perfhost::host
