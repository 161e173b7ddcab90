// The step that does not depend on a call's time, and so runs once per kernel.
#pragma once

#include <optional>
#include <perfhost/binder.hpp>
#include <string_view>

#include "machines.hpp"
#include "options.hpp"

namespace perfhost::roofline {

struct Ideal {
  std::optional<double> peak_gflops, peak_gbps, intensity, ideal_ms;
  std::string_view bound, device_isa;
  std::optional<double> achievable_gflops;
  std::string_view work_accuracy, widened_dtype;

  void declare(auto& column) {
    column("peak_gflops", peak_gflops);
    column("peak_gbps", peak_gbps);
    column("intensity", intensity);
    column("ideal_ms", ideal_ms);
    column("bound", bound);
    column("device_isa", device_isa, "the ISA that the peaks are for, if the log's is narrower");
    column("achievable_gflops", achievable_gflops,
           "the fastest product of the record's dtype that was measured on the device");
    column("work_accuracy", work_accuracy);
    column("widened_dtype", widened_dtype,
           "the type that the peak is for, if the device has no rate for the record's");
  }
};

/// The step refers to `options` and `machines`.
void add_kernel_step(Binder& binder, const Options& options, const Machines& machines);

}  // namespace perfhost::roofline
