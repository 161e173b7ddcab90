// Settles the peaks for a record: from the options, then the device, the log, and a probe.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/reporter.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/devices/device.hpp"
#include "machines.hpp"
#include "options.hpp"

namespace perfhost::roofline {

/// What a record says about where it ran.
struct Platform {
  std::optional<std::string_view> engine, isa, device_name;
  std::optional<std::int64_t> threads;

  auto operator<=>(const Platform&) const = default;

  void declare(auto& column) {
    column("engine", engine, if_present);
    column("isa", isa, if_present);
    column("device_name", device_name, if_present);
    column("threads", threads, if_present);
  }
};

struct Roof {
  std::string name;  ///< for messages
  /// Each with its clock. Empty if the rates, the clock or the number of cores is unknown.
  std::vector<devices::Unit> units;
  double cores = 0;
  std::optional<double> peak_gbps;
  std::string_view wider_isa;  ///< the user's, if the log's is narrower

  /// Of the fastest unit for exactly this dtype.
  std::optional<double> peak_gflops(std::string_view dtype) const;
};

/// Reports what it assumed and what it lacks.
Roof settle_roof(const Platform& platform, const Options& options, const Machines& machines,
                 const Reporter& reporter);

}  // namespace perfhost::roofline
