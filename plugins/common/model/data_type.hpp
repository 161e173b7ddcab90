// Types in memory, by oneDNN's names, and the classes that the `dtype` column holds.
#pragma once

#include <optional>
#include <string_view>

namespace perfhost::shapes {

/// Bits in one element of a memory type or a class. A c32 is two f32.
std::optional<int> bits_of(std::string_view type);

/// The class that a memory type is multiplied in: `int8` for `u8`. Empty if it has none.
std::string_view dtype_class(std::string_view memory_type);

}  // namespace perfhost::shapes
