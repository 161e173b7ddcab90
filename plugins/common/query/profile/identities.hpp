// Tells kernels apart by value, across batches.
#pragma once

#include <perfhost/binder.hpp>
#include <string>
#include <vector>

#include "common/query/relational/key_index.hpp"

namespace perfhost::profile {

/// Numbers, from 0 in the order first seen, the distinct kernels of each source, scope and event.
/// It keeps only their digests.
class Identities {
 public:
  /// Records that differ in one of the `further` columns get different numbers too.
  Identities(const Binder& binder, std::size_t input, const std::vector<std::string>& further);

  relational::KeyIds number(const Batch& batch);

 private:
  std::vector<relational::KeyColumn> columns_;
  DigestIndex index_;
};

}  // namespace perfhost::profile
