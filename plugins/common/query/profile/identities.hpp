// Tells kernels apart by value, across batches.
#pragma once

#include <cstdint>
#include <perfhost/binder.hpp>
#include <string>
#include <vector>

#include "common/query/relational/key_index.hpp"

namespace perfhost::profile {

/// Numbers, from 0 in the order first seen, the distinct kernels of each source, scope and event.
class Identities {
 public:
  /// Records that differ in one of the `further` columns get different numbers too.
  Identities(const Binder& binder, std::size_t input, const std::vector<std::string>& further);

  /// A number for each record; valid until the next call.
  const std::vector<std::int32_t>& number(const Batch& batch);

 private:
  std::vector<relational::KeyColumn> columns_;
  relational::KeyIndex index_;
  std::vector<std::int32_t> numbers_;
};

}  // namespace perfhost::profile
