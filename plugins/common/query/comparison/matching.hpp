// Decides which layers of one run correspond to which of the other.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "common/query/comparison/runs.hpp"

namespace perfhost::comparison {

/// Layers that are compared as one. One of the sides may be empty.
struct Match {
  Layers before;
  Layers after;

  bool is_pair() const { return !before.empty() && !after.empty(); }
  const Layer& either() const { return *(after.empty() ? before : after).front(); }
  bool is_reorder() const;
};

/// Layers match only if their keys are equal.
using KeyOf = std::function<std::string(const Layer&)>;

/// The user's, if layers have one. Else operation, direction and shape, or the name where there is
/// no shape. Between libraries, a matrix product is known by its sizes alone.
KeyOf key_for(const Match& parts);

enum class Reorders : bool { as_one, apart };

/// In the order of the first run, then what the second added. As one match, reorders come last.
std::vector<Match> match_layers(const Match& parts, Reorders reorders = Reorders::as_one);

/// The same order, but all layers of one key make one match.
std::vector<Match> match_keys(const Match& parts, const KeyOf& key_of);

/// By key_for(), with all reorders as one.
std::vector<Match> match_kernels(const Match& parts);

}  // namespace perfhost::comparison
