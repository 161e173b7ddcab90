// Decides what in one run corresponds to what in the other.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "common/query/profile/profile.hpp"

namespace perfhost::compare {

/// Layers that are compared as one. One of the sides may be empty.
struct Match {
  profile::Part before;
  profile::Part after;

  bool is_pair() const { return !before.empty() && !after.empty(); }
  const profile::Layer& either() const { return *(after.empty() ? before : after).front(); }
};

/// Pairs sources and scopes by name; if no name is shared, the two with most layers in common.
std::vector<Match> match_parts(const std::vector<profile::Part>& before,
                               const std::vector<profile::Part>& after);

/// Layers match only if their keys are equal. `side` is 0 for before and 1 for after.
using KeyOf = std::function<std::string(const profile::Layer&, std::size_t side)>;

/// Operation, direction and shape, or the name where there is no shape. Between libraries, a matrix
/// product is known by its sizes alone.
KeyOf default_key(const Match& parts);

/// In the order of the first run, then what the second added. Reorders come last, as one match.
std::vector<Match> match_layers(const Match& parts, const KeyOf& key_of);

}  // namespace perfhost::compare
