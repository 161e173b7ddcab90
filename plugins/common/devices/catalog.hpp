// The shipped devices.
#pragma once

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

/// Reads files only when asked, and keeps nothing.
class Catalog {
 public:
  /// Takes Binder::data_directory().
  explicit Catalog(const std::string& data_directory) : folder_(data_directory + "/devices") {}

  /// By name or alias. Throws an Error that lists the names if there is none.
  Device find(const std::string& name) const;
  /// By what a log calls the device. Of several that match, the longest pattern wins.
  std::optional<Device> match(std::string_view device_name) const;
  /// In order of name.
  std::vector<Device> all() const;

 private:
  std::string folder_;
};

}  // namespace perfhost::devices
