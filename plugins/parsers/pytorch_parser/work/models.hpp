// How to read the work of each operator that perfhost knows from its arguments. The positions of
// aten's arguments are those of aten/src/ATen/native/native_functions.yaml.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "arguments.hpp"
#include "work.hpp"

namespace perfhost::pytorch {

using WorkReader = std::function<Work(const Arguments&)>;

struct WorkModel {
  /// Operators, between spaces. Each is a shell pattern, and also stands for its in-place form.
  std::string_view names;
  WorkReader read;
  /// It may leave the work to operators that it calls, which then have it instead.
  bool is_wrapper = false;
  bool reads_values = false;
  std::string_view op = {};  ///< if it does not follow from the name
};

// For the tables of models.
inline constexpr bool leaf = false;
inline constexpr bool wrapper = true;
inline constexpr bool with_values = true;

using WorkModels = std::vector<WorkModel>;

WorkModels convolution_models();
WorkModels product_models();
WorkModels attention_models();
/// Of the operators whose time is that of reading and writing their tensors.
WorkModels tensor_op_models();
/// For an aten operator that has no model by its name. Null if its `op` has none either.
const WorkModel* model_of_op(std::string_view op);

/// By the operator's name, or else by the `op` that this suggests. Null if there is none.
const WorkModel* find_work_model(std::string_view name, std::string_view op);

/// With the types of an input, of a second operand, and of a result like the input.
inline Work typed(const Arguments& arguments, std::size_t input,
                  std::optional<std::size_t> second = {}) {
  return {.src_dtype = arguments.type(input),
          .wei_dtype = second ? arguments.type(*second) : "",
          .dst_dtype = arguments.type(input)};
}

}  // namespace perfhost::pytorch
