// A comparison in words.
#pragma once

#include <perfhost/reporter.hpp>
#include <string>
#include <vector>

#include "rows.hpp"

namespace perfhost::compare {

/// The one to tell of first: of the gravest verdict, a device before its host, the largest change.
const Judgement& foremost(const std::vector<Judgement>& all);

/// Paragraphs, of which the first is the verdict.
std::string answer_for(const Judgement& lead, const Row& largest_change,
                       const std::vector<Judgement>& all);

/// The warnings and notes of each. With `conclusions`, a note gives each verdict.
void report(const std::vector<Judgement>& all, const Rules& rules, bool conclusions,
            const Reporter& reporter);

}  // namespace perfhost::compare
