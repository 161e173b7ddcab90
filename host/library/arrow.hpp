// Flat batches to and from the Arrow C interfaces.
#pragma once

#include <perfhost/libperfhost.h>

#include <perfhost/batch.hpp>
#include <vector>

namespace perfhost::host {

ArrowSchema export_schema(const Schema& schema);

/// Shares the buffers of a flat batch.
ArrowArray export_records(const Batch& batch, const Schema& schema);

/// Copies all that is left of a stream. Throws a Failure unless its columns are `schema`'s.
std::vector<Batch> import_records(ArrowArrayStream& stream, const Schema& schema);

}  // namespace perfhost::host
