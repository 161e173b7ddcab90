// A row transform's functions behind the ABI.
#pragma once

#include <memory>
#include <perfhost/fields.hpp>
#include <perfhost/reporter.hpp>
#include <type_traits>
#include <vector>

namespace perfhost::detail {

struct Step {
  Step() = default;
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;
  virtual Batch run(const Batch& in, const Reporter& reporter) const = 0;
};

using Steps = std::vector<std::unique_ptr<Step>>;

template <class Function>
std::unique_ptr<Step> make_step(Function function) {
  struct FunctionStep final : Step {
    explicit FunctionStep(Function given) : function(std::move(given)) {}
    Batch run(const Batch& in, const Reporter& reporter) const override {
      return function(in, reporter);
    }
    Function function;
  };
  return std::make_unique<FunctionStep>(std::move(function));
}

inline perfhost_status run_step(void* data, const perfhost_host* host, perfhost_batch* in) {
  return guarded(*host, [&] {
    const auto& step = *static_cast<const Step*>(data);
    emit(*host, step.run(import_batch(*in), Reporter(*host)));
  });
}

/// A function of one record as a function of a batch.
template <class In, class Out, class Function>
auto map_rows(Function function) {
  std::vector<std::size_t> columns;
  auto number = [&](const auto&... /*declared*/) { columns.push_back(columns.size()); };
  In{}.declare(number);

  return [function = std::move(function), reader = Reader<In>(std::move(columns))](
             const Batch& batch, const Reporter& reporter) {
    const auto rows = reader.rows(batch);
    Writer<Out> writer;
    writer.reserve(batch.rows());
    for (std::size_t column = 0; column < writer.width(); ++column) {
      if (!reporter.is_wanted(column)) writer.skip_column(column);
    }
    In in{};
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (!rows.read(row, in)) {
        writer.add_nulls();
      } else if constexpr (std::is_invocable_v<const Function&, const In&, const Reporter&>) {
        writer.add(function(in, reporter));
      } else {
        writer.add(function(in));
      }
    }
    return writer.finish();
  };
}

}  // namespace perfhost::detail
