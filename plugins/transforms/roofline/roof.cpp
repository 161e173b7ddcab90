#include "roof.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "common/base/text.hpp"
#include "common/devices/isa.hpp"
#include "slices.hpp"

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
    const std::vector<Unit> units = settle_units(roof.name);
    const auto cores = settle_cores(!units.empty());
    const auto frequency = settle_frequency(!units.empty());
    roof.peak_gbps = settle_bandwidth(cores);
    if (cores && frequency) add_rates(roof, units, *cores, *frequency);
    if (device_ != nullptr) add_whole_rates(roof, cores, frequency);
    roof.link_gbps =
        options_.link_gbps || device_ == nullptr ? options_.link_gbps : device_->link_gbps;
    report(roof);
    return roof;
  }

 private:
  void choose_device() {
    const devices::LoggedDevice logged{std::string(platform_.device_name.value_or("")),
                                       std::string(platform_.capability.value_or("")),
                                       platform_.cores, platform_.memory_bytes,
                                       platform_.highest_clock_ghz};
    device_ = machines_.named();
    if (device_ != nullptr) {
      is_cpu_ = device_->engine == "cpu";
      if (platform_.engine && (platform_.engine == "cpu") != is_cpu_) {
        reporter_.warn(fmt::format("records that ran on a {} are rated against {}, which is a {}",
                                   printable(*platform_.engine), printable(device_->name),
                                   device_->engine));
      }
    } else {
      is_cpu_ =
          platform_.engine ? platform_.engine == "cpu" : (options_.isa || logged_isa() != nullptr);
    }
    if (is_cpu_ || (logged.name.empty() && !logged.cores)) return;
    const std::vector<Device>& matches = machines_.matching(logged);
    if (device_ == nullptr && take_stated_peaks(logged.name, matches)) return;
    for (const Device& match : matches) candidates_.push_back(match.name);
    if (matches.size() != 1) return;
    if (device_ == nullptr) {
      device_ = &matches.front();
      from_log_.push_back(
          fmt::format("{} (--device) for {}", device_->name,
                      logged.names_product() || logged.capability.empty() || !logged.cores
                          ? in_quotes(logged.name)
                          : fmt::format("{} cores of capability {}", *logged.cores,
                                        printable(logged.capability))));
    }
    if (device_->name == matches.front().name) slice_ = slice_of(*device_, logged);
  }

  /// The log states one rate; a shipped file adds how the other types stand to it.
  bool take_stated_peaks(const std::string& name, const std::vector<Device>& matches) {
    if (!devices::is_plausible_figure(platform_.peak_gflops.value_or(0)) ||
        !devices::is_plausible_figure(platform_.peak_gbps.value_or(0)))
      return false;
    const double tflops = *platform_.peak_gflops / 1000;
    stated_.name = name;
    stated_.bandwidth_gbps = platform_.peak_gbps;
    if (matches.size() == 1 && matches.front().peak_tflops.contains("bf16")) {
      const devices::Rates& shipped = matches.front().peak_tflops;
      for (const auto& [dtype, rate] : shipped)
        stated_.peak_tflops[dtype] = tflops * rate / shipped.at("bf16");
    }
    stated_.peak_tflops["bf16"] = tflops;
    device_ = &stated_;
    from_log_.push_back(fmt::format("{:g} TFLOP/s in bf16 (--device)", tflops));
    return true;
  }

  bool is_clock_stated() const { return options_.frequency_ghz || logged_clock(); }
  std::optional<double> logged_clock() const {
    return devices::is_plausible_figure(platform_.clock_ghz.value_or(0)) ? platform_.clock_ghz
                                                                         : std::nullopt;
  }

  void add_rates(Roof& roof, const std::vector<Unit>& units, double cores,
                 double frequency_ghz) const {
    for (const Unit& unit : units) {
      const double clock_ghz =
          is_clock_stated() ? frequency_ghz : unit.frequency_ghz.value_or(frequency_ghz);
      for (const auto& [dtype, macs] : unit.macs_per_clock)
        roof.peak_gflops[dtype] = std::max(roof.peak_gflops[dtype], 2 * macs * cores * clock_ghz);
    }
  }

  /// The rates that the device's file gives for all its cores at its own clock.
  void add_whole_rates(Roof& roof, std::optional<double> cores,
                       std::optional<double> frequency_ghz) const {
    if (slice_ && !cores) return;
    double scale = 1000;
    for (const auto& [figure, used, own] :
         {std::tuple{cores_figure, cores, device_->cores},
          {frequency_figure, frequency_ghz, device_->frequency_ghz}}) {
      if (used && own) {
        scale *= *used / *own;
      } else if (options_.*figure.option && !device_->peak_tflops.empty()) {
        reporter_.warn(fmt::format(
            "the file of {} does not say at what figure its peaks hold, so {} changes nothing",
            roof.name, figure.flag));
      }
    }
    for (const auto& [dtype, tflops] : device_->peak_tflops)
      roof.peak_gflops.emplace(dtype, scale * tflops);
    // A measurement holds only for the device as it was measured.
    if (scale != 1000 || options_.unit) return;
    for (const auto& [dtype, tflops] : device_->achievable_tflops)
      roof.achievable_gflops.emplace(dtype, scale * tflops);
  }

  const Isa* logged_isa() const { return find_isa(platform_.isa.value_or("")); }
  const Device* probe() const {
    return is_cpu_ && machines_.probed() != nullptr ? &machines_.probed()->device : nullptr;
  }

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
      if (units.empty() && device_->peak_tflops.empty()) missing_.emplace_back("--unit");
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

  /// Peaks that are given for the whole device need neither of the next two.
  bool has_whole_rates() const { return device_ != nullptr && !device_->peak_tflops.empty(); }

  std::optional<double> settle_cores(bool has_units) {
    if (options_.cores) return options_.cores;
    if (slice_) {
      if (slice_->cores)
        from_log_.push_back("a slice of " + describe(cores_figure, *slice_->cores));
      if (!slice_->cores) missing_.push_back(cores_figure.flag);
      return slice_->cores;
    }
    if (is_cpu_ && platform_.threads > 0) return cores_for(static_cast<double>(*platform_.threads));
    if (!has_units && has_whole_rates() && !is_cpu_) return device_->cores;
    const auto cores =
        settle_figure(cores_figure, [](const Device& device) { return device.cores; });
    if (is_cpu_ && cores > 1) {
      reporter_.warn(
          fmt::format("the log does not say how many threads ran, so all {:g} cores are assumed; "
                      "if it was fewer, every efficiency is too low: give --cores",
                      *cores));
    }
    return cores;
  }

  /// Up to two threads share a core. More than that ran on a larger machine, if there is one.
  double cores_for(double threads) {
    const double own = device_ != nullptr ? device_->cores.value_or(threads) : threads;
    const bool is_larger = threads > 2 * own && threads <= device_->max_cores.value_or(0);
    const double cores = is_larger ? threads : std::min(threads, own);
    (cores == threads ? from_log_ : from_device_).push_back(describe(cores_figure, cores));
    return cores;
  }

  std::optional<double> settle_frequency(bool has_units) {
    if (options_.frequency_ghz) return options_.frequency_ghz;
    if (logged_clock() && (has_units || (has_whole_rates() && device_->frequency_ghz))) {
      from_log_.emplace_back("each row's measured clock (--frequency)");
      return logged_clock();
    }
    if (!has_units && has_whole_rates()) return device_->frequency_ghz;
    return settle_figure(frequency_figure,
                         [](const Device& device) { return device.frequency_ghz; });
  }

  std::optional<double> settle_bandwidth(std::optional<double> cores) {
    return settle_figure(bandwidth_figure, [&](const Device& device) -> std::optional<double> {
      const auto whole = device.bandwidth_for(cores);
      if (!slice_ || !whole) return whole;
      return slice_->memory_share ? std::optional(*whole * *slice_->memory_share) : std::nullopt;
    });
  }

  std::optional<double> settle_figure(const Figure& figure, auto of_device) {
    if (options_.*figure.option) return options_.*figure.option;
    if (const auto value = device_ != nullptr ? of_device(*device_) : std::nullopt) {
      (device_ == &stated_ ? from_log_ : from_device_).push_back(describe(figure, *value));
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
    // All of a named GPU's figures are those of its data sheet; a run may use any part of a CPU.
    if (is_cpu_)
      add(from_device_, machines_.names_this_machine() ? "measuring this machine" : roof.name);
    if (!from_probe_.empty()) {
      const std::string& cache = machines_.probed()->cache;
      add(from_probe_,
          "a probe of this machine" + (cache.empty() ? "" : ", kept in " + printable(cache)));
    }
    if (!origins.empty()) reporter_.note(fmt::format("assuming {}", join(origins, "; ")));

    if (device_ != nullptr && !device_->doubt.empty()) {
      reporter_.note(fmt::format("about {}: {}", roof.name, printable(device_->doubt)));
    }
    if (device_ == nullptr && !is_cpu_) {
      const std::string why =
          !candidates_.empty() ? "the log's device may be " + join(candidates_, " or ")
          : platform_.device_name
              ? fmt::format("no shipped device is called {}", in_quotes(*platform_.device_name))
              : "the log does not name its device";
      reporter_.warn(fmt::format("{}, so there is no peak to rate against; give --device", why),
                     "no device");
    } else if (!missing_.empty()) {
      const char* const lacked = roof.peak_gflops.empty()
                                     ? "compute peak, so products are not rated"
                                     : "bandwidth, so only arithmetic is rated";
      reporter_.warn(
          fmt::format("{} has no known {}; give {}", roof.name, lacked, join(missing_, " and ")));
    }
  }

  const Platform& platform_;
  const Options& options_;
  const Machines& machines_;
  const Reporter& reporter_;

  Device stated_;
  const Device* device_ = nullptr;
  bool is_cpu_ = false;
  std::optional<Slice> slice_;
  std::vector<std::string> candidates_, from_log_, from_device_, from_probe_;
  std::vector<std::string_view> missing_;
};

}  // namespace

Roof settle_roof(const Platform& platform, const Options& options, const Machines& machines,
                 const Reporter& reporter) {
  return RoofSettler(platform, options, machines, reporter).settle();
}

}  // namespace perfhost::roofline
