#include <fmt/format.h>

#include <perfhost/transform.hpp>

#include "gpu.hpp"
#include "tiles.hpp"

namespace perfhost::tensile {
namespace {

struct Speed {
  double time_ms = 0;
  std::optional<double> flops;
  std::optional<double> logged_gflops;
  void declare(auto& column) {
    column("time_ms", time_ms);
    column("flops", flops, if_present);
    column("logged_gflops", logged_gflops, if_present);
  }

  std::optional<double> gflops() const {
    if (logged_gflops) return logged_gflops;
    if (!flops || time_ms <= 0) return std::nullopt;
    return *flops / time_ms / 1e6;
  }
};

struct SpeedAndPeak : Speed {
  double peak_gflops = 0;
  void declare(auto& column) {
    Speed::declare(column);
    column("peak_gflops", peak_gflops);
  }
};

struct TypedSpeed : Speed {
  std::optional<std::string_view> dtype;
  void declare(auto& column) {
    Speed::declare(column);
    column("dtype", dtype, if_present);
  }
};

struct Efficiency {
  double eff = 0;
  void declare(auto& column) {
    column("eff", eff, "percent of the compute peak that was reached", Fold::rate);
  }
};

struct Time {
  double time_ms = 0;
  double calls = 0;
  void declare(auto& column) {
    column("time_ms", time_ms);
    column("calls", calls);
  }
};

struct WeightedTime {
  double us_w = 0;
  void declare(auto& column) { column("us_w", us_w, "microseconds times calls", Fold::sum); }
};

struct Bad {
  bool bad = false;
  void declare(auto& column) { column("bad", bad, "whether eff is under `bad_below`"); }
};

struct Rated {
  double eff = 0;
  void declare(auto& column) { column("eff", eff); }
};

struct Sizes {
  std::int64_t m = 0;
  std::int64_t n = 0;
  void declare(auto& column) {
    column("m", m, if_present);
    column("n", n, if_present);
  }
};

struct Large {
  bool large = false;
  void declare(auto& column) {
    column("large", large, "whether m and n are both over `large_above`");
  }
};

struct Launch : Sizes {
  std::string_view name;
  std::optional<std::string_view> library;
  std::optional<std::int64_t> batch;
  std::optional<double> compute_units;
  void declare(auto& column) {
    Sizes::declare(column);
    column("name", name, if_present);
    column("library", library, if_present);
    column("batch", batch, if_present);
    column("compute_units", compute_units, if_present);
  }
};

struct Fit {
  double tile_eff_pct = 0;
  std::optional<double> wave_eff_pct;
  void declare(auto& column) {
    column("tile_eff_pct", tile_eff_pct, "share of the tiles' area that lies inside the result",
           Fold::rate);
    column("wave_eff_pct", wave_eff_pct, "share of the compute units that have work, on average",
           Fold::rate);
  }
};

std::optional<Efficiency> rate_against_peak(const SpeedAndPeak& speed) {
  const auto gflops = speed.gflops();
  if (!gflops || speed.peak_gflops <= 0) return std::nullopt;
  return Efficiency{100 * *gflops / speed.peak_gflops};
}

std::optional<Efficiency> rate_on(const Gpu& gpu, const TypedSpeed& speed,
                                  const Reporter& reporter) {
  const auto gflops = speed.gflops();
  const auto peak = gflops ? gpu.peak_gflops(speed.dtype.value_or(""), reporter) : std::nullopt;
  if (!peak) return std::nullopt;
  if (*gflops > *peak) {
    reporter.warn(
        "eff is above 100% for some records; check gpu, frequency_mhz, data_size and mfma");
  }
  return Efficiency{100 * *gflops / *peak};
}

/// 0.2526 ms gives 252.6 us, as the log had it, where the bare product has noise in its last digit.
double microseconds(double time_ms) {
  const double product = time_ms * 1000;
  const double rounded = std::rint(time_ms * 1e9) / 1e6;
  return std::fabs(rounded - product) <= product * 1e-15 ? rounded : product;
}

std::optional<Fit> fit_of(Launch launch, std::optional<double> compute_units) {
  const auto tiling = tiling_of(launch.name);
  const std::int64_t batch = launch.batch.value_or(1);
  if (!tiling || std::min({launch.m, launch.n, batch}) <= 0) return std::nullopt;
  // PyTorch is row-major, so it hands the library the transposed product.
  if (launch.library == "pytorch") std::swap(launch.m, launch.n);
  if (launch.compute_units > 0) compute_units = launch.compute_units;
  Fit fit{tile_efficiency(*tiling, launch.m, launch.n)};
  if (compute_units) {
    fit.wave_eff_pct = wave_efficiency(*tiling, launch.m, launch.n, batch, *compute_units);
  }
  return fit;
}

}  // namespace

struct TensileEff {
  static constexpr About about{
      "tensile_eff", "Rates kernels against the compute peak, as Tensile's tuning scripts do",
      "The peak is the roofline's `peak_gflops`, or that of `gpu`. With `data_size` it is "
      "`data_size * 64 * compute units * clock`, doubled by `mfma`, as in "
      "PerformanceAnalysis.py.\n\n"
      "The speed is the one that the benchmark printed (`logged_gflops`), else `flops` over the "
      "time. Memory plays no part, so a memory-bound kernel always looks bad here; the roofline's "
      "`efficiency_pct` allows for it.\n\n"
      "Tile and wave efficiency need a Tensile kernel name, with a tile such as `MT256x128x64`, in "
      "`name`. Wave efficiency assumes one work-group on a compute unit at a time, and does not "
      "apply to Stream-K, which shares out the last wave."};

  struct Options : GpuOptions {
    double bad_below = 70;
    std::int64_t large_above = 1000;
    void declare(auto& option) {
      GpuOptions::declare(option);
      option("bad_below", bad_below, "a record is bad if its eff is under this percentage");
      option("large_above", large_above, "a record is large if its m and n are both over this");
    }
  };

  using Out = All<Efficiency, WeightedTime, Bad, Large, Fit>;

  TensileEff(const Options& options, Binder& binder) {
    const std::optional<Gpu> gpu = Gpu::from(options, binder);
    if (gpu && gpu->has_clock()) {
      binder.map<TypedSpeed, Efficiency>([gpu](const TypedSpeed& speed, const Reporter& reporter) {
        return rate_on(*gpu, speed, reporter);
      });
    } else if (gpu && (options.data_size || !find_column(binder.schema(), "peak_gflops"))) {
      throw OptionError(
          "gpu", fmt::format("{} has no one clock; set frequency_mhz", in_quotes(*options.gpu)));
    } else {
      binder.map<SpeedAndPeak, Efficiency>(rate_against_peak);
    }
    binder.map<Time, WeightedTime>(
        [](const Time& time) { return WeightedTime{microseconds(time.time_ms) * time.calls}; });
    binder.map<Rated, Bad>(
        [limit = options.bad_below](const Rated& rated) { return Bad{rated.eff < limit}; });
    binder.map<Sizes, Large>([limit = options.large_above](const Sizes& sizes) {
      return Large{sizes.m > limit && sizes.n > limit};
    });
    binder.map<Launch, Fit>([units = gpu ? gpu->compute_units() : options.compute_units](
                                const Launch& launch) { return fit_of(launch, units); });
  }
};

}  // namespace perfhost::tensile

PERFHOST_TRANSFORM(perfhost::tensile::TensileEff)
