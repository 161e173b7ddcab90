#include <perfhost/transform.hpp>

struct Energy {
  static constexpr perfhost::About about{"energy", "Estimates the energy that a call takes"};

  struct Options {
    double watts = 200;
    void declare(auto& option) { option("watts", watts, "power drawn while a kernel runs"); }
  };

  // A record whose time_ms is null passes through with null joules.
  struct In {
    double time_ms = 0;
    void declare(auto& column) { column("time_ms", time_ms); }
  };

  struct Out {
    double joules = 0;
    void declare(auto& column) {
      column("joules", joules, "energy of one call", perfhost::Fold::mean);
    }
  };

  Options options;

  Out operator()(const In& in) const { return {.joules = in.time_ms / 1000 * options.watts}; }
};

PERFHOST_TRANSFORM(Energy)
