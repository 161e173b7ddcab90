#include "work.hpp"

#include <algorithm>
#include <perfhost/number.hpp>
#include <utility>

#include "common/base/text.hpp"
#include "common/model/convolution.hpp"
#include "common/model/sizes.hpp"

namespace perfhost::pytorch {
namespace {

using shapes::Dims;

constexpr std::pair<std::string_view, std::string_view> tensor_types[]{
    {"float", "f32"},
    {"double", "f64"},
    {"c10::Half", "f16"},
    {"c10::BFloat16", "bf16"},
    {"c10::Float8_e4m3fn", "f8_e4m3"},
    {"c10::Float8_e4m3fnuz", "f8_e4m3"},
    {"c10::Float8_e5m2", "f8_e5m2"},
    {"c10::Float8_e5m2fnuz", "f8_e5m2"},
    {"c10::complex<float>", "c32"},
    {"c10::complex<double>", "c64"},
    {"signed char", "s8"},
    {"unsigned char", "u8"},
    {"c10::qint8", "s8"},
    {"c10::quint8", "u8"},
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

/// A value for each of `axes`, where one value stands for all. Empty if there are not so many.
Dims per_axis(Dims values, std::size_t axes) {
  if (values.size() == 1) values.resize(axes, values.front());
  return values.size() == axes && std::ranges::all_of(values, trace::is_axis_size) ? values
                                                                                   : Dims();
}

struct Geometry {
  Dims stride;
  Dims padding;
  Dims dilation;
  std::optional<std::int64_t> groups;
  std::optional<Dims> output_padding;  ///< of a transposed convolution
};

/// `x` is [N, C, ...]. `w` is [out, in / groups, ...], and transposed [in, out / groups, ...].
std::string convolution_shape(const Dims& x, const Dims& w, const Geometry& geometry) {
  if (x.size() < 3 || x.size() != w.size() || !geometry.groups) return {};
  const std::size_t axes = x.size() - 2;
  const Dims stride = per_axis(geometry.stride, axes);
  const Dims padding = per_axis(geometry.padding, axes);
  const Dims dilation = per_axis(geometry.dilation, axes);
  const Dims kernel = per_axis({w.begin() + 2, w.end()}, axes);
  const Dims input = per_axis({x.begin() + 2, x.end()}, axes);
  const Dims extra = per_axis(geometry.output_padding.value_or(Dims{0}), axes);
  for (const Dims* values : {&stride, &padding, &dilation, &kernel, &input, &extra}) {
    if (values->empty()) return {};
  }
  const bool transposed = geometry.output_padding.has_value();
  const auto grouped_channels = trace::elements({w[1], *geometry.groups});
  if (!grouped_channels || x[1] != (transposed ? w[0] : *grouped_channels)) return {};

  shapes::Convolution convolution{x[0], *geometry.groups, x[1],
                                  transposed ? *grouped_channels : w[0]};
  for (std::size_t i = 0; i < axes; ++i) {
    shapes::Axis axis{input[i], 1, kernel[i], stride[i], dilation[i] - 1, padding[i]};
    const std::int64_t span = (dilation[i] * (kernel[i] - 1)) + 1;
    axis.output = transposed ? ((input[i] - 1) * stride[i]) - (2 * padding[i]) + span + extra[i]
                             : shapes::output_size(axis, padding[i]).value_or(0);
    if (axis.output < 1 || axis.dilation < 0) return {};
    convolution.axes.push_back(axis);
  }
  return shapes::format_convolution(convolution);
}

Work convolution_work(const Arguments& arguments, const Recipe& recipe, const Geometry& geometry) {
  const std::size_t x = recipe.tensors;
  Work work = typed(arguments, x, x + 1);
  work.shape = convolution_shape(arguments.tensor(x), arguments.tensor(x + 1), geometry);
  work.is_transposed = geometry.output_padding.has_value();
  return work;
}

/// stride, padding, dilation, groups
Work plain_convolution(const Arguments& arguments, const Recipe& recipe) {
  const std::size_t at = recipe.values;
  return convolution_work(arguments, recipe,
                          {arguments.numbers(at), arguments.numbers(at + 1),
                           arguments.numbers(at + 2), arguments.number(at + 3)});
}

/// padding, stride, dilation, groups
Work backend_convolution(const Arguments& arguments, const Recipe& recipe) {
  const std::size_t at = recipe.values;
  return convolution_work(arguments, recipe,
                          {arguments.numbers(at), arguments.numbers(at - 1),
                           arguments.numbers(at + 1), arguments.number(at + 2)});
}

/// stride, padding, dilation, transposed, output_padding, groups
Work general_convolution(const Arguments& arguments, const Recipe& recipe) {
  const std::size_t at = recipe.values;
  Geometry geometry{arguments.numbers(at), arguments.numbers(at + 1), arguments.numbers(at + 2),
                    arguments.number(at + 5)};
  if (arguments.number(at + 3) == 1) geometry.output_padding = arguments.numbers(at + 4);
  return convolution_work(arguments, recipe, geometry);
}

/// The same, and then which gradients are wanted: of the input, the weights and the bias.
Work convolution_backward(const Arguments& arguments, const Recipe& recipe) {
  Work work = general_convolution(arguments, recipe);
  const Dims wanted = arguments.numbers(recipe.values + 6);
  if (wanted.size() != 3 || (wanted[0] == 0 && wanted[1] == 0)) {
    work.shape.clear();
  } else if (wanted[0] != wanted[1]) {
    work.direction = wanted[0] != 0 ? "backward_data" : "backward_weights";
  }
  return work;
}

/// By the rules of torch.matmul: a vector is one row or column, and batches broadcast.
std::string product_shape(Dims a, Dims b) {
  if (a.empty() || b.empty()) return {};
  if (a.size() == 1) a.insert(a.begin(), 1);
  if (b.size() == 1) b.push_back(1);
  const std::int64_t k = a.back();
  if (k != b[b.size() - 2]) return {};
  if (b.size() == 2) {
    const auto m = trace::elements({a.begin(), a.end() - 1});
    return m ? shapes::format_gemm(1, *m, b.back(), k) : "";
  }
  const auto batches = shapes::broadcast({a.begin(), a.end() - 2}, {b.begin(), b.end() - 2});
  const auto batch = batches ? trace::elements(*batches) : std::nullopt;
  return batch ? shapes::format_gemm(*batch, a[a.size() - 2], b.back(), k) : "";
}

Work product(const Arguments& arguments, const Recipe& recipe) {
  const std::size_t a = recipe.tensors;
  Work work = typed(arguments, a, a + 1);
  Dims b = arguments.tensor(a + 1);
  if (recipe.name == "linear") std::ranges::reverse(b);
  work.shape = product_shape(arguments.tensor(a), b);
  if (recipe.name == "_int_mm") work.dst_dtype = "s32";
  if (recipe.name == "_scaled_mm") work.dst_dtype = "";
  return work;
}

/// The tensors are [..., heads, positions, head size], or have the middle two swapped.
Work attention(const Arguments& arguments, const Recipe& recipe) {
  const std::size_t q = recipe.tensors;
  Work work = typed(arguments, q, q + 1);
  work.is_causal = arguments.number(recipe.values) == 1;
  std::vector tensors{arguments.tensor(q), arguments.tensor(q + 1), arguments.tensor(q + 2)};
  for (Dims& dims : tensors) {
    if (dims.size() < 2) return work;
    if (!recipe.name.starts_with("_flash_attention")) continue;
    if (dims.size() != 4) return work;  // sequences of several lengths, packed together
    std::swap(dims[1], dims[2]);
  }
  std::iter_swap(tensors[1].rbegin(), tensors[1].rbegin() + 1);
  work.shape = shapes::format_tensors(tensors);
  return work;
}

Work one_tensor(const Arguments& arguments, const Recipe& /*recipe*/) {
  Work work = typed(arguments, 0);
  if (const Dims x = arguments.tensor(0); !x.empty()) work.shape = shapes::format_dims(x);
  return work;
}

Work two_tensors(const Arguments& arguments, const Recipe& /*recipe*/) {
  Work work = typed(arguments, 0, 1);
  const std::vector tensors{arguments.tensor(0), arguments.tensor(1)};
  if (!tensors[0].empty() || !tensors[1].empty()) work.shape = shapes::format_tensors(tensors);
  return work;
}

Work copy(const Arguments& arguments, const Recipe& recipe) {
  Work work = one_tensor(arguments, recipe);
  work.src_dtype = arguments.type(1);
  return work;
}

/// x, kernel, stride, padding; and then dilation, ceil_mode if it takes the maximum, else ceil_mode
Work pooling(const Arguments& arguments, const Recipe& recipe) {
  Work work = typed(arguments, 0);
  const Dims x = arguments.tensor(0);
  const bool is_max = recipe.name.starts_with("max");
  const Dims kernel = per_axis(arguments.numbers(1), 2);
  const Dims stride = arguments.numbers(2).empty() ? kernel : per_axis(arguments.numbers(2), 2);
  const Dims padding = per_axis(arguments.numbers(3), 2);
  const Dims dilation = per_axis(is_max ? arguments.numbers(4) : Dims{1}, 2);
  if (x.size() != 4 || kernel.empty() || stride.empty() || padding.empty() || dilation.empty()) {
    return work;
  }
  const bool rounds_up = arguments.number(is_max ? 5 : 4) == 1;
  shapes::Convolution pool{x[0], 1, x[1], x[1]};
  for (std::size_t i = 0; i < 2; ++i) {
    shapes::Axis axis{x[i + 2], 1, kernel[i], stride[i], dilation[i] - 1, padding[i]};
    const auto output = shapes::output_size(axis, padding[i] + (rounds_up ? stride[i] - 1 : 0));
    if (!output) return work;
    // No window may start in the far padding.
    const bool is_beyond = rounds_up && ((*output - 1) * stride[i]) - padding[i] >= axis.input;
    axis.output = *output - (is_beyond ? 1 : 0);
    pool.axes.push_back(axis);
  }
  work.shape = shapes::format_pooling(pool);
  return work;
}

// The positions are those of aten/src/ATen/native/native_functions.yaml.
constexpr Recipe compute_recipes[]{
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

constexpr Recipe named_memory_recipes[]{
    {"copy", copy, 0, 0, false},
    {"max_pool2d_with_indices", pooling, 0, 1, false},
    {"avg_pool2d", pooling, 0, 1, false},
};

/// The name is that of the `op`.
constexpr Recipe general_memory_recipes[]{
    {"eltwise", one_tensor, 0, 0, false},
    {"softmax", one_tensor, 0, 0, false},
    {"batch_normalization", one_tensor, 0, 0, false},
    {"layer_normalization", one_tensor, 0, 0, false},
    {"group_normalization", one_tensor, 0, 0, false},
    {"binary", two_tensors, 0, 0, false},
};

const Recipe* find_recipe(const auto& recipes, std::string_view name) {
  consume(name, "aten::");
  consume_suffix(name, "_");  // in place
  const auto* found = std::ranges::find(recipes, name, &Recipe::name);
  return found != std::end(recipes) ? found : nullptr;
}

}  // namespace

Arguments::Arguments(std::string_view dims, std::string_view types, std::string_view values)
    : dims_(trace::parse_json(dims)),
      types_(trace::parse_json(types)),
      values_(trace::parse_json(values)) {}

shapes::Dims Arguments::tensor(std::size_t position) const {
  return dims_[position].sizes().value_or(Dims());
}

std::vector<shapes::Dims> Arguments::tensors() const {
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
  for (const auto& [native, common] : tensor_types) {
    if (native == types_[position].text) return common;
  }
  return {};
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

const Recipe* find_compute_recipe(std::string_view name) {
  return name.starts_with("aten::") ? find_recipe(compute_recipes, name) : nullptr;
}

const Recipe* find_memory_recipe(std::string_view name, std::string_view op) {
  if (!name.starts_with("aten::")) return nullptr;
  const Recipe* named = find_recipe(named_memory_recipes, name);
  return named != nullptr ? named : find_recipe(general_memory_recipes, op);
}

}  // namespace perfhost::pytorch
