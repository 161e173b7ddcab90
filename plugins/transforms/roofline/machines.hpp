// The devices that one stage rates against.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <perfhost/binder.hpp>
#include <string>

#include "common/devices/catalog.hpp"
#include "common/devices/probe.hpp"
#include "options.hpp"

namespace perfhost::roofline {

/// Measures and searches only when first asked. Any thread may ask; results live as long as this.
class Machines {
 public:
  /// Throws if the `device` option names none.
  Machines(const Options& options, const Binder& binder);

  /// Each is null if there is none.
  const devices::Device* named() const;
  const devices::Probe* probed() const;
  /// The shipped devices that a log's may be.
  const std::vector<devices::Device>& matching(const devices::LoggedDevice& logged) const;

  /// Writes the named device to `path`, the first time that it is called.
  void save_once(const OutputPath& path, const Reporter& reporter) const;

  bool names_this_machine() const { return names_this_machine_; }

 private:
  devices::Catalog catalog_;
  bool names_this_machine_;

  mutable std::once_flag measure_once_, probe_once_, save_once_;
  mutable std::optional<devices::Device> named_;
  mutable std::optional<devices::Probe> probed_;
  mutable std::mutex mutex_;
  mutable std::map<devices::LoggedDevice, std::vector<devices::Device>> matches_;
};

}  // namespace perfhost::roofline
