#include "kernels.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <perfhost/model/accuracy.hpp>
#include <perfhost/model/classify.hpp>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <set>
#include <utility>

#include "common/base/lenient_reader.hpp"
#include "common/base/scopes.hpp"
#include "roof.hpp"

namespace perfhost::roofline {
namespace {

struct Work {
  Platform platform;
  std::optional<std::string_view> event, scope, op, impl, shape, accuracy;
  std::optional<std::string_view> dtype, src_dtype, wei_dtype, dst_dtype;
  std::optional<double> flops, bytes;

  void declare(auto& column) {
    platform.declare(column);
    column("event", event);
    column("scope", scope);
    column("op", op);
    column("impl", impl);
    column("shape", shape);
    column("work_accuracy", accuracy);
    column("dtype", dtype);
    column("src_dtype", src_dtype);
    column("wei_dtype", wei_dtype);
    column("dst_dtype", dst_dtype);
    column("flops", flops);
    column("bytes", bytes);
  }

  /// A type that the log names and whose size is unknown; empty if there is none.
  std::string_view unsized_type() const {
    for (const auto& type : {src_dtype, wei_dtype, dst_dtype}) {
      if (type && type != "undef" && !model::stored_bits_of(*type)) return *type;
    }
    return {};
  }
};

std::optional<double> ms_for(std::optional<double> amount,
                             std::optional<double> billions_a_second) {
  return amount && billions_a_second ? std::optional(*amount / *billions_a_second / 1e6)
                                     : std::nullopt;
}

/// The type that `dtype` is converted to where it has no instructions of its own.
std::string_view widened(std::string_view dtype) {
  if (dtype == "int4") return "int8";
  if (dtype == "f4" || dtype == "f6") return "f8";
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
    // A host that feeds a device is another machine than the one that is rated.
    if (work.event.value_or("exec") != "exec" || split_scope(work.scope.value_or("")).is_host ||
        model::has_category(work.op.value_or(""), model::Category::communication))
      return std::nullopt;
    if (work.op == model::op::transfer) return rate_transfer(work);
    if (!work.flops && !work.bytes) {
      if (!work.shape && options_.explain && is_rating_wanted() &&
          !std::exchange(met_shapeless_, true))
        reporter_.note("where the log gives no shapes, kernels are timed but cannot be rated");
      return std::nullopt;
    }
    const Roof& roof = roof_of(work.platform);
    Ideal ideal{.peak_gbps = roof.peak_gbps,
                .device_isa = roof.wider_isa,
                .work_accuracy = work.accuracy.value_or("")};
    set_peak(ideal, roof, work);
    if (work.flops && work.bytes > 0) ideal.intensity = *work.flops / *work.bytes;

    const auto compute_ms = ms_for(work.flops, ideal.peak_gflops);
    const auto memory_ms = ms_for(work.bytes, ideal.peak_gbps);
    if (work.flops && !compute_ms) return ideal;
    if (!work.bytes && !allow_without_bytes(work, ideal)) return ideal;
    ideal.ideal_ms = std::max(compute_ms, memory_ms);  // nothing is less than any number
    if (memory_ms) ideal.bound = compute_ms >= memory_ms ? "compute" : "memory";
    return ideal;
  }

 private:
  /// What limits it is a link. Devices have their own to each other, whose rate is not known.
  std::optional<Ideal> rate_transfer(const Work& work) {
    if (!work.bytes || !model::is_host_transfer(work.impl.value_or(""))) return std::nullopt;
    const std::optional<double> link_gbps = roof_of(work.platform).link_gbps;
    if (!link_gbps) return std::nullopt;
    return Ideal{
        .peak_gbps = link_gbps, .ideal_ms = ms_for(work.bytes, link_gbps), .bound = "link"};
  }

  /// Arithmetic alone gives a lower bound. For a type that we do not know, which is mostly a
  /// quantised one that was chosen to save bytes, that bound would mislead.
  bool allow_without_bytes(const Work& work, Ideal& ideal) {
    const std::string_view type = work.unsized_type();
    if (is_rating_wanted() && explained_types_.insert(type).second) {
      reporter_.note(type.empty() ? "where the bytes are unknown only arithmetic is rated, so the "
                                    "efficiency may be higher"
                                  : fmt::format("the size of the type {} is unknown, so its "
                                                "kernels have no bytes and no efficiency",
                                                in_quotes(type)));
    }
    if (!type.empty()) return false;
    ideal.work_accuracy =
        name_of(combined(model::accuracy_named(ideal.work_accuracy), model::Accuracy::lower_bound));
    return true;
  }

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

  void set_peak(Ideal& ideal, const Roof& roof, const Work& work) {
    const std::string_view wanted = model::rated_class(work.dtype.value_or("f32"));
    std::string_view used = wanted;
    while (!used.empty() && !roof.peak_gflops.contains(used)) used = widened(used);
    const auto rate_in = [&](const devices::Rates& rates) {
      const auto found = rates.find(used);
      return found != rates.end() ? std::optional(found->second) : std::nullopt;
    };
    const std::optional<double> peak = rate_in(roof.peak_gflops);
    if (used != wanted) ideal.widened_dtype = used;
    ideal.achievable_gflops = rate_in(roof.achievable_gflops);
    const bool wants_achievable = options_.roof == "achievable";
    ideal.peak_gflops =
        wants_achievable && ideal.achievable_gflops ? ideal.achievable_gflops : peak;

    const bool matters = work.flops && !roof.peak_gflops.empty();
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
      if (peak && wants_achievable && !ideal.achievable_gflops)
        reporter_.note(fmt::format("no achievable {} rate is known for {}, so its peak is used",
                                   used, roof.name));
    }
  }

  const Options& options_;
  const Machines& machines_;
  const Reporter& reporter_;
  std::map<Platform, Roof> roofs_;
  bool met_shapeless_ = false;
  std::set<std::string_view> explained_types_;
  std::set<std::pair<const Roof*, std::optional<std::string_view>>> explained_;
};

}  // namespace

void add_kernel_step(Binder& binder, const Options& options, const Machines& machines) {
  const std::vector<std::size_t> reads = lenient_reader<Work>(binder).columns();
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
