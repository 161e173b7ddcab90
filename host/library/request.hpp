// A perfhost_request, checked and copied, and its execution.
#pragma once

#include <perfhost/libperfhost.h>

#include <optional>
#include <string>
#include <vector>

#include "engine/job.hpp"
#include "library/channel.hpp"

namespace perfhost::host {

struct Request {
  /// Throws a Failure.
  explicit Request(const perfhost_request& given);

  std::optional<std::string> pipeline;
  std::optional<std::string> pipeline_text;
  std::optional<std::string> stage;
  Arguments arguments;
  JobOptions options;
  std::int32_t phase;
  SurveyedColumns columns;
  std::vector<Batch> partials;
};

/// Runs to the end on this thread, but leaves it to the caller to end the channel. Throws.
void execute(Request request, Channel& channel);

}  // namespace perfhost::host
