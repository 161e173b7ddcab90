// The devices that one stage rates against.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <perfhost/binder.hpp>
#include <string>

#include "common/devices/catalog.hpp"
#include "options.hpp"

namespace perfhost::roofline {

/// Measures and searches only when first asked. Any thread may ask; results live as long as this.
class Machines {
 public:
  /// Throws if the `device` option names none.
  Machines(const Options& options, const Binder& binder);

  /// Each is null if there is none.
  const devices::Device* named() const;
  const devices::Device* probed() const;
  const devices::Device* called(const std::string& device_name) const;

  /// Writes the named device to `path`, the first time that it is called.
  void save_once(const OutputPath& path, const Reporter& reporter) const;

  bool names_this_machine() const { return names_this_machine_; }

 private:
  devices::Catalog catalog_;
  bool names_this_machine_;

  mutable std::once_flag measure_once_, probe_once_, save_once_;
  mutable std::optional<devices::Device> named_, probed_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::optional<devices::Device>> called_;
};

}  // namespace perfhost::roofline
