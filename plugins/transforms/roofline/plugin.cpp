#include <fmt/core.h>
#include <fmt/format.h>

#include <perfhost/transform.hpp>

#include "calls.hpp"
#include "common/base/text.hpp"
#include "common/devices/isa.hpp"
#include "kernels.hpp"
#include "machines.hpp"
#include "options.hpp"

namespace perfhost::roofline {
namespace {

void check_figure(const Binder& binder, const char* option, std::optional<double> figure) {
  if (!figure || devices::is_plausible_figure(*figure)) return;
  binder.error(
      fmt::format("{} is {}, but must be a number {}", option, *figure, devices::plausible_range),
      option);
}

const Options& checked(const Options& options, const Binder& binder) {
  check_figure(binder, "cores", options.cores);
  check_figure(binder, "frequency_ghz", options.frequency_ghz);
  check_figure(binder, "bandwidth_gbps", options.bandwidth_gbps);
  check_figure(binder, "link_gbps", options.link_gbps);
  constexpr double fastest_clock_ghz = 100;
  if (options.frequency_ghz >= fastest_clock_ghz) {
    binder.error(fmt::format("frequency_ghz is {}, which looks like MHz; give it in GHz",
                             *options.frequency_ghz),
                 "frequency_ghz");
  }
  if (options.isa && devices::find_isa(*options.isa) == nullptr) {
    binder.error(fmt::format("unknown ISA {}; the known ones are {}", in_quotes(*options.isa),
                             devices::known_isas()),
                 "isa");
  }
  if (options.save_device && !devices::names_this_machine(options.device.value_or(""))) {
    binder.error("only a measurement can be saved; add --device this-machine", "save_device");
  }
  return options;
}

void check_unit(const std::string& wanted, const devices::Device& device) {
  std::vector<std::string> names;
  for (const devices::Unit& unit : device.units) {
    if (unit.name == wanted) return;
    names.push_back(printable(unit.name));
  }
  if (names.empty())
    throw OptionError("unit", fmt::format("the file of {} lists no units; leave out unit",
                                          printable(device.name)));
  throw OptionError("unit",
                    fmt::format("{} has no unit {}; its units are {}", printable(device.name),
                                in_quotes(wanted), join(names, ", ")));
}

class Roofline {
 public:
  static constexpr About about{
      "roofline", "Rates each kernel against what the hardware can do",
      R"(Reads `flops` and `bytes`, which the shape extractors add. It rates executions only, and neither
communication nor the host's side of a trace with devices. A copy to or from the host is rated
against the link.

What the options leave open comes from the named `device`, the log and, for a CPU, a probe of this
machine; a note says what was assumed. A GPU that the log describes is looked up among the shipped
devices. With no peak at all, the columns that need one are null. Where `bytes` or the bandwidth is
unknown, `ideal_ms` is the time of the arithmetic and `bound` is null; if the cause is a type of
unknown size, `ideal_ms` is null too.

The bandwidth is that of main memory, so a kernel whose data stays in a cache can pass 100%. One
that runs well over the compute peak gives a warning that the device is probably wrong.)"};

  using Options = roofline::Options;
  using Out = All<Ideal, Rating>;

  Roofline(const Options& options, Binder& binder) : machines_(checked(options, binder), binder) {
    if (options.unit && options.device && !machines_.names_this_machine()) {
      check_unit(*options.unit, *machines_.named());
    }
    if (const Schema input = binder.schema();
        !find_column(input, "flops") && !find_column(input, "bytes")) {
      binder.stage().warn(
          "there is no column flops or bytes, so nothing is rated; put a shape extractor first");
    }
    add_kernel_step(binder, options, machines_);
    add_call_step(binder, options);
  }

 private:
  Machines machines_;
};

}  // namespace
}  // namespace perfhost::roofline

PERFHOST_TRANSFORM(perfhost::roofline::Roofline)
