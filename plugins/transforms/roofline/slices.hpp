// A GPU may be split among processes: into MIG instances, or AMD's compute partitions.
#pragma once

#include <optional>

#include "common/devices/catalog.hpp"

namespace perfhost::roofline {

/// The part of a card that a log ran on. Each figure is null if the log does not tell.
struct Slice {
  std::optional<double> cores;
  std::optional<double> memory_share;  ///< which is also its share of the bandwidth
};

/// Nothing if the log has the whole of `card`.
std::optional<Slice> slice_of(const devices::Device& card, const devices::LoggedDevice& logged);

}  // namespace perfhost::roofline
