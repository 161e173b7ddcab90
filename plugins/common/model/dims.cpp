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
