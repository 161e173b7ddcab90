// What a processor can do at best.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::devices {

/// The values of the `dtype` column that a unit can have a rate for.
inline constexpr std::string_view rated_dtypes[]{"f64", "f32", "tf32", "f16",  "bf16",
                                                 "f8",  "f6",  "f4",   "int8", "int4"};

/// A figure for each of some dtypes.
using Rates = std::map<std::string, double, std::less<>>;

/// One way to multiply: `vector`, `packed` or `matrix` on a GPU, an instruction set on a CPU.
struct Unit {
  std::string name;
  Rates macs_per_clock;                 ///< of one core
  std::optional<double> frequency_ghz;  ///< if it is not the device's
};

struct Device {
  std::string name;
  std::string description;
  std::string engine;  ///< cpu or gpu
  std::string isa;     ///< the widest that a CPU has
  std::string doubt;   ///< what is uncertain about the figures
  std::vector<std::string> aliases;
  std::vector<std::string> log_names;  ///< shell patterns for the `device_name` column
  std::optional<double> cores;         ///< or compute units, SMs, EUs
  std::optional<double> frequency_ghz;
  std::optional<double> bandwidth_gbps;
  std::optional<double> core_bandwidth_gbps;  ///< the most that one core can draw
  std::vector<Unit> units;
  Rates peak_tflops = {};                ///< of the whole device, for the types that no unit has
  Rates achievable_tflops = {};          ///< the most that a real product has been measured at
  std::optional<double> link_gbps = {};  ///< to the host, one way
  std::optional<double> max_cores = {};  ///< of the largest machine with such cores
  std::string capability = {};           ///< as CUDA or HIP gives it: 9.0
  std::optional<double> memory_gb = {};  ///< as marketed, which is in units of 2^30 bytes

  /// The bandwidth that `used_cores` can draw.
  std::optional<double> bandwidth_for(std::optional<double> used_cores) const;
};

/// Any real count of cores, clock, rate or bandwidth is in this range, and no product overflows.
inline constexpr std::string_view plausible_range = "from 0.001 to 1e9";
constexpr bool is_plausible_figure(double figure) { return figure >= 1e-3 && figure <= 1e9; }

/// `name` in lower case and without punctuation, so that `Zen 3` and `zen-3` are `zen3`.
std::string plain_name(std::string_view name);

}  // namespace perfhost::devices
