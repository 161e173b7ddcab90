#include "common/model/operators.hpp"

#include <optional>
#include <perfhost/model/operations.hpp>
#include <perfhost/text.hpp>

#include "common/base/text.hpp"

namespace perfhost::model {
namespace {

/// Words to which one framework gives another meaning than the rest.
struct Exception {
  Framework framework;
  std::string_view key;
  std::string_view op;
};

constexpr Exception exceptions[]{
    {Framework::pytorch, "transpose", "transpose"},  // views, which move no data
    {Framework::pytorch, "permute", "permute"},     {Framework::pytorch, "resize", "resize"},
    {Framework::pytorch, "copy", op::reorder},      {Framework::onnxruntime, "sum", op::sum},
    {Framework::onnxruntime, "mean", op::sum},      {Framework::onnxruntime, "max", op::binary},
    {Framework::onnxruntime, "min", op::binary},
};

// What tells of the backend, the precision or the direction, and leaves the kind as it is.
constexpr std::string_view prefixes[]{"mkldnn", "onednn", "cudnn",           "miopen", "native",
                                      "thnn",   "slow",   "nnpackspatial",   "fused",  "nhwc",
                                      "static", "flex",   "dynamicquantize", "qlinear"};
constexpr std::string_view suffixes[]{"overrideable", "data", "forward", "backward", "withindices"};

std::optional<std::string_view> find_op(Framework framework, std::string_view key) {
  for (const Exception& exception : exceptions) {
    if (exception.framework == framework && exception.key == key) return exception.op;
  }
  const Operation* operation = operation_spelled(key);
  return operation != nullptr ? std::optional(operation->name) : std::nullopt;
}

std::optional<std::string_view> find_op_without_affixes(Framework framework, std::string_view key) {
  for (const std::string_view suffix : suffixes) {
    consume_suffix(key, suffix);
  }
  for (const std::string_view prefix : prefixes) {
    if (const auto found = find_op(framework, key)) return found;
    consume(key, prefix);
  }
  return find_op(framework, key);
}

/// `GatherND`, `GATHER_ND` and `Gather ND` all give `gather_nd`.
std::string snake_case(std::string_view name) {
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  std::string snake;
  bool gap = false;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (!is_letter(c) && !is_digit(c) && static_cast<unsigned char>(c) < 0x80) {
      gap = true;
      continue;
    }
    const bool starts_word =
        i > 0 && is_upper(c) &&
        (is_lower(name[i - 1]) || (i + 1 < name.size() && is_lower(name[i + 1])));
    if ((gap || starts_word) && !snake.empty()) snake += '_';
    snake += c;
    gap = false;
  }
  return to_lower(snake);
}

}  // namespace

std::string op_of(Framework framework, std::string_view native_op) {
  consume(native_op, "aten::");
  const std::size_t namespace_end = native_op.rfind("::");
  const std::string key = spelling_of(
      namespace_end == std::string_view::npos ? native_op : native_op.substr(namespace_end));
  if (const auto found = find_op(framework, key)) return std::string(*found);
  if (const auto found = find_op_without_affixes(framework, key)) return std::string(*found);
  return snake_case(native_op);
}

}  // namespace perfhost::model
