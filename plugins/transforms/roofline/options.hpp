#pragma once

#include <optional>
#include <perfhost/options.hpp>
#include <string>

namespace perfhost::roofline {

struct Options {
  std::optional<std::string> device, isa, unit;
  std::optional<double> cores, frequency_ghz, bandwidth_gbps, link_gbps;
  std::string roof = "peak";
  std::string time = "mean";
  bool explain = true;
  std::optional<OutputPath> save_device;

  void declare(auto& option) {
    option("device", device,
           "a shipped device such as zen4 or mi300x, the path of a device file, or this-machine");
    option("isa", isa, "a CPU's instruction set: sse41, avx, avx2, avx512, amx, asimd...");
    option("unit", unit, "rate against this unit of a GPU, such as vector, and not its fastest");
    option("cores", cores, "cores that the run used; on a GPU, compute units");
    option("frequency_ghz", frequency_ghz, "their clock");
    option("bandwidth_gbps", bandwidth_gbps, "memory bandwidth, in 10^9 bytes a second");
    option("link_gbps", link_gbps,
           "the same for the link between the host and the device, one way");
    option("roof", roof,
           "rate against the data sheet's peak, or the fastest product that was measured")
        .choices({"peak", "achievable"});
    option("time", time, "rate time_ms, or min_ms where an aggregate gives it")
        .choices({"mean", "min"});
    option("save_device", save_device, "device file to write the measurement of this-machine to");
    option("explain", explain, "note that kernels without a shape are not rated");
  }
};

}  // namespace perfhost::roofline
