#include <algorithm>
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

  /// The inputs with these sizes. Only oneDNN lists the type and the strides of each; elsewhere the
  /// second is of `wei_dtype`, and the rest are as the first.
  std::vector<Tensor> inputs(const std::vector<Dims>& dims) const {
    const std::vector<onednn::Memory> listed = listed_inputs();
    std::vector<Tensor> tensors;
    for (std::size_t i = 0; i < dims.size(); ++i) {
      tensors.push_back(
          i < listed.size()
              ? Tensor{product(onednn::stored_dims(listed[i], dims[i])), listed[i].dtype}
              : Tensor{product(dims[i]), i == 1 ? wei_type() : src_type()});
    }
    return tensors;
  }

  std::vector<onednn::Memory> listed_inputs() const {
    std::vector<onednn::Memory> memories = onednn::parse_memories(mds.value_or(""));
    std::erase_if(memories, [](const onednn::Memory& memory) {
      return memory.name != "src" || memory.dtype.empty();
    });
    return memories;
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

bool is_keyed(std::string_view shape) { return !shape.empty() && is_letter(shape.front()); }

/// Of a shape that is one tensor, in either notation.
std::int64_t elements_of(std::string_view shape) {
  if (is_keyed(shape)) return keyed_elements(shape, 'i');
  return product(parse_exactly(shape, 1).front());
}

Tensors of_copy(const TensorProblem& problem) {
  const std::int64_t elements = elements_of(problem.shape);
  const Tensor output{elements, problem.dst_type()};
  if (onednn::may_broadcast(problem.mds.value_or("")) && !is_keyed(problem.shape))
    return {problem.inputs(parse_exactly(problem.shape, 1)).front(), output};
  return {{elements, problem.src_type()}, output};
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
  return {problem.inputs({dims[0]}).front(), {product(dims[1]), problem.dst_type()}};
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
  const Dims dims = is_keyed(problem.shape) ? Dims{elements_of(problem.shape)}
                                            : parse_exactly(problem.shape, 1).front();
  const std::size_t count = std::max<std::size_t>(problem.listed_inputs().size(), 2);
  Tensors tensors = problem.inputs(std::vector(count, dims));
  tensors.push_back({product(dims), problem.dst_type()});
  return tensors;
}

Tensors of_binary(const TensorProblem& problem) {
  const auto dims = readable(parse_tensors(problem.shape));
  Dims result;
  for (const Dims& input : dims) result = readable(broadcast(result, input));
  Tensors tensors = problem.inputs(dims);
  tensors.push_back({product(result), problem.dst_type()});
  return tensors;
}

Tensors of_concat(const TensorProblem& problem) {
  const auto dims = readable(parse_tensors(problem.shape));
  std::int64_t elements = 0;
  for (const Dims& input : dims) elements = sum(elements, product(input));
  Tensors tensors = problem.inputs(dims);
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
