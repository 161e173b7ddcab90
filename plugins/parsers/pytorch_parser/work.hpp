// The work that an operator does, from the arguments that `record_shapes=True` records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/chrome_trace/json.hpp"
#include "common/model/dims.hpp"

namespace perfhost::pytorch {

/// oneDNN's name for a type as C++ (`c10::Half`) or ScalarType (`Half`) spells it; empty if
/// unknown.
std::string_view memory_type_named(std::string_view native);

/// An operator's arguments, by position.
class Arguments {
 public:
  /// The JSON text of `Input Dims`, `Input type` and `Concrete Inputs`.
  Arguments(std::string_view dims, std::string_view types, std::string_view values);

  std::size_t size() const { return dims_.items.size(); }
  /// Empty unless it is a tensor with at least one axis.
  model::Dims tensor(std::size_t position) const;
  std::vector<model::Dims> tensors() const;
  /// By oneDNN's name; empty unless it is a tensor of a known type.
  std::string_view type(std::size_t position) const;
  /// A number, a truth value or a list of them. Empty if it was not recorded.
  std::vector<std::int64_t> numbers(std::size_t position) const;
  std::optional<std::int64_t> number(std::size_t position) const;

 private:
  trace::Json dims_;
  trace::Json types_;
  trace::Json values_;
};

/// What is unknown is empty.
struct Work {
  std::string shape;
  std::string_view src_dtype;
  std::string_view wei_dtype;
  std::string_view dst_dtype;
  std::string_view direction;
  bool is_transposed = false;
  bool is_causal = false;
};

/// Where an operator has its arguments.
struct ArgumentLayout {
  std::string_view name;  ///< after `aten::`
  Work (*read)(const Arguments&, const ArgumentLayout&);
  std::size_t tensors;  ///< position of the first
  /// Position of a convolution's stride or of attention's `is_causal`; 0 if no value is read.
  std::size_t values;
  /// It only chooses what to call, and that may be another operator or have other types.
  bool is_wrapper;
};

/// For convolutions, matrix products and attention. Null for others.
const ArgumentLayout* find_compute_recipe(std::string_view name);
/// For the operators that only read and write their tensors. Null for others.
const ArgumentLayout* find_memory_recipe(std::string_view name, std::string_view op);

}  // namespace perfhost::pytorch
