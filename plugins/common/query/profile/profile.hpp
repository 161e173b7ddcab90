// Folds a stream of records into the layers of each source and scope.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "common/base/lenient_reader.hpp"
#include "common/query/profile/identities.hpp"

namespace perfhost::profile {

/// What a layer's first record says of it. Empty text is null.
struct Description {
  std::string source, scope, event, phase;
  std::string library, library_version, engine, isa, device_name;
  std::string op, native_op, name, impl, direction, dtype, shape, problem;
  std::string category, module;
  std::optional<std::int64_t> line, threads, position, iterations, batch, m, n, k, rank;

  void declare(auto& column) {
    column("source", source);
    column("scope", scope);
    column("event", event);
    column("phase", phase);
    column("library", library);
    column("library_version", library_version);
    column("engine", engine);
    column("isa", isa);
    column("device_name", device_name);
    column("op", op);
    column("native_op", native_op);
    column("name", name);
    column("impl", impl);
    column("direction", direction);
    column("dtype", dtype);
    column("shape", shape);
    column("problem", problem, "the problem as the log spells it");
    column("line", line);
    column("threads", threads);
    column("position", position);
    column("iterations", iterations);
    column("batch", batch);
    column("m", m);
    column("n", n);
    column("k", k);
    column("category", category);
    column("module", module);
    column("rank", rank);
  }
};

/// The records of one kernel at one position, or at all positions where there are none.
struct Layer : Description {
  std::size_t number = 0;   ///< its index in Profiler::layers()
  std::size_t records = 0;  ///< those with a time; the other figures count only them too
  double calls = 0;
  double total_ms = 0;
  double first_ms = 0;
  double best_ms = std::numeric_limits<double>::infinity();
  bool has_minima = false;      ///< the samples are min_ms, each the best of several calls
  std::vector<double> samples;  ///< in the order of the log, if they are kept

  /// Also true of a stream that has not been through steady_state.
  bool is_steady() const { return phase.empty() || phase == "steady"; }
  /// A log whose iterations are unknown counts as one.
  double per_iteration(double total) const {
    return total / static_cast<double>(std::max<std::int64_t>(iterations.value_or(1), 1));
  }
  double calls_per_iteration() const { return per_iteration(calls); }
};

/// The steady, timed layers of one source, scope and event, in execution order. Never empty.
using Part = std::vector<const Layer*>;

class Profiler {
 public:
  enum class Samples : bool { drop, keep };

  /// Records that differ in one of the `further` columns are different layers.
  Profiler(const Binder& binder, std::size_t input, Samples samples,
           std::vector<std::string> further = {});

  /// Gives each record's index in layers(), valid until the next call.
  const std::vector<std::int32_t>& consume(const Batch& batch);

  /// In the order first seen.
  const std::vector<Layer>& layers() const { return layers_; }
  /// In the order first seen; valid until the next consume().
  std::vector<Part> parts() const;

 private:
  Identities identities_;
  Reader<Description> descriptions_;
  std::size_t time_ms_, calls_, min_ms_;
  Samples samples_;
  std::vector<Layer> layers_;
};

}  // namespace perfhost::profile
