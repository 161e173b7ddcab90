// Checks what a plugin hands over, before anything else reads it.
#pragma once

#include <perfhost/abi.h>

#include <perfhost/batch.hpp>

namespace perfhost::host {

/// Takes a batch whose columns are `schema`'s. Throws a Failure that says which rule it breaks.
Batch import_checked(perfhost_batch* batch, const Schema& schema);

}  // namespace perfhost::host
