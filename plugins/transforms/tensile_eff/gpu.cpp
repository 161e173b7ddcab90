#include "gpu.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <perfhost/model/data_types.hpp>

#include "common/base/text.hpp"
#include "common/devices/catalog.hpp"

namespace perfhost::tensile {
namespace {

constexpr double lanes_per_compute_unit = 64;

devices::Device find_gpu(const std::string& name, const devices::Catalog& catalog) {
  std::string known;
  for (devices::Device& device : catalog.all()) {
    if (device.engine != "gpu") continue;
    const auto is_meant = [&](const std::string& candidate) {
      return devices::plain_name(candidate) == devices::plain_name(name);
    };
    if (is_meant(device.name) || std::ranges::any_of(device.aliases, is_meant)) return device;
    append_item(known, ", ", device.name);
    if (!device.aliases.empty()) known += fmt::format(" ({})", device.aliases.front());
  }
  throw OptionError("gpu", fmt::format("unknown GPU {}; give a device file, or one of: {}",
                                       in_quotes(name), known));
}

void check_range(const char* option, std::optional<double> value, double least, double most,
                 std::string_view meaning) {
  if (!value || (*value >= least && *value <= most)) return;
  throw OptionError(option, fmt::format("{} is {}, but must be {}, from {} to {}", option, *value,
                                        meaning, least, most));
}

}  // namespace

std::optional<Gpu> Gpu::from(const GpuOptions& given, const Binder& binder) {
  check_range("frequency_mhz", given.frequency_mhz, 10, 100000, "a clock in MHz");
  check_range("data_size", given.data_size, 1, 1024, "flops per lane per clock");
  check_range("compute_units", given.compute_units, 1, 1e6, "a number of compute units");
  if (!given.gpu) {
    if (!given.frequency_mhz && !given.data_size && !given.mfma.value_or(false))
      return std::nullopt;
    throw Error("frequency_mhz, data_size and mfma describe a GPU; name it with the option gpu");
  }
  const std::string& name = *given.gpu;
  devices::Device device = devices::is_device_path(name)
                               ? devices::read_device_option(binder, "gpu", name)
                               : find_gpu(name, devices::Catalog(binder));
  GpuOptions options = given;
  if (!options.compute_units) options.compute_units = device.cores;
  if (!options.compute_units) {
    throw OptionError("gpu",
                      fmt::format("{} has no number of cores; set compute_units", in_quotes(name)));
  }
  if (!options.frequency_mhz && device.frequency_ghz) {
    options.frequency_mhz = *device.frequency_ghz * 1000;
  }
  return Gpu(std::move(options), std::move(device));
}

std::optional<double> Gpu::own_flops_per_clock(std::string_view dtype) const {
  std::optional<double> best;
  for (const devices::Unit& unit : device_.units) {
    const auto rate = unit.macs_per_clock.find(model::rated_class(dtype));
    const bool is_excluded = options_.mfma && *options_.mfma != (unit.name == "matrix");
    if (rate == unit.macs_per_clock.end() || is_excluded) continue;
    best = std::max(best.value_or(0), 2 * rate->second);
  }
  return best;
}

std::optional<double> Gpu::peak_gflops(std::string_view dtype, const Reporter& reporter) const {
  const std::optional<double> own = own_flops_per_clock(dtype);
  std::optional<double> per_clock = own;
  if (options_.data_size) {
    per_clock = static_cast<double>(*options_.data_size) * lanes_per_compute_unit *
                (options_.mfma.value_or(false) ? 2 : 1);
    if (own && own != per_clock) {
      reporter.warn(
          fmt::format("data_size and mfma give {} flops per clock per compute unit, but "
                      "{} can do {} in {}, so eff is not the share of its true peak",
                      *per_clock, device_.name, *own, dtype));
    }
  } else if (!own) {
    reporter.warn(
        dtype.empty()
            ? "eff is null for records with no dtype; set the parser's dtype, or data_size"
            : fmt::format("{} has no rate for {}, so eff is null there; set data_size",
                          device_.name, in_quotes(dtype)));
    return std::nullopt;
  }
  return *per_clock * compute_units() * *options_.frequency_mhz / 1000;
}

}  // namespace perfhost::tensile
