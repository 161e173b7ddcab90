#include "machines.hpp"

#include "common/devices/device_file.hpp"
#include "common/devices/probe.hpp"

namespace perfhost::roofline {

Machines::Machines(const Options& options, const Binder& binder)
    : catalog_(binder),
      names_this_machine_(devices::names_this_machine(options.device.value_or(""))) {
  if (!options.device || names_this_machine_) return;
  const std::string& name = *options.device;
  try {
    named_ = devices::is_device_path(name) ? devices::read_device_option(binder, "device", name)
                                           : catalog_.find(name);
  } catch (const Error& error) {
    throw OptionError("device", error.what());
  }
}

const devices::Device* Machines::named() const {
  if (names_this_machine_) {
    std::call_once(measure_once_, [&] { named_ = devices::measure_this_machine(); });
    if (!named_) throw Error("cannot measure this kind of CPU; give --device a device file");
  }
  return named_ ? &*named_ : nullptr;
}

const devices::Probe* Machines::probed() const {
  std::call_once(probe_once_, [&] { probed_ = devices::probe_this_machine(); });
  return probed_ ? &*probed_ : nullptr;
}

const std::vector<devices::Device>& Machines::matching(const devices::LoggedDevice& logged) const {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = matches_.try_emplace(logged);
  if (is_new) entry->second = catalog_.match(logged);
  return entry->second;
}

void Machines::save_once(const OutputPath& path, const Reporter& reporter) const {
  std::call_once(save_once_, [&] { reporter.write_file(path, format_device(*named())); });
}

}  // namespace perfhost::roofline
