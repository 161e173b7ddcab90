// The host's side of the ABI's named extensions.
#pragma once

namespace perfhost::host {

/// The table of functions with that name, which is constant; null if there is none.
const void* find_extension(const char* name);

}  // namespace perfhost::host
