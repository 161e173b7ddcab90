// Bounds the layers of a log whose shapes never stop changing, as a server's do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <perfhost/binder.hpp>
#include <string>
#include <vector>

#include "common/query/relational/key_index.hpp"

namespace perfhost::profile {

/// A site is an operation at one position of an iteration, whatever its sizes. Each kernel there
/// but the first is a variant. A source and scope has a layer for each of its first `max_variants`;
/// of the later ones, those of one site share a layer.
class Sites {
 public:
  static constexpr std::size_t max_variants = 16384;

  /// Records that differ in one of the `further` columns are at different sites.
  Sites(const Binder& binder, std::size_t input, const std::vector<std::string>& further);

  /// For the first record of a kernel. Null if it gets a layer of its own; else where the number of
  /// the shared layer is kept, which is `no_id` until the caller sets it.
  Id* shared_layer(const Batch& batch, std::size_t row);

 private:
  struct Site {
    Id part;
    Id shared_layer = no_id;
  };

  std::vector<relational::KeyColumn> part_columns_, columns_;
  std::size_t event_column_, stored_column_;
  DigestIndex parts_, digests_;
  std::vector<std::size_t> variants_;  // by part
  std::deque<Site> sites_;             // by digest
};

}  // namespace perfhost::profile
