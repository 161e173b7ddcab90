#include "common/devices/probe.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <perfhost/error.hpp>
#include <perfhost/number.hpp>
#include <set>

#include "common/devices/bandwidth.hpp"
#include "common/devices/catalog.hpp"
#include "common/devices/device_file.hpp"
#include "common/devices/processor.hpp"

namespace perfhost::devices {
namespace {

using std::chrono::milliseconds;

struct ProbeBudget {
  Seconds per_figure;
  std::size_t buffer_bytes;
  int digits;  // that the figures are rounded to
};
constexpr ProbeBudget quick{milliseconds(3), std::size_t{2} << 20U, 2};
constexpr ProbeBudget thorough{milliseconds(200), std::size_t{8} << 20U, 3};

// This many cores saturate the memory of any machine.
constexpr std::size_t max_threads = 64;

/// Hardware threads that share a core count as one.
std::size_t count_cores() {
  const long threads = std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
  std::set<std::string> cores;
  for (long cpu = 0; cpu < threads; ++cpu) {
    std::ifstream file(
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
    std::string siblings;
    cores.insert(std::getline(file, siblings) ? siblings : std::to_string(cpu));
  }
  return cores.size();
}

/// The model's name, or on Arm its part number.
std::string cpu_model() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const auto [key, value] = cut(line, ':');
    if (trim(key) == "model name" || trim(key) == "CPU part") return printable(trim(value));
  }
  return "unknown CPU";
}

Device identify(const Isa& isa) {
  return {.name = std::string(this_machine),
          .description = cpu_model(),
          .engine = "cpu",
          .isa = std::string(isa.name),
          .cores = static_cast<double>(count_cores())};
}

void measure_speeds(Device& device, const ProbeBudget& budget) {
  const auto rounded = [&](double figure) {
    return to_double(fmt::format("{:.{}g}", figure, budget.digits));
  };
  const auto bandwidth = [&](std::size_t threads) {
    return measure_bandwidth_gbps(threads, budget.buffer_bytes, budget.per_figure);
  };
  const double one_core = bandwidth(1);
  const double all_cores =
      bandwidth(std::min(static_cast<std::size_t>(*device.cores), max_threads));
  device.core_bandwidth_gbps = rounded(one_core);
  device.bandwidth_gbps = rounded(std::max(one_core, all_cores));
  // These come last, when the core has left its idle clock.
  device.frequency_ghz = rounded(measure_frequency_ghz(budget.per_figure));
  device.units = measure_units(*device.frequency_ghz, budget.per_figure);
}

/// Named after the machine, since several may share a home. Empty if there is no cache folder.
std::filesystem::path cache_file(const Device& device) {
  const std::string name = fmt::format("perfhost/{}-{}-{}.toml", plain_name(device.description),
                                       device.isa, *device.cores);
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return std::filesystem::path(cache) / name;
  const char* const home = std::getenv("HOME");
  if (home != nullptr && *home == '/') return std::filesystem::path(home) / ".cache" / name;
  return {};
}

std::optional<Device> recall(const std::filesystem::path& file) {
  try {
    Device device = read_device(file);
    device.name = this_machine;
    if (!device.isa.empty() && device.cores && device.frequency_ghz && device.bandwidth_gbps) {
      return device;
    }
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool is_recent(const std::filesystem::path& file) {
  std::error_code missing;
  const auto age = std::filesystem::file_time_type::clock::now() -
                   std::filesystem::last_write_time(file, missing);
  return !missing && age < std::chrono::hours(1) && age > -std::chrono::hours(1);
}

void keep_higher(Device& device, const Device& earlier) {
  device.bandwidth_gbps = std::max(device.bandwidth_gbps, earlier.bandwidth_gbps);
  device.core_bandwidth_gbps = std::max(device.core_bandwidth_gbps, earlier.core_bandwidth_gbps);
  if (earlier.frequency_ghz < device.frequency_ghz) return;
  device.frequency_ghz = earlier.frequency_ghz;
  device.units = earlier.units;  // they were measured against that clock
}

/// Of runs that probe at once, the first to get here wins. A failure only costs another probe.
void remember(const Device& device, const std::filesystem::path& file) {
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  const std::string draft = fmt::format("{}.{}", file.string(), gettid());
  std::ofstream out(draft);
  out << format_device(device);
  out.close();
  if (out && link(draft.c_str(), file.c_str()) != 0 && !(recall(file) && is_recent(file))) {
    std::filesystem::rename(draft, file, ignored);  // over a damaged or an old one
  }
  std::filesystem::remove(draft, ignored);
}

/// Notes end up in reports that people share, so the user's name stays out.
std::string without_home(const std::string& path) {
  const char* const home = std::getenv("HOME");
  std::string_view rest = path;
  return home != nullptr && consume(rest, home) && rest.starts_with('/') ? fmt::format("~{}", rest)
                                                                         : path;
}

}  // namespace

std::optional<Probe> probe_this_machine() {
  const Isa* const isa = this_machine_isa();
  if (isa == nullptr) return std::nullopt;
  Device device = identify(*isa);
  const std::filesystem::path file = cache_file(device);
  std::optional<Device> known = recall(file);
  if (!known || !is_recent(file)) {
    measure_speeds(device, quick);
    if (known) keep_higher(device, *known);
    if (!file.empty()) remember(device, file);
    known = recall(file);
  }
  return Probe{known.value_or(device), known ? without_home(file.parent_path()) : ""};
}

std::optional<Device> measure_this_machine() {
  const Isa* const isa = this_machine_isa();
  if (isa == nullptr) return std::nullopt;
  Device device = identify(*isa);
  measure_speeds(device, thorough);
  return device;
}

}  // namespace perfhost::devices
