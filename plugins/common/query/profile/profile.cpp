#include "common/query/profile/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>

#include "common/base/interner.hpp"
#include "common/base/text.hpp"

namespace perfhost::profile {
namespace {

std::vector<std::string> with_place(std::vector<std::string> columns) {
  columns.insert(columns.end(), {"phase", "position", "iterations"});
  return columns;
}

std::size_t read_number(const Binder& binder, const char* name, std::size_t input) {
  const Schema schema = binder.schema(input);
  const auto found = find_column(schema, name);
  if (found && !is_number(schema[*found].type)) {
    throw Error(
        fmt::format("column {} must be a number; convert it in an earlier stage", in_quotes(name)));
  }
  return binder.read_if_present(name, input);
}

}  // namespace

Profiler::Profiler(const Binder& binder, std::size_t input, Samples samples,
                   const std::vector<std::string>& further)
    : identities_(binder, input, with_place(further)),
      sites_(binder, input, with_place(further)),
      descriptions_(lenient_reader<Description>(binder, input)),
      time_ms_(read_number(binder, "time_ms", input)),
      calls_(read_number(binder, "calls", input)),
      min_ms_(read_number(binder, "min_ms", input)),
      shape_(binder.read_if_present("shape", input)),
      samples_(samples) {
  if (time_ms_ == no_column) binder.read("time_ms", nullptr, input);  // the host explains the lack
}

Id Profiler::layer_for(const Batch& batch, std::size_t row) {
  Id own = no_id;
  Id* const shared = sites_.shared_layer(batch, row);
  Id& number = shared != nullptr ? *shared : own;
  if (number == no_id) {
    number = static_cast<Id>(layers_.size());
    descriptions_.rows(batch).read(row, layers_.emplace_back());
    layers_.back().number = number;
  }
  if (shared != nullptr) {
    const std::string_view shape = batch[shape_].value(row).text();
    boost::crc_32_type checksum;
    checksum.process_bytes(shape.data(), shape.size());
    checksums_[number] += checksum();
    ++layers_[number].shared_by;
  }
  return number;
}

const std::vector<std::int32_t>& Profiler::consume(const Batch& batch) {
  const relational::KeyIds identities = identities_.number(batch);
  const Cells times = batch[time_ms_];
  const Cells counts = batch[calls_];
  const Cells minima = batch[min_ms_];
  numbers_.resize(batch.rows());
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    const Id identity = identities.of_record(batch, row);
    if (identity == kernels_.size()) kernels_.push_back({layer_for(batch, row)});
    Kernel& kernel = kernels_[identity];
    numbers_[row] = static_cast<std::int32_t>(kernel.layer);
    const double calls = counts.is_null(row) ? 1 : counts.real(row);
    if (times.is_null(row) || calls <= 0) continue;
    const double sample = minima.is_null(row) ? times.real(row) : minima.real(row);
    Layer& layer = layers_[kernel.layer];
    if (layer.records++ == 0) layer.first_ms = times.real(row);
    layer.calls += calls;
    layer.total_ms += times.real(row) * calls;
    layer.has_minima = layer.has_minima || (calls > 1 && !minima.is_null(row));
    layer.best_ms = std::min(layer.best_ms, sample);
    if (layer.shared_by > 0) {
      kernel.calls += calls;
      kernel.best_ms = std::min(kernel.best_ms, sample);
    } else if (samples_ == Samples::keep) {
      layer.samples.push_back(sample);
    }
  }
  return numbers_;
}

void Profiler::finish() {
  for (const auto& [number, checksum] : checksums_) {
    Layer& layer = layers_[number];
    // With the checksum, it matches only a layer that ran the same shapes.
    layer.shape = fmt::format("{} ({:08x})", counted(layer.shared_by, "other shape"), checksum);
    layer.problem.clear();
    layer.batch = layer.m = layer.n = layer.k = std::nullopt;
    layer.has_minima = layer.has_minima || layer.records >= 2 * layer.shared_by;
    layer.records = std::min<std::size_t>(layer.records, 1);
    layer.best_ms = 0;
  }
  for (const Kernel& kernel : std::exchange(kernels_, {})) {
    Layer& layer = layers_[kernel.layer];
    if (kernel.calls > 0) layer.best_ms += kernel.best_ms * kernel.calls / layer.calls;
  }
}

std::vector<Part> Profiler::parts() const {
  Interner<Part> parts;
  for (const Layer& layer : layers_) {
    if (layer.records == 0 || !layer.is_steady()) continue;
    parts[parts.intern({layer.source, layer.scope, layer.event}, [] { return Part(); })].push_back(
        &layer);
  }
  for (Part& part : parts) {
    std::ranges::stable_sort(part, {}, &Layer::position);
  }
  return {parts.begin(), parts.end()};
}

}  // namespace perfhost::profile
