// Folds a stream of records into the layers of each source and scope.
#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/base/lenient_reader.hpp"
#include "common/query/profile/identities.hpp"
#include "common/query/profile/sites.hpp"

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
  /// Of a layer that the later variants of a site share, how many they are. It counts as one
  /// record, whose `best_ms` is the mean over the calls of each variant's best.
  std::size_t shared_by = 0;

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
           const std::vector<std::string>& further = {});

  /// Gives each record's index in layers(), valid until the next call.
  const std::vector<std::int32_t>& consume(const Batch& batch);

  /// After the last batch: completes the layers that variants share.
  void finish();

  /// In the order first seen.
  const std::deque<Layer>& layers() const { return layers_; }
  /// In the order first seen; valid until the next consume().
  std::vector<Part> parts() const;

 private:
  /// A kernel at a position. Its figures are kept only if it shares its layer.
  struct Kernel {
    Id layer;
    double calls = 0;
    double best_ms = std::numeric_limits<double>::infinity();
  };

  Id layer_for(const Batch& batch, std::size_t row);

  Identities identities_;
  Sites sites_;
  Reader<Description> descriptions_;
  std::size_t time_ms_, calls_, min_ms_, shape_;
  Samples samples_;
  std::deque<Kernel> kernels_;  // by identity
  std::deque<Layer> layers_;
  std::map<Id, std::uint32_t> checksums_;  // of the shapes of each shared layer
  std::vector<std::int32_t> numbers_;
};

}  // namespace perfhost::profile
