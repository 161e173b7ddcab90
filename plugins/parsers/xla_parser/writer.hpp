// Makes the records of a profile.
#pragma once

#include "profile.hpp"
#include "records.hpp"

namespace perfhost::xla {

/// Call it once, after the last event. With `gives_spans`, launches and step marks are records too.
void write_records(Profile& profile, bool gives_spans, XlaRecords& records);

}  // namespace perfhost::xla
