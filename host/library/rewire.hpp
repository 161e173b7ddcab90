// Turns a pipeline that writes into one that hands its records to the caller, whole or in phases.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/diagnostics.hpp"
#include "library/survey.hpp"
#include "pipeline/wiring.hpp"

namespace perfhost::host {

using Stages = std::vector<WiredStage>;

// All of these throw a Failure with exit_usage.

/// Replaces the sinks by a tap on the stage with this id, and drops the stages that it does not
/// need. With no id, the tap gets what the first csv_sink would, or else the first sink.
void end_in_tap(Stages& stages, const std::optional<std::string>& id, Catalog& catalog,
                Listener& listener);

/// Keeps, of stages that end in a tap, what can run on each input alone. Tells whether that ends in
/// the partial phase of a stage. The parser gives the `parsed` columns too.
bool keep_partial_phase(Stages& stages, const SurveyedColumns::OfStage& parsed);

/// Keeps the rest, behind a feed.
void keep_merge_phase(Stages& stages, const SurveyedColumns::OfStage& partial);

}  // namespace perfhost::host
