#include "common/model/dims.hpp"

#include <perfhost/number.hpp>
#include <perfhost/text.hpp>

namespace perfhost::model {

std::optional<std::vector<Dims>> parse_tensors(std::string_view shape) {
  std::vector<Dims> tensors;
  for (const std::string_view tensor : split(shape, ':')) {
    Dims& dims = tensors.emplace_back();
    for (const std::string_view digits : split(tensor, 'x')) {
      const auto size = to_int(digits);
      if (!size || *size < 0) return std::nullopt;
      dims.push_back(*size);
    }
  }
  return tensors;
}

std::optional<std::vector<Operand>> parse_operands(std::string_view text) {
  std::vector<Operand> operands;
  for (const std::string_view word : words(text)) {
    const auto [sizes, type] = cut(word, ':');
    const auto tensors = parse_tensors(sizes);
    if (!tensors) return std::nullopt;
    operands.push_back({tensors->front(), type});
  }
  return operands;
}

Dims stored_dims(Dims dims, const Dims& strides) {
  for (std::size_t i = 0; i < dims.size() && strides.size() == dims.size(); ++i) {
    if (strides[i] == 0 && dims[i] > 0) dims[i] = 1;
  }
  return dims;
}

std::optional<Dims> broadcast(const Dims& a, const Dims& b) {
  if (a.size() < b.size()) return broadcast(b, a);
  Dims result = a;
  for (std::size_t i = 0; i < b.size(); ++i) {
    std::int64_t& size = result[a.size() - b.size() + i];
    if (size == 1) size = b[i];
    if (b[i] != 1 && b[i] != size) return std::nullopt;
  }
  return result;
}

}  // namespace perfhost::model
