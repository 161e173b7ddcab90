#include "arguments.hpp"

#include "types.hpp"

namespace perfhost::pytorch {

Arguments::Arguments(std::string_view operator_name, const Texts& texts)
    : operator_name_(operator_name),
      dims_(trace::parse_json(texts.dims)),
      types_(trace::parse_json(texts.types)),
      values_(trace::parse_json(texts.values)),
      strides_(trace::parse_json(texts.strides)) {}

model::Dims Arguments::tensor(std::size_t position) const {
  return dims_[position].sizes().value_or(model::Dims());
}

model::Dims Arguments::stored(std::size_t position) const {
  return model::stored_dims(tensor(position), strides_[position].sizes().value_or(model::Dims()));
}

std::vector<model::Dims> Arguments::list(std::size_t position) const {
  std::vector<model::Dims> found;
  for (const trace::Json& item : dims_[position].items) {
    if (auto dims = item.sizes(); dims && !dims->empty()) found.push_back(std::move(*dims));
  }
  return found;
}

std::vector<model::Operand> Arguments::operands() const {
  std::vector<model::Operand> found;
  for (std::size_t position = 0; position < size(); ++position) {
    if (model::Dims dims = tensor(position); !dims.empty())
      found.push_back({std::move(dims), type(position)});
    for (model::Dims& dims : list(position)) found.push_back({std::move(dims)});
  }
  return found;
}

bool Arguments::is_packed_f4(std::size_t position) const {
  return contains(types_[position].text, "e2m1fn_x2");
}

bool Arguments::is_sparse(std::size_t position) const {
  return position < strides_.items.size() && strides_[position].items.empty() &&
         !tensor(position).empty();
}

std::string_view Arguments::type(std::size_t position) const {
  return memory_type_named(types_[position].text);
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

bool has_zero_stride(std::string_view strides) {
  for (std::size_t at = 0; (at = strides.find('0', at + 1)) != std::string_view::npos;) {
    if (!is_digit(strides[at - 1]) && strides[at - 1] != '.') return true;
  }
  return false;
}

}  // namespace perfhost::pytorch
