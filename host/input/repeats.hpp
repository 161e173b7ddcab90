// A folder often holds one run twice: through a link, compressed too, or as our own output.
#pragma once

#include "input/expand.hpp"

namespace perfhost::host {

/// Adds a warning for each. A file that the user named stays, however often that is.
void leave_out_repeats(Expansion& inputs);

}  // namespace perfhost::host
