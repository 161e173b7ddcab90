#include "roof.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"
#include "common/devices/isa.hpp"

namespace perfhost::roofline {
namespace {

using devices::Device;
using devices::find_isa;
using devices::Isa;
using devices::Unit;

/// A number that an option can give.
struct Figure {
  std::optional<double> Options::* option;
  std::string_view flag;
  std::string_view unit;
};
constexpr Figure cores_figure{&Options::cores, "--cores", "cores"};
constexpr Figure frequency_figure{&Options::frequency_ghz, "--frequency", "GHz"};
constexpr Figure bandwidth_figure{&Options::bandwidth_gbps, "--bandwidth", "GB/s"};

/// The units that code for `isa` can use; if the device lists none, the usual rates of `isa`.
std::vector<Unit> limited_to(const Isa& isa, std::vector<Unit> units) {
  std::erase_if(units, [&](const Unit& unit) {
    const Isa* const needed = find_isa(unit.name);
    return needed != nullptr && !includes(isa, *needed);
  });
  return units.empty() ? std::vector{isa.unit()} : units;
}

class RoofSettler {
 public:
  RoofSettler(const Platform& platform, const Options& options, const Machines& machines,
              const Reporter& reporter)
      : platform_(platform), options_(options), machines_(machines), reporter_(reporter) {}

  Roof settle() {
    choose_device();
    Roof roof{.name = device_ != nullptr ? printable(device_->name) : "this CPU",
              .wider_isa = wider_isa()};
    std::vector<Unit> units = settle_units(roof.name);
    const auto cores = settle_cores();
    const auto frequency =
        settle_figure(frequency_figure, [](const Device& device) { return device.frequency_ghz; });
    roof.peak_gbps = settle_figure(
        bandwidth_figure, [&](const Device& device) { return device.bandwidth_for(cores); });

    if (cores && frequency) {
      for (Unit& unit : units) {
        if (options_.frequency_ghz || !unit.frequency_ghz) unit.frequency_ghz = frequency;
      }
      roof.units = std::move(units);
      roof.cores = *cores;
    }
    report(roof);
    return roof;
  }

 private:
  void choose_device() {
    device_ = machines_.named();
    if (device_ != nullptr) {
      is_cpu_ = device_->engine == "cpu";
      if (platform_.engine && platform_.engine != device_->engine) {
        reporter_.warn(fmt::format("records that ran on a {} are rated against {}, which is a {}",
                                   printable(*platform_.engine), printable(device_->name),
                                   device_->engine));
      }
      return;
    }
    is_cpu_ =
        platform_.engine ? platform_.engine == "cpu" : (options_.isa || logged_isa() != nullptr);
    if (is_cpu_ || !platform_.device_name) return;
    device_ = machines_.called(std::string(*platform_.device_name));
    if (device_ == nullptr) return;
    from_log_.push_back(
        fmt::format("{} (--device) for {}", device_->name, in_quotes(*platform_.device_name)));
  }

  const Isa* logged_isa() const { return find_isa(platform_.isa.value_or("")); }
  const Device* probe() const { return is_cpu_ ? machines_.probed() : nullptr; }

  std::string_view wider_isa() const {
    const Isa* const logged = logged_isa();
    const Isa* const named =
        find_isa(options_.isa.value_or(device_ != nullptr ? device_->isa : ""));
    if (!is_cpu_ || logged == nullptr || named == nullptr || named == logged) return {};
    return includes(*named, *logged) ? named->name : "";
  }

  std::vector<Unit> settle_units(std::string& name) {
    const Isa* const given = is_cpu_ && options_.isa ? find_isa(*options_.isa) : nullptr;
    if (device_ != nullptr) {
      auto units = given != nullptr ? limited_to(*given, device_->units) : device_->units;
      if (options_.unit) {
        std::erase_if(units, [&](const Unit& unit) { return unit.name != options_.unit; });
      }
      if (units.empty()) missing_.emplace_back("--unit");
      return units;
    }
    if (!is_cpu_) return {};
    if (const Isa* const isa = given != nullptr ? given : logged_isa()) {
      if (given == nullptr) from_log_.push_back(fmt::format("{} (--isa)", isa->name));
      name = isa->name;
      return {isa->unit()};
    }
    // This machine says nothing about an ISA that the log names and we do not know.
    if (const Device* const machine = platform_.isa ? nullptr : probe()) {
      from_probe_.push_back(fmt::format("{} (--isa)", machine->isa));
      return machine->units;
    }
    missing_.emplace_back("--isa");
    return {};
  }

