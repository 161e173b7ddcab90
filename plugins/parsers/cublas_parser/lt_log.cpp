#include "lt_log.hpp"

#include <fmt/core.h>

#include <array>

#include "common/base/text.hpp"
#include "types.hpp"

namespace perfhost::cublas {
namespace {

constexpr std::string_view trace_mark = "][Trace][";

std::string_view function_in(std::string_view line) {
  return cut(line.substr(line.find(trace_mark) + trace_mark.size()), ']').before;
}

/// The `key=value` words of `name=[...]`. Those at their default are left out.
rocm::Arguments descriptor(std::string_view line, std::string_view name) {
  const std::size_t at = line.find(fmt::format(" {}=[", name));
  rocm::Arguments values;
  if (at == std::string_view::npos) return values;
  for (const std::string_view word : words(cut(line.substr(at + name.size() + 3), ']').before))
    values.add(cut(word, '=').before, cut(word, '=').after);
  return values;
}

/// No log of a batched product was at hand, so its count may have a name that is not known here.
void check_keys(std::string_view line, std::string_view name, const rocm::BlasRecords& records) {
  const std::string_view rest = line.substr(line.find(fmt::format(" {}=[", name)));
  for (const std::string_view word : words(cut(cut(rest, '[').after, ']').before)) {
    const std::string_view key = cut(word, '=').before;
    if (is_among(key, std::to_array<std::string_view>({"type", "rows", "cols", "ld", "order",
                                                       "batchCount", "stridedBatchOffset",
                                                       "batchStride"})))
      continue;
    records.warn_at(records.line(),
                    fmt::format("{} in {} is not known, so the count of work may be wrong",
                                in_quotes(key), name),
                    "key");
  }
}

}  // namespace

bool is_lt_line(std::string_view line) { return contains(line.substr(0, 80), "[cublasLt]["); }

bool traces_product(std::string_view line) {
  return contains(line, trace_mark) && function_in(line).ends_with("Matmul");
}

rocm::BlasKernel product_in(std::string_view line, const rocm::BlasRecords& records) {
  const rocm::Arguments a = descriptor(line, "Adesc");
  const rocm::Arguments d = descriptor(line, "Ddesc");
  const rocm::Arguments compute = descriptor(line, "computeDesc");
  if (!a.has("rows") || !d.has("cols") || !compute.has("computeType")) throw Malformed("cut line");
  check_keys(line, "Ddesc", records);
  rocm::Arguments arguments;
  arguments.add("function", "matmul");
  for (const char* name : {"transa", "transb"})
    arguments.add(name, compute.has(name) ? cut(compute.text(name), '_').after : "N");
  arguments.add("m", d.text("rows"));
  arguments.add("n", d.text("cols"));
  arguments.add("k", a.text(arguments.text("transa") == "N" ? "cols" : "rows"));
  arguments.add("batch_count", d.text("batchCount"));
  arguments.add("compute_type", compute_type(compute.text("computeType")));
  for (const std::string operand : {"a", "b", "c", "d"}) {
    const rocm::Arguments matrix = descriptor(line, to_upper(operand) + "desc");
    arguments.add(operand + "_type", operand_type(matrix.text("type")));
    arguments.add("ld" + operand, matrix.text("ld"));
  }
  // It is `?` where it lies on the device.
  if (const std::size_t at = line.rfind(" beta=");
      at != std::string_view::npos && !line.substr(at + 6).starts_with('?'))
    arguments.add("beta", cut(line.substr(at + 6), ' ').before);
  rocm::BlasKernel kernel = rocm::describe_call("cublaslt", arguments);
  kernel.native_op = function_in(line);
  kernel.solution_index = to_int(descriptor(line, "algo").text("algoId"));
  return kernel;
}

}  // namespace perfhost::cublas
