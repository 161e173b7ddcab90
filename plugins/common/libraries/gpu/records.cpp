#include "common/libraries/gpu/records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/accuracy.hpp>
#include <perfhost/model/classify.hpp>
#include <perfhost/model/collectives.hpp>

namespace perfhost::gpu {
namespace {

using model::Category;

/// `par_for` of `void app::par_for<float>(int)`.
std::string function_of(std::string_view name) {
  std::string outside;
  int depth = 0;
  for (const char c : name) {
    if (c == '<' || c == '(' || c == '[') ++depth;
    if (depth == 0) outside += c;
    if (depth > 0 && (c == '>' || c == ')' || c == ']')) --depth;
  }
  const std::string_view path = trim(outside);
  const std::string_view function = path.substr(path.find_last_of(" :") + 1);
  // A kernel that is called `reduce` or `send` is no collective.
  if (function.empty() || model::find_operation(function) != nullptr)
    return fmt::format("{}{}kernel", function, function.empty() ? "" : "_");
  return std::string(function);
}

std::string op_of(std::string_view name, Category category) {
  const std::string spelling = model::spelling_of(name);
  const auto has = [&](std::string_view part) { return contains(spelling, part); };
  switch (category) {
    case Category::attention: return std::string(model::op::sdpa);
    case Category::communication: return std::string(model::collective_named(name));
    case Category::elementwise:
      return std::string(has("memset") || has("fillbuffer") ? "fill" : model::op::eltwise);
    case Category::data_movement:
      return std::string(model::is_copy(name) ? "copy" : name_of(category));
    case Category::reduction:
      return std::string(has("pool") ? model::op::pooling : model::op::reduction);
    case Category::normalization:
      return std::string(has("softmax") ? model::op::softmax
                         : has("batchnorm") || has("bnfw") || has("bnbw")
                             ? model::op::batch_normalization
                         : has("groupnorm") ? model::op::group_normalization
                                            : model::op::layer_normalization);
    case Category::other: return function_of(name);
    default: return std::string(name_of(category));
  }
}

}  // namespace

GpuKernel work_named(std::string_view library, std::string_view name) {
  GpuKernel kernel;
  const Category category = model::category_of_kernel(name).value_or(Category::other);
  kernel.library = library;
  kernel.scope = "device";
  kernel.engine = "gpu";
  kernel.name = kernel.impl = name;
  kernel.op = op_of(name, category);
  kernel.category = name_of(category);
  return kernel;
}

void set_device(GpuKernel& kernel, const Device& device) {
  kernel.device = device;
  kernel.device_name = device.name;
}

void set_counted(GpuKernel& kernel, const Counted& counted) {
  double most = 0;
  for (const auto& [type, flops] : counted.flops) {
    kernel.flops = kernel.flops.value_or(0) + flops;
    if (flops > most) kernel.dtype = type;
    most = std::max(most, flops);
  }
  if (counted.bytes) kernel.bytes = counted.bytes;
  if (kernel.flops || counted.bytes) kernel.work_accuracy = name_of(model::Accuracy::measured);
}

std::string device_scope(std::int64_t device, std::size_t devices) {
  return devices > 1 ? fmt::format("device {}", device) : "device";
}

}  // namespace perfhost::gpu
