// PyTorch's data types, under the names that records use. Each function gives empty text for a type
// that it does not know.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace perfhost::pytorch {

/// For a type as C++ (`c10::Half`) or ScalarType (`Half`) spells it.
std::string_view memory_type_named(std::string_view native);

/// For the value of a `dtype` argument.
std::string_view memory_type_numbered(std::optional<std::int64_t> scalar_type);

/// The type of the elements that a templated kernel works on.
std::string_view memory_type_in(std::string_view kernel_name);

bool is_floating(std::string_view type);

/// The type of a result that is computed from tensors of these two.
std::string_view promoted(std::string_view a, std::string_view b);

}  // namespace perfhost::pytorch
