#include <perfhost/transform.hpp>

#include "common/libraries/onednn/memory.hpp"
#include "common/model/work.hpp"

namespace perfhost::model {
namespace {

struct TensorProblem : Problem {
  std::optional<std::string_view> mds;

  void declare(auto& column) {
    Problem::declare(column);
    column("mds", mds, if_present);
  }

  bool is_backward() const { return direction.value_or("").starts_with("backward"); }

  /// The type of each input. Only oneDNN lists them, so the rest of `count` are as the first.
  std::vector<std::string_view> input_types(std::size_t count) const {
    std::vector<std::string_view> types;
    for (const onednn::Memory& memory : onednn::parse_memories(mds.value_or(""))) {
      if (memory.name == "src" && !memory.dtype.empty()) types.push_back(memory.dtype);
    }
    if (types.size() < count) types.resize(count, src_type());
    return types;
  }
};

using Tensors = std::vector<Tensor>;

std::vector<Dims> parse_exactly(std::string_view shape, std::size_t count) {
  std::vector<Dims> tensors = readable(parse_tensors(shape));
  if (tensors.size() != count) throw Uncountable::unreadable();
  return tensors;
}

/// Of a keyed shape's input (`i`) or output (`o`), which have the same channels.
std::int64_t keyed_elements(std::string_view shape, char side) {
  const Keyed keyed = readable(Keyed::parse(shape));
  if (keyed.find("x")) return size_of(keyed, "x");  // one dimension
  return product({size_of(keyed, "mb"), size_of(keyed, "ic"), volume_of(keyed, side)});
}

/// Of a shape that is one tensor, in either notation.
std::int64_t elements_of(std::string_view shape) {
  if (!shape.empty() && is_letter(shape.front())) return keyed_elements(shape, 'i');
  return product(parse_exactly(shape, 1).front());
}

Tensors of_copy(const TensorProblem& problem) {
  const std::int64_t elements = elements_of(problem.shape);
  return {{elements, problem.src_type()}, {elements, problem.dst_type()}};
}

/// The data crosses the link once.
Tensors of_transfer(const TensorProblem& problem) {
  return {{elements_of(problem.shape), problem.src_type()}};
}

/// The backward pass reads a tensor of the forward pass besides the gradient.
Tensors of_map(const TensorProblem& problem) {
  Tensors tensors = of_copy(problem);
  if (problem.is_backward()) tensors.push_back(tensors.front());
  return tensors;
}

Tensors of_resize(const TensorProblem& problem) {
  return {{keyed_elements(problem.shape, 'i'), problem.src_type()},
          {keyed_elements(problem.shape, 'o'), problem.dst_type()}};
}

Tensors of_reduction(const TensorProblem& problem) {
  const auto dims = parse_exactly(problem.shape, 2);
  return {{product(dims[0]), problem.src_type()}, {product(dims[1]), problem.dst_type()}};
}

Tensors of_prelu(const TensorProblem& problem) {
  const auto dims = parse_exactly(problem.shape, 2);
  const Tensor input{product(dims[0]), problem.src_type()};
  const Tensor slopes{product(dims[1]), problem.wei_type()};
  const Tensor output{input.elements, problem.dst_type()};
  if (problem.is_backward()) return {input, slopes, output, input, slopes};
  return {input, slopes, output};
}

/// The shape is that of every input, and there are at least two.
Tensors of_sum(const TensorProblem& problem) {
  const std::int64_t elements = elements_of(problem.shape);
  Tensors tensors{{elements, problem.dst_type()}};
  for (const std::string_view type : problem.input_types(2)) tensors.push_back({elements, type});
  return tensors;
}

Tensors inputs_of(const TensorProblem& problem, const std::vector<Dims>& dims) {
  const auto types = problem.input_types(dims.size());
  Tensors tensors;
  for (std::size_t i = 0; i < dims.size(); ++i) tensors.push_back({product(dims[i]), types[i]});
  return tensors;
}

Tensors of_binary(const TensorProblem& problem) {
  const auto dims = readable(parse_tensors(problem.shape));
  Dims result;
  for (const Dims& input : dims) result = readable(broadcast(result, input));
  Tensors tensors = inputs_of(problem, dims);
  tensors.push_back({product(result), problem.dst_type()});
  return tensors;
}

Tensors of_concat(const TensorProblem& problem) {
  Tensors tensors = inputs_of(problem, readable(parse_tensors(problem.shape)));
  std::int64_t elements = 0;
  for (const Tensor& input : tensors) elements = sum(elements, input.elements);
  tensors.push_back({elements, problem.dst_type()});
  return tensors;
}

constexpr std::pair<std::string_view, Tensors (*)(const TensorProblem&)> models[]{
    {op::reorder, of_copy},
    {op::shuffle, of_copy},
    {op::transform, of_copy},
    {op::transfer, of_transfer},
    {op::eltwise, of_map},
    {op::softmax, of_map},
    {op::lrn, of_map},
    {op::batch_normalization, of_map},
    {op::group_normalization, of_map},
    {op::layer_normalization, of_map},
    {op::pooling, of_resize},
    {op::resampling, of_resize},
    {op::reduction, of_reduction},
    {op::prelu, of_prelu},
    {op::sum, of_sum},
    {op::binary, of_binary},
    {op::concat, of_concat},
};

struct TensorShapeExtractor {
  static constexpr About about{
      "tensor_shape_extractor", "Counts the bytes of operations that only move or map tensors",
      "Reads the `shape` of records whose `op` is `reorder`, `shuffle`, `transform`, `eltwise`, "
      "`softmax`, `lrn`, one of the three normalizations, `pooling`, `resampling`, `reduction`, "
      "`prelu`, `sum`, `binary`, `concat` or `transfer`, and fills only nulls.\n\n"
      "`bytes` is each input and output once, without padding, statistics, workspaces or the "
      "operands of fused operations. Their arithmetic is not counted, so `flops` stays null. A "
      "shape "
      "that cannot be read, or whose products overflow, gives null and a warning."};

  struct Out {
    std::optional<double> bytes;
    void declare(auto& column) { column("bytes", bytes); }
  };

  explicit TensorShapeExtractor(Binder& binder) {
    add_extractor<TensorProblem, Out>(binder, count);
  }

  static std::optional<Out> count(const TensorProblem& problem) {
    for (const auto& [name, tensors_of] : models) {
      if (name == problem.op) return Out{bytes_of(tensors_of(problem))};
    }
    return std::nullopt;
  }
};

}  // namespace
}  // namespace perfhost::model

PERFHOST_TRANSFORM(perfhost::model::TensorShapeExtractor)
