// The devices of the packs, and the shipped ones.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <perfhost/binder.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/devices/device.hpp"

namespace perfhost::devices {

/// The name that stands for a measurement rather than a file; see probe.hpp.
inline constexpr std::string_view this_machine = "this-machine";
inline bool names_this_machine(std::string_view name) {
  return plain_name(name) == plain_name(this_machine);
}

/// Whether a user who wrote `name` means a file of their own.
bool is_device_path(std::string_view name);

/// The device in the file whose path is the value of an option. The host guards the file.
Device read_device_option(const Binder& binder, const char* option, const std::string& value);

/// What a log says of its device.
struct LoggedDevice {
  std::string name;
  std::string capability = {};
  std::optional<std::int64_t> cores = {};
  std::optional<std::int64_t> memory_bytes = {};
  std::optional<double> clock_ghz = {};  ///< its highest

  auto operator<=>(const LoggedDevice&) const = default;

  /// An empty name and `AMD Radeon Graphics` are no product's.
  bool names_product() const { return std::ranges::any_of(name, is_digit); }
};

/// Reads files only when asked, and keeps nothing.
class Catalog {
 public:
  /// Takes Binder::data_directory().
  explicit Catalog(const std::string& data_directory) : folders_{data_directory + "/devices"} {}
  /// With the packs.
  explicit Catalog(const Binder& binder);

  /// By name or alias. Throws an Error that lists the names if there is none.
  Device find(const std::string& name) const;
  /// The devices that it may be. Of those whose `log_names` match, the longest pattern wins. Its
  /// other properties decide among equals, and alone where the name is no product's.
  std::vector<Device> match(const LoggedDevice& logged) const;
  /// In order of name, without the broken files of packs.
  std::vector<Device> all() const;

 private:
  /// For each name the file that shadows all others.
  std::map<std::string, std::string> files() const;

  std::vector<std::string> folders_;  // the last has the shipped ones
};

}  // namespace perfhost::devices
