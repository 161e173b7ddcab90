// Device files, whose format docs/roofline.md describes.
#pragma once

#include <string>

#include "common/devices/device.hpp"

namespace perfhost::devices {

/// The device is named after the file. Throws an Error with the path and the line at fault.
Device read_device(const std::string& path);
/// The same, with the content taken from the file `unpacked`.
Device read_device(const std::string& path, const std::string& unpacked);

/// A file that every release takes, with what a measurement of a CPU gives.
std::string format_device(const Device& device);

}  // namespace perfhost::devices
