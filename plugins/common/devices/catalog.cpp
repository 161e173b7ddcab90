#include "common/devices/catalog.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <perfhost/error.hpp>
#include <perfhost/text.hpp>
#include <range/v3/view/transform.hpp>

#include "common/base/text.hpp"
#include "common/devices/device_file.hpp"

namespace perfhost::devices {
namespace {

bool has_sizes_of(const Device& device, const LoggedDevice& logged) {
  if (logged.cores && device.cores != static_cast<double>(*logged.cores)) return false;
  if (!logged.memory_bytes || !device.memory_gb) return true;
  // Error correction and the driver take up to a tenth.
  const double share = static_cast<double>(*logged.memory_bytes) / (*device.memory_gb * 0x1p30);
  return share > 0.88 && share < 1.02;
}

}  // namespace

bool is_device_path(std::string_view name) {
  return contains(name, "/") || name.ends_with(".toml") || contains(name, ".toml.");
}

Device read_device_option(const Binder& binder, const char* option, const std::string& value) {
  return read_device(binder.resolve_path(option, value), binder.file_named_by(option));
}

Catalog::Catalog(const Binder& binder) : folders_(binder.pack_directories()) {
  folders_.push_back(binder.data_directory());
  for (std::string& folder : folders_) folder += "/devices";
}

std::map<std::string, std::string> Catalog::files() const {
  std::map<std::string, std::string> paths;
  for (const std::string& folder : folders_) {
    std::error_code missing_folder;
    for (const auto& entry : std::filesystem::directory_iterator(folder, missing_folder)) {
      if (entry.path().extension() == ".toml") paths.emplace(entry.path().stem(), entry.path());
    }
  }
  return paths;
}

Device Catalog::find(const std::string& name) const {
  const auto is_wanted = [wanted = plain_name(name)](const std::string& other) {
    return plain_name(other) == wanted;
  };
  for (const auto& [stem, path] : files()) {
    if (is_wanted(stem)) return read_device(path);
  }
  const auto& known = all();
  for (const Device& device : known) {
    if (is_wanted(device.description) || std::ranges::any_of(device.aliases, is_wanted)) {
      return device;
    }
  }
  if (known.empty())
    throw Error(
        fmt::format("the installation has no device files in {}", in_quotes(folders_.back())));
  throw Error(fmt::format(
      "unknown device {}; the known ones are {}, {}, or give the path of a .toml file",
      in_quotes(name), join(known | ranges::views::transform(&Device::name)), this_machine));
}

std::vector<Device> Catalog::match(const LoggedDevice& logged) const {
  std::vector<Device> devices = all();
  const std::string name(trim(logged.name));
  const auto match_length = [&](const Device& device) {
    std::size_t longest = 0;
    for (const std::string& pattern : device.log_names) {
      if (fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0)
        longest = std::max(longest, pattern.size());
    }
    return longest;
  };
  std::size_t best = 0;
  for (const Device& device : devices) best = std::max(best, match_length(device));
  if (best == 0 && (logged.names_product() || logged.capability.empty() || !logged.cores))
    return {};
  std::erase_if(devices, [&](const Device& device) {
    return best > 0 ? match_length(device) < best : device.capability != logged.capability;
  });
  if (best == 0 || devices.size() > 1)
    std::erase_if(devices, [&](const Device& device) { return !has_sizes_of(device, logged); });
  const auto has_its_clock = [&](const Device& device) {
    return std::fabs(device.frequency_ghz.value_or(0) - logged.clock_ghz.value_or(-1)) < 0.01;
  };
  if (std::ranges::any_of(devices, has_its_clock))
    std::erase_if(devices, std::not_fn(has_its_clock));
  return devices;
}

std::vector<Device> Catalog::all() const {
  std::vector<Device> devices;
  for (const auto& [name, path] : files()) {
    try {
      devices.push_back(read_device(path));
    } catch (const Error&) {
      if (path.starts_with(folders_.back())) throw;  // `perfhost list` shows the others
    }
  }
  return devices;
}

}  // namespace perfhost::devices
