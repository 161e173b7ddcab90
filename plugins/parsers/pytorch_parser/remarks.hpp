// What the reader of a trace's records should know about them.
#pragma once

#include "records.hpp"
#include "setup.hpp"
#include "timeline.hpp"

namespace perfhost::pytorch {

/// Of what the trace lacks.
void warn_of_gaps(const Timeline& trace, bool is_cut, const OperatorRecords& records);

/// Throws an Error if the capture fits none of the trace's replays, and warns if it fits only some.
void check_replays(const ReplayCount& replays, const Setup& setup, const OperatorRecords& records);

/// Of work that an option would let perfhost count.
void explain_missing_work(const Timeline& trace, const Events& events,
                          const OperatorRecords& records);

/// Of what makes a sum of its records differ from the time of its steps.
void explain_sums(const Timeline& trace, const Events& events, const OperatorRecords& records);

}  // namespace perfhost::pytorch
