// What the banner of a benchmark says about the library and the GPU.
#pragma once

#include <optional>
#include <perfhost/record.hpp>
#include <string>
#include <string_view>

namespace perfhost::rocm {

class Machine {
 public:
  /// Says whether the line belongs to the banner.
  bool read(std::string_view line);
  /// Sets the version, and the device unless the banner lists several kinds and not which one ran.
  void describe(Kernel& kernel) const;

 private:
  void read_device(std::string_view text);

  std::string version_;
  std::string target_;  // the number of the device that runs, if the banner gives it
  std::optional<std::string> name_;
  std::optional<std::string> architecture_;
};

}  // namespace perfhost::rocm
