#include "kernels.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <set>
#include <utility>

#include "roof.hpp"

namespace perfhost::roofline {
namespace {

struct Work {
  Platform platform;
  std::optional<std::string_view> event, op, shape, dtype;
  std::optional<double> flops, bytes;

  void declare(auto& column) {
    platform.declare(column);
    column("event", event, if_present);
    column("op", op, if_present);
    column("shape", shape, if_present);
    column("dtype", dtype, if_present);
    column("flops", flops, if_present);
    column("bytes", bytes, if_present);
  }
};

/// The type that `dtype` is converted to where it has no instructions of its own.
std::string_view widened(std::string_view dtype) {
  if (dtype == "int4") return "int8";
  if (dtype == "f8") return "bf16";
  if (dtype == "int8" || dtype == "f16" || dtype == "bf16" || dtype == "tf32") return "f32";
  return {};
}

/// Rates one batch, whose text it refers to. It reports anew for each batch, because the host may
/// discard one along with its reports.
class KernelRater {
 public:
  KernelRater(const Options& options, const Machines& machines, const Reporter& reporter)
      : options_(options), machines_(machines), reporter_(reporter) {}

  std::optional<Ideal> rate(const Work& work) {
    if (work.event.value_or("exec") != "exec") return std::nullopt;
    // What limits these is a link, and not the device's memory.
    if (work.op == model::op::transfer ||
        model::has_category(work.op.value_or(""), model::Category::communication))
      return std::nullopt;
    if (!work.flops && !work.bytes) {
      if (!work.shape && !std::exchange(met_shapeless_, true) && is_rating_wanted()) {
        reporter_.note("where the log gives no shapes, kernels are timed but cannot be rated");
      }
      return std::nullopt;
    }
    const Roof& roof = roof_of(work.platform);
    Ideal ideal{.peak_gflops = peak_of(roof, work),
                .peak_gbps = roof.peak_gbps,
                .device_isa = roof.wider_isa};
    if (work.flops && work.bytes > 0) ideal.intensity = *work.flops / *work.bytes;

    const auto ms_for = [](std::optional<double> amount, std::optional<double> billions_a_second) {
      return amount && billions_a_second ? std::optional(*amount / *billions_a_second / 1e6)
                                         : std::nullopt;
    };
    const auto compute_ms = ms_for(work.flops, ideal.peak_gflops);
    const auto memory_ms = ms_for(work.bytes, ideal.peak_gbps);
    if (work.flops && !compute_ms) return ideal;
    ideal.ideal_ms = std::max(compute_ms, memory_ms);  // nothing is less than any number
    if (memory_ms) ideal.bound = compute_ms >= memory_ms ? "compute" : "memory";
    return ideal;
  }

 private:
  /// A pipeline may want only the peaks.
  bool is_rating_wanted() const {
    static const std::size_t ideal_ms = find_column(schema_of<Ideal>(), "ideal_ms").value_or(0);
    return reporter_.is_wanted(ideal_ms);
  }

  const Roof& roof_of(const Platform& platform) {
    const auto [entry, is_new] = roofs_.try_emplace(platform);
    if (is_new) entry->second = settle_roof(platform, options_, machines_, reporter_);
    return entry->second;
  }

  std::optional<double> peak_of(const Roof& roof, const Work& work) {
    const std::string_view wanted = model::rated_class(work.dtype.value_or("f32"));
    std::string_view used = wanted;
    std::optional<double> peak;
    while (!used.empty() && !(peak = roof.peak_gflops(used))) used = widened(used);

    const bool matters = work.flops && !roof.units.empty();
    if (matters && explained_.emplace(&roof, work.dtype).second) {
      const std::string lack = fmt::format("{} has no {} rate", roof.name, printable(wanted));
      if (!peak) {
        reporter_.warn(
            fmt::format("{}, so such kernels are not rated; give --device a file with one", lack));
      } else if (!work.dtype) {
        reporter_.note("assuming f32 where the log gives no data type");
      } else if (used != wanted) {
        reporter_.note(fmt::format("{}; assuming that of {}", lack, used));
      }
    }
    return peak;
  }

  const Options& options_;
  const Machines& machines_;
  const Reporter& reporter_;
  std::map<Platform, Roof> roofs_;
  bool met_shapeless_ = false;
  std::set<std::pair<const Roof*, std::optional<std::string_view>>> explained_;
};

}  // namespace

void add_kernel_step(Binder& binder, const Options& options, const Machines& machines) {
  const std::vector<std::size_t> reads = binder.reader<Work>().columns();
  std::vector<std::size_t> in_step(reads.size());
  std::iota(in_step.begin(), in_step.end(), 0);

  binder.step(reads, schema_of<Ideal>(),
              [&, reader = Reader<Work>(in_step)](const Batch& batch, const Reporter& reporter) {
                if (options.save_device) machines.save_once(*options.save_device, reporter);
                KernelRater rater(options, machines, reporter);
                Writer<Ideal> ideals;
                ideals.reserve(batch.rows());
                reader.for_each(batch, [&](const Work& work) { ideals.add(rater.rate(work)); });
                return ideals.finish();
              });
}

}  // namespace perfhost::roofline
