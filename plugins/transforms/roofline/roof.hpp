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
  std::optional<std::string_view> engine, isa, device_name, capability;
  std::optional<std::int64_t> threads, cores, memory_bytes;
  std::optional<double> clock_ghz, highest_clock_ghz, peak_gflops, peak_gbps;

  auto operator<=>(const Platform&) const = default;

  void declare(auto& column) {
    column("engine", engine);
    column("isa", isa);
    column("device_name", device_name);
    column("threads", threads);
    column("device_capability", capability);
    column("device_cores", cores);
    column("device_memory_bytes", memory_bytes);
    column("clock_ghz", clock_ghz);
    column("device_clock_ghz", highest_clock_ghz);
    column("device_peak_gflops", peak_gflops);
    column("device_peak_gbps", peak_gbps);
  }
};

struct Roof {
  std::string name;  ///< for messages
  /// Of the fastest unit for each dtype. Empty if the rates, the clock or the number of cores is
  /// unknown.
  devices::Rates peak_gflops = {};
  devices::Rates achievable_gflops = {};
  std::optional<double> peak_gbps = {}, link_gbps = {};
  std::string_view wider_isa;  ///< the user's, if the log's is narrower
};

/// Reports what it assumed and what it lacks.
Roof settle_roof(const Platform& platform, const Options& options, const Machines& machines,
                 const Reporter& reporter);

}  // namespace perfhost::roofline
