// The compute peak of a GPU, by the model of Tensile's PerformanceAnalysis.py or by its device
// file.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/binder.hpp>
#include <string>
#include <string_view>

#include "common/devices/device.hpp"

namespace perfhost::tensile {

struct GpuOptions {
  std::optional<std::string> gpu;
  std::optional<double> frequency_mhz;
  std::optional<std::int64_t> data_size;
  std::optional<bool> mfma;
  std::optional<double> compute_units;

  void declare(auto& option) {
    option("gpu", gpu, "a device's name or file, such as mi300x or arcturus; replaces peak_gflops");
    option("frequency_mhz", frequency_mhz, "the GPU's clock; by default its highest");
    option("data_size", data_size,
           "flops per lane per clock (not bytes): 1 for f64, 2 for f32, 4 for f16; by default the "
           "GPU's own rate for each record's dtype");
    option("mfma", mfma,
           "whether matrix instructions ran; they double `data_size`, and without that option "
           "choose the GPU's matrix or vector rates (by default the faster)");
    option("compute_units", compute_units, "compute units in use; by default all that the GPU has");
  }
};

class Gpu {
 public:
  /// Nothing if no GPU is named. Throws OptionError.
  static std::optional<Gpu> from(const GpuOptions& options, const Binder& binder);

  double compute_units() const { return *options_.compute_units; }
  /// A family of chips has none unless the user gives it.
  bool has_clock() const { return options_.frequency_mhz.has_value(); }
  /// Needs a clock. Warns where there is no peak, or `data_size` is not what the GPU does.
  std::optional<double> peak_gflops(std::string_view dtype, const Reporter& reporter) const;

 private:
  Gpu(GpuOptions options, devices::Device device)
      : options_(std::move(options)), device_(std::move(device)) {}

  std::optional<double> own_flops_per_clock(std::string_view dtype) const;

  GpuOptions options_;  // completed from the device
  devices::Device device_;
};

}  // namespace perfhost::tensile
