#include "emit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <range/v3/numeric/accumulate.hpp>

#include "common/base/text.hpp"
#include "common/libraries/gpu/records.hpp"
#include "common/model/operators.hpp"
#include "common/model/tensors.hpp"

namespace perfhost::key_averages {
namespace {

using Rows = std::vector<const Row*>;

bool is_step(const Row& row) { return row.name.starts_with("ProfilerStep"); }
bool ran_on_host(const Row& row) {
  return row.host_ms > 0 || row.self_host_ms > 0 || row.self_device_ms == 0;
}

double total_ms(const Rows& rows, double Row::* time) {
  return ranges::accumulate(rows, 0.0, {}, [&](const Row* row) { return row->*time; });
}

/// Only these do their work in their own time. `aten::conv2d` has flops too, and leaves the work to
/// the operators within it.
void describe_product(const Row& row, std::string_view dtype, Operator& kernel) {
  const bool has_bias = row.name == "aten::addmm" || row.name == "aten::baddbmm";
  if (!has_bias && row.name != "aten::mm" && row.name != "aten::bmm") return;
  const std::size_t first = has_bias ? 1 : 0;
  if (row.inputs.size() > first + 1)
    kernel.shape = model::matmul_shape(row.inputs[first], row.inputs[first + 1]);
  if (row.flops && kernel.shape.empty()) kernel.flops = *row.flops / static_cast<double>(row.calls);
  kernel.src_dtype = dtype;
  kernel.dtype = model::dtype_class(dtype);
}

Operator describe(const Row& row) {
  Operator kernel;
  kernel.library = "pytorch";
  kernel.name = row.name;
  if (!ran_on_host(row)) {
    const gpu::GpuKernel named = gpu::work_named(kernel.library, row.name);
    kernel.op = named.op;
    kernel.category = named.category;
    kernel.impl = row.name;
    return kernel;
  }
  kernel.native_op = row.name;
  if (is_step(row)) {
    kernel.op = "annotation";
    kernel.category = name_of(model::Category::overhead);
  } else if (row.name.starts_with("cuda") || row.name.starts_with("hip") ||
             row.name.starts_with("cuLaunch")) {
    kernel.op = contains(row.name, "Synchronize") ? model::op::wait : model::op::runtime;
  } else {
    kernel.op = model::op_of(model::Framework::pytorch, row.name);
  }
  return kernel;
}

class TableEmitter {
 public:
  TableEmitter(const Table& table, const std::string& scope, std::string_view dtype,
               Records<Operator>& records)
      : table_(table), scope_(scope), dtype_(dtype), records_(records) {}

  void emit() {
    Rows host;
    for (const Row& row : table_.rows) {
      if (ran_on_host(row)) host.push_back(&row);
      if (ran_on_host(row) && is_step(row)) steps_ = row.calls;
    }
    const Rows device = device_rows(host);
    for (const Row* row : host) add(*row, row->self_host_ms, device.empty() ? "" : "host");
    for (const Row* row : device) add(*row, row->self_device_ms, "device");
    const auto kernels =
        std::ranges::count_if(device, [](const Row* row) { return !ran_on_host(*row); });
    if (const auto left = std::ssize(table_.rows) - std::ssize(host) - kernels; left > 0)
      records_.skip("time that other rows hold", left);
    if (device.empty()) {
      note_share("CPU", total_ms(host, &Row::self_host_ms), table_.host_total_ms);
    } else {
      note_share("device", total_ms(device, &Row::self_device_ms), table_.device_total_ms);
    }
  }

 private:
  /// The rows of kernels repeat the time of their operators, so only one kind counts: the
  /// operators, unless the kernels hold more, as they do for a graph or a compiled model.
  Rows device_rows(const Rows& host) const {
    Rows operators;
    Rows kernels;
    for (const Row& row : table_.rows) {
      if (row.self_device_ms == 0) continue;
      if (ran_on_host(row)) {
        operators.push_back(&row);
      } else if (!is_step(row) && std::ranges::count(host, row.name, &Row::name) == 0) {
        kernels.push_back(&row);  // a range that the user named has a row on both sides
      }
    }
    const double kernels_ms = total_ms(kernels, &Row::self_device_ms);
    const bool holds_ranges = kernels_ms > 1.01 * table_.device_total_ms.value_or(kernels_ms);
    const bool is_more = kernels_ms > 1.05 * total_ms(operators, &Row::self_device_ms);
    return is_more && (!holds_ranges || operators.empty()) ? kernels : operators;
  }

  void add(const Row& row, double ms, std::string_view part) {
    Operator kernel = describe(row);
    kernel.scope = join_nonempty({scope_, part}, "/");
    kernel.engine = part == "device" ? "gpu" : "cpu";
    kernel.calls = row.calls;
    kernel.iterations = steps_;
    if (part != "host") describe_product(row, dtype_, kernel);
    records_.add(kernel, {.time_ms = ms / static_cast<double>(row.calls), .line = row.line});
  }

  void note_share(std::string_view side, double rows_ms, std::optional<double> all_ms) const {
    if (!all_ms || rows_ms >= 0.99 * *all_ms) return;
    records_.note(
        fmt::format("the rows of {} hold {:.0f}% of its {:.6g} ms of {} time; print it with "
                    "row_limit=-1 for the rest",
                    scope_.empty() ? "the table" : scope_, 100 * rows_ms / *all_ms, *all_ms, side));
  }

  const Table& table_;
  const std::string& scope_;
  std::string_view dtype_;
  Records<Operator>& records_;
  std::optional<std::int64_t> steps_;
};

}  // namespace

void emit(const Table& table, const std::string& scope, std::string_view dtype,
          Records<Operator>& records) {
  TableEmitter(table, scope, dtype, records).emit();
}

}  // namespace perfhost::key_averages
