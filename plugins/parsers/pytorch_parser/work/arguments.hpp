// An operator's arguments by position, as `record_shapes=True` records them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "common/formats/chrome_trace/json.hpp"
#include "common/model/dims.hpp"

namespace perfhost::pytorch {

/// Whatever the trace does not record, or is of another kind than is asked for, is empty.
class Arguments {
 public:
  /// The JSON text of `Input Dims`, `Input type`, `Concrete Inputs` and `Input Strides`.
  struct Texts {
    std::string_view dims, types, values, strides;
  };

  Arguments(std::string_view operator_name, const Texts& texts);

  std::string_view operator_name() const { return operator_name_; }
  bool is_in_place() const { return operator_name_.ends_with('_'); }

  std::size_t size() const { return dims_.items.size(); }
  /// The sizes of a tensor with at least one axis.
  model::Dims tensor(std::size_t position) const;
  /// The same with 1 along each axis whose stride is 0.
  model::Dims stored(std::size_t position) const;
  /// The tensors of a list, whose types are not recorded.
  std::vector<model::Dims> list(std::size_t position) const;
  /// All tensors with at least one axis, those in lists too.
  std::vector<model::Operand> operands() const;

  std::string_view type(std::size_t position) const;
  /// Whether each element of the tensor holds two f4 values.
  bool is_packed_f4(std::size_t position) const;
  /// Whether the tensor has sizes but no strides, in a trace that records those.
  bool is_sparse(std::size_t position) const;

  bool has_values() const { return !values_.items.empty(); }
  /// A number, a truth value or a list of them.
  std::vector<std::int64_t> numbers(std::size_t position) const;
  std::optional<std::int64_t> number(std::size_t position) const;

 private:
  std::string_view operator_name_;
  trace::Json dims_;
  trace::Json types_;
  trace::Json values_;
  trace::Json strides_;
};

/// Whether the JSON text of `Input Strides` holds a 0.
bool has_zero_stride(std::string_view strides);

}  // namespace perfhost::pytorch