  std::optional<double> settle_cores() {
    if (options_.cores || !is_cpu_ || platform_.threads.value_or(0) < 1) {
      return settle_figure(cores_figure, [](const Device& device) { return device.cores; });
    }
    auto cores = static_cast<double>(*platform_.threads);
    if (device_ != nullptr) cores = std::min(cores, device_->cores.value_or(cores));
    from_log_.push_back(describe(cores_figure, cores));
    return cores;
  }

  std::optional<double> settle_figure(const Figure& figure, auto of_device) {
    if (options_.*figure.option) return options_.*figure.option;
    if (const auto value = device_ != nullptr ? of_device(*device_) : std::nullopt) {
      from_device_.push_back(describe(figure, *value));
      return value;
    }
    if (const auto value = probe() != nullptr ? of_device(*probe()) : std::nullopt) {
      from_probe_.push_back(describe(figure, *value));
      return value;
    }
    missing_.push_back(figure.flag);
    return std::nullopt;
  }

  static std::string describe(const Figure& figure, double value) {
    const bool one_core = figure.option == &Options::cores && value == 1;
    return fmt::format("{:g} {} ({})", value, one_core ? "core" : figure.unit, figure.flag);
  }

  void report(const Roof& roof) const {
    std::vector<std::string> origins;
    const auto add = [&](const std::vector<std::string>& figures, std::string_view origin) {
      if (figures.empty()) return;
      origins.push_back(fmt::format("{} from {}", join(figures, ", "), origin));
    };
    add(from_log_, "the log");
    add(from_device_, machines_.names_this_machine() ? "measuring this machine" : roof.name);
    add(from_probe_, "a probe of this machine");
    if (!origins.empty()) reporter_.note(fmt::format("assuming {}", join(origins, "; ")));

    if (device_ != nullptr && !device_->doubt.empty()) {
      reporter_.note(fmt::format("about {}: {}", roof.name, printable(device_->doubt)));
    }
    if (device_ == nullptr && !is_cpu_) {
      const std::string why = platform_.device_name ? fmt::format("no shipped device is called {}",
                                                                  in_quotes(*platform_.device_name))
                                                    : "the log does not name its device";
      reporter_.warn(fmt::format("{}, so there is no peak to rate against; give --device", why),
                     "no device");
    } else if (!missing_.empty()) {
      const char* const lacked = roof.units.empty() ? "compute peak, so products are not rated"
                                                    : "bandwidth, so only arithmetic is rated";
      reporter_.warn(
          fmt::format("{} has no known {}; give {}", roof.name, lacked, join(missing_, " and ")));
    }
  }

  const Platform& platform_;
  const Options& options_;
  const Machines& machines_;
  const Reporter& reporter_;

  const Device* device_ = nullptr;
  bool is_cpu_ = false;
  std::vector<std::string> from_log_, from_device_, from_probe_;
  std::vector<std::string_view> missing_;
};

}  // namespace

std::optional<double> Roof::peak_gflops(std::string_view dtype) const {
  std::optional<double> fastest;
  for (const Unit& unit : units) {
    const auto rate = unit.macs_per_clock.find(dtype);
    if (rate == unit.macs_per_clock.end()) continue;
    fastest = std::max(fastest.value_or(0), 2 * rate->second * cores * *unit.frequency_ghz);
  }
  return fastest;
}

Roof settle_roof(const Platform& platform, const Options& options, const Machines& machines,
                 const Reporter& reporter) {
  return RoofSettler(platform, options, machines, reporter).settle();
}

}  // namespace perfhost::roofline
