#include "common/query/profile/profile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/interner.hpp"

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
                   std::vector<std::string> further)
    : identities_(binder, input, with_place(std::move(further))),
      descriptions_(lenient_reader<Description>(binder, input)),
      time_ms_(read_number(binder, "time_ms", input)),
      calls_(read_number(binder, "calls", input)),
      min_ms_(read_number(binder, "min_ms", input)),
      samples_(samples) {
  if (time_ms_ == no_column) binder.read("time_ms", nullptr, input);  // the host explains the lack
}

const std::vector<std::int32_t>& Profiler::consume(const Batch& batch) {
  const std::vector<std::int32_t>& numbers = identities_.number(batch);
  const auto descriptions = descriptions_.rows(batch);
  const Cells times = batch[time_ms_];
  const Cells counts = batch[calls_];
  const Cells minima = batch[min_ms_];
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    const auto number = static_cast<std::size_t>(numbers[row]);
    if (number == layers_.size()) {
      descriptions.read(row, layers_.emplace_back());
      layers_.back().number = number;
    }
    const double calls = counts.is_null(row) ? 1 : counts.real(row);
    if (times.is_null(row) || calls <= 0) continue;
    const double sample = minima.is_null(row) ? times.real(row) : minima.real(row);
    Layer& layer = layers_[number];
    if (layer.records++ == 0) layer.first_ms = times.real(row);
    layer.calls += calls;
    layer.total_ms += times.real(row) * calls;
    layer.has_minima = layer.has_minima || (calls > 1 && !minima.is_null(row));
    layer.best_ms = std::min(layer.best_ms, sample);
    if (samples_ == Samples::keep) layer.samples.push_back(sample);
  }
  return numbers;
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
