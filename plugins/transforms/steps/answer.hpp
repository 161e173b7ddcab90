// What the figures of some steps come to, in a few sentences.
#pragma once

#include <span>
#include <string>

#include "measure.hpp"

namespace perfhost::steps {

/// Paragraphs, between line feeds. There must be a step.
std::string answer_for(std::span<const StepFigures> steps, bool lacks_warmup);

}  // namespace perfhost::steps
