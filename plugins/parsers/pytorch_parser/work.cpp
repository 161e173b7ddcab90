#include "work.hpp"

#include <algorithm>
#include <perfhost/model/operations.hpp>
#include <perfhost/number.hpp>
#include <utility>

#include "common/base/text.hpp"
#include "common/model/tensors.hpp"

namespace perfhost::pytorch {
namespace {

using model::Dims;

constexpr std::pair<std::string_view, std::string_view> tensor_types[]{
    {"float", "f32"},
    {"double", "f64"},
    {"half", "f16"},
    {"bfloat16", "bf16"},
    {"float8_e4m3fn", "f8_e4m3"},
    {"float8_e4m3fnuz", "f8_e4m3"},
    {"float8_e5m2", "f8_e5m2"},
    {"float8_e5m2fnuz", "f8_e5m2"},
    {"complex<float>", "c32"},
    {"complexfloat", "c32"},
    {"complex<double>", "c64"},
    {"complexdouble", "c64"},
    {"signed char", "s8"},
    {"char", "s8"},
    {"unsigned char", "u8"},
    {"byte", "u8"},
    {"qint8", "s8"},
    {"quint8", "u8"},
    {"short int", "s16"},
    {"short", "s16"},
    {"int", "s32"},
    {"long int", "s64"},
    {"long", "s64"},
    {"long long", "s64"},
    {"__int64", "s64"},
    {"bool", "boolean"},
};

/// With the types of an input, of a second operand, and of a result like the input.
Work typed(const Arguments& arguments, std::size_t input, std::optional<std::size_t> second = {}) {
  return {.src_dtype = arguments.type(input),
          .wei_dtype = second ? arguments.type(*second) : "",
          .dst_dtype = arguments.type(input)};
}

struct Geometry {
  model::Window window;
  std::optional<std::int64_t> groups;
  std::optional<Dims> output_padding;  ///< of a transposed convolution
};

Work convolution_work(const Arguments& arguments, const ArgumentLayout& layout,
                      const Geometry& geometry) {
  const std::size_t x = layout.tensors;
  Work work = typed(arguments, x, x + 1);
  if (geometry.groups) {
    work.shape =
        model::convolution_shape(arguments.tensor(x), arguments.tensor(x + 1), *geometry.groups,
                                 geometry.window, geometry.output_padding);
  }
  work.is_transposed = geometry.output_padding.has_value();
  return work;
}

/// stride, padding, dilation, groups
Work plain_convolution(const Arguments& arguments, const ArgumentLayout& layout) {
  const std::size_t at = layout.values;
  return convolution_work(
      arguments, layout,
      {{arguments.numbers(at), arguments.numbers(at + 1), arguments.numbers(at + 2)},
       arguments.number(at + 3)});
}

/// padding, stride, dilation, groups
Work backend_convolution(const Arguments& arguments, const ArgumentLayout& layout) {
  const std::size_t at = layout.values;
  return convolution_work(
      arguments, layout,
      {{arguments.numbers(at), arguments.numbers(at - 1), arguments.numbers(at + 1)},
       arguments.number(at + 2)});
}

/// stride, padding, dilation, transposed, output_padding, groups
Work general_convolution(const Arguments& arguments, const ArgumentLayout& layout) {
  const std::size_t at = layout.values;
  Geometry geometry{{arguments.numbers(at), arguments.numbers(at + 1), arguments.numbers(at + 2)},
                    arguments.number(at + 5)};
  if (arguments.number(at + 3) == 1) geometry.output_padding = arguments.numbers(at + 4);
  return convolution_work(arguments, layout, geometry);
}

/// The same, and then which gradients are wanted: of the input, the weights and the bias.
Work convolution_backward(const Arguments& arguments, const ArgumentLayout& layout) {
  Work work = general_convolution(arguments, layout);
  const Dims wanted = arguments.numbers(layout.values + 6);
  if (wanted.size() != 3 || (wanted[0] == 0 && wanted[1] == 0)) {
    work.shape.clear();
  } else if (wanted[0] != wanted[1]) {
    work.direction = wanted[0] != 0 ? "backward_data" : "backward_weights";
  }
  return work;
}

Work product(const Arguments& arguments, const ArgumentLayout& layout) {
  const std::size_t a = layout.tensors;
  Work work = typed(arguments, a, a + 1);
  Dims b = arguments.tensor(a + 1);
  if (layout.name == "linear") std::ranges::reverse(b);
  work.shape = model::matmul_shape(arguments.tensor(a), b);
  if (layout.name == "_int_mm") work.dst_dtype = "s32";
  if (layout.name == "_scaled_mm") work.dst_dtype = "";
  return work;
}

/// The tensors are [..., heads, positions, head size], or have the middle two swapped.
Work attention(const Arguments& arguments, const ArgumentLayout& layout) {
  const std::size_t q = layout.tensors;
  Work work = typed(arguments, q, q + 1);
  work.is_causal = arguments.number(layout.values) == 1;
  std::vector tensors{arguments.tensor(q), arguments.tensor(q + 1), arguments.tensor(q + 2)};
  for (Dims& dims : tensors) {
    if (dims.size() < 2) return work;
    if (!layout.name.starts_with("_flash_attention")) continue;
    if (dims.size() != 4) return work;  // sequences of several lengths, packed together
    std::swap(dims[1], dims[2]);
  }
  work.shape = model::format_attention(tensors[0], tensors[1], tensors[2]);
  return work;
}

Work one_tensor(const Arguments& arguments, const ArgumentLayout& /*recipe*/) {
  Work work = typed(arguments, 0);
  if (const Dims x = arguments.tensor(0); !x.empty()) work.shape = model::format_dims(x);
  return work;
}

Work two_tensors(const Arguments& arguments, const ArgumentLayout& /*recipe*/) {
  Work work = typed(arguments, 0, 1);
  const std::vector tensors{arguments.tensor(0), arguments.tensor(1)};
  if (!tensors[0].empty() || !tensors[1].empty()) work.shape = model::format_tensors(tensors);
  return work;
}

Work copy(const Arguments& arguments, const ArgumentLayout& layout) {
  Work work = one_tensor(arguments, layout);
  work.src_dtype = arguments.type(1);
  return work;
}

/// x, kernel, stride, padding; and then dilation, ceil_mode if it takes the maximum, else ceil_mode
Work pooling(const Arguments& arguments, const ArgumentLayout& layout) {
  Work work = typed(arguments, 0);
  const Dims x = arguments.tensor(0);
  const bool is_max = layout.name.starts_with("max");
  if (x.size() != 4) return work;
  const Dims kernel = arguments.numbers(1);
  const model::Window window{arguments.numbers(2).empty() ? kernel : arguments.numbers(2),
                             arguments.numbers(3), is_max ? arguments.numbers(4) : Dims{1}};
  work.shape = model::pooling_shape(x, kernel, window, arguments.number(is_max ? 5 : 4) == 1);
  return work;
}

// The positions are those of aten/src/ATen/native/native_functions.yaml.
constexpr ArgumentLayout compute_recipes[]{
    {"conv1d", plain_convolution, 0, 3, true},
    {"conv2d", plain_convolution, 0, 3, true},
    {"conv3d", plain_convolution, 0, 3, true},
    {"convolution", general_convolution, 0, 3, false},
    {"_convolution", general_convolution, 0, 3, false},
    {"cudnn_convolution", backend_convolution, 0, 3, false},
    {"miopen_convolution", backend_convolution, 0, 4, false},
    {"mkldnn_convolution", backend_convolution, 0, 4, false},
    {"convolution_backward", convolution_backward, 1, 4, false},
    {"linear", product, 0, 0, true},
    {"matmul", product, 0, 0, true},
    {"mm", product, 0, 0, false},
    {"bmm", product, 0, 0, false},
    {"mv", product, 0, 0, false},
    {"dot", product, 0, 0, false},
    {"_int_mm", product, 0, 0, false},
    {"_scaled_mm", product, 0, 0, false},
    {"addmm", product, 1, 0, false},
    {"_addmm_activation", product, 1, 0, false},
    {"addbmm", product, 1, 0, false},
    {"baddbmm", product, 1, 0, false},
    {"addmv", product, 1, 0, false},
    {"scaled_dot_product_attention", attention, 0, 5, true},
    {"_scaled_dot_product_flash_attention", attention, 0, 4, false},
    {"_scaled_dot_product_flash_attention_for_cpu", attention, 0, 4, false},
    {"_scaled_dot_product_efficient_attention", attention, 0, 6, false},
    {"_scaled_dot_product_cudnn_attention", attention, 0, 6, false},
    {"_flash_attention_forward", attention, 0, 8, false},
    {"_scaled_dot_product_flash_attention_backward", attention, 1, 11, false},
    {"_scaled_dot_product_flash_attention_for_cpu_backward", attention, 1, 7, false},
    {"_scaled_dot_product_efficient_attention_backward", attention, 1, 11, false},
    {"_scaled_dot_product_cudnn_attention_backward", attention, 1, 14, false},
    {"_flash_attention_backward", attention, 1, 11, false},
};

constexpr ArgumentLayout named_memory_recipes[]{
    {"copy", copy, 0, 0, false},
    {"max_pool2d_with_indices", pooling, 0, 1, false},
    {"avg_pool2d", pooling, 0, 1, false},
};

/// The name is that of the `op`.
constexpr ArgumentLayout general_memory_recipes[]{
    {model::op::eltwise, one_tensor, 0, 0, false},
    {model::op::softmax, one_tensor, 0, 0, false},
    {model::op::batch_normalization, one_tensor, 0, 0, false},
    {model::op::layer_normalization, one_tensor, 0, 0, false},
    {model::op::group_normalization, one_tensor, 0, 0, false},
    {model::op::binary, two_tensors, 0, 0, false},
};

const ArgumentLayout* find_recipe(const auto& layouts, std::string_view name) {
  consume(name, "aten::");
  consume_suffix(name, "_");  // in place
  const auto* found = std::ranges::find(layouts, name, &ArgumentLayout::name);
  return found != std::end(layouts) ? found : nullptr;
}

}  // namespace

std::string_view memory_type_named(std::string_view native) {
  consume(native, "c10::");
  const std::string lower = to_lower(native);
  for (const auto& [spelling, common] : tensor_types) {
    if (spelling == lower) return common;
  }
  return {};
}

Arguments::Arguments(std::string_view dims, std::string_view types, std::string_view values)
    : dims_(trace::parse_json(dims)),
      types_(trace::parse_json(types)),
      values_(trace::parse_json(values)) {}

model::Dims Arguments::tensor(std::size_t position) const {
  return dims_[position].sizes().value_or(Dims());
}

std::vector<model::Dims> Arguments::tensors() const {
  std::vector<Dims> found;
  const auto add = [&](const trace::Json& json) {
    if (const auto dims = json.sizes(); dims && !dims->empty()) found.push_back(*dims);
  };
  for (const trace::Json& argument : dims_.items) {
    add(argument);
    std::ranges::for_each(argument.items, add);  // a list of tensors
  }
  return found;
}

std::string_view Arguments::type(std::size_t position) const {
  return memory_type_named(types_[position].text);
}

std::vector<std::int64_t> Arguments::numbers(std::size_t position) const {
  std::string_view text = values_[position].text;
  if (consume(text, "[")) text = cut(text, ']').before;
  std::vector<std::int64_t> found;
  for (std::string_view item : split(text, ',')) {
    item = trim(item);
    const auto value = item == "True" ? 1 : item == "False" ? 0 : to_int(item);
    if (!value) return {};
    found.push_back(*value);
  }
  return found;
}

std::optional<std::int64_t> Arguments::number(std::size_t position) const {
  const std::vector<std::int64_t> found = numbers(position);
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

const ArgumentLayout* find_compute_recipe(std::string_view name) {
  return name.starts_with("aten::") ? find_recipe(compute_recipes, name) : nullptr;
}

const ArgumentLayout* find_memory_recipe(std::string_view name, std::string_view op) {
  if (!name.starts_with("aten::")) return nullptr;
  const ArgumentLayout* named = find_recipe(named_memory_recipes, name);
  return named != nullptr ? named : find_recipe(general_memory_recipes, op);
}

}  // namespace perfhost::pytorch
