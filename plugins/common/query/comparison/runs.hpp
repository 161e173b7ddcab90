// Runs as they are compared: for each layer, its best time and how sure that is.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "common/query/profile/profile.hpp"
#include "common/timeline/step_parts.hpp"

namespace perfhost::comparison {

/// Times of one call. They mean nothing unless the layer has several records.
struct Spread {
  double median_ms = 0;
  double other_half_ms = 0;  ///< the worse of the minima of the odd and of the even samples
  double runner_up_ms = 0;   ///< the third-best sample; of under five, the second
};

struct Layer : profile::Layer {
  /// Ends each value in `key` and `group`. No UTF-8 text has it.
  static constexpr char separator = '\xFF';

  Spread spread;
  std::string module_type, annotation, training_pass;
  std::string key;    ///< its values in the columns by which the user matches layers
  std::string group;  ///< the same for those by which the user rolls them up

  void declare(auto& column) {
    Description::declare(column);
    column("module_type", module_type);
    column("annotation", annotation);
    column("training_pass", training_pass);
  }
};

using Layers = std::vector<const Layer*>;

/// One scope and event of a run.
struct Part {
  std::vector<Layer> layers;  ///< in execution order; never empty
  std::vector<Layer> step;    ///< what `step_times` gave for it, if anything
  std::optional<double> coverage_pct;
  bool is_searched = false;  ///< only a search for repeats tells its iterations
  bool is_cut = false;       ///< it ends within an iteration
  std::size_t runs = 1;      ///< that were pooled

  const Layer& first() const { return layers.front(); }
  Layers all() const;
  /// Null if the log has no clock or no steps.
  const Layer* step_part(timeline::StepPart part) const;
};

/// One log.
struct Run {
  std::string source;
  std::string log;  ///< its path from the folder of all that were given; in a snapshot, as stored
  bool is_stored = false;
  std::vector<Part> parts;  ///< never empty

  std::optional<std::int64_t> rank() const { return parts.front().first().rank; }
};

class RunReader {
 public:
  /// `on` makes Layer::key and `by` makes Layer::group.
  RunReader(const Binder& binder, std::size_t input, const std::vector<std::string>& on = {},
            const std::vector<std::string>& by = {});

  void consume(const Batch& batch);
  /// In the order first seen. Layers without a time, and runs without such layers, are left out.
  std::vector<Run> finish();

  /// A column of `on` or `by`.
  struct Label {
    Field field;
    std::size_t column;
    bool is_key;
    ColumnBuilder values;  ///< by Layer::number
  };

  std::vector<Label>& labels() { return labels_; }

 private:
  /// What the Profiler does not read of a layer's first record.
  struct Facts {
    std::string module_type, annotation, training_pass, snapshot_log;
    std::optional<double> coverage_pct, median_ms, other_half_ms, runner_up_ms;
    std::optional<std::int64_t> snapshot_samples;
    std::optional<bool> is_searched, is_cut;
    std::string key, group;

    void declare(auto& column);
  };

  Layer layer_of(const profile::Layer& read) const;

  profile::Profiler profiler_;
  Reader<Facts> reader_;
  std::vector<Label> labels_;
  std::deque<Facts> facts_;  // by Layer::number
};

}  // namespace perfhost::comparison
