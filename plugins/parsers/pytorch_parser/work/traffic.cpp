#include "traffic.hpp"

#include <algorithm>

#include "common/model/tensors.hpp"

namespace perfhost::pytorch {

Traffic& Traffic::read(std::size_t position) {
  return add(arguments_.stored(position), arguments_.type(position)).add_list(position);
}

Traffic& Traffic::write(std::size_t position) {
  return add(arguments_.tensor(position), arguments_.type(position)).add_list(position);
}

Traffic& Traffic::add(const model::Dims& dims, std::string_view type) {
  const auto elements = model::element_count(dims);
  overflows_ |= !elements;
  if (elements && !dims.empty()) tensors_.push_back({*elements, type});
  return *this;
}

Traffic& Traffic::add_list(std::size_t position) {
  for (const model::Dims& dims : arguments_.list(position)) {
    const auto elements = model::element_count(dims);
    overflows_ |=
        !elements || __builtin_add_overflow(untyped_elements_, *elements, &untyped_elements_);
  }
  return *this;
}

Work Traffic::onto(Work work, double passes) const {
  if (overflows_ || (tensors_.empty() && untyped_elements_ == 0)) return work;
  work.bytes = model::bytes_of(tensors_, passes);
  if (work.bytes) work.untyped_elements = untyped_elements_;
  return work;
}

Work with_strides(Work work, const Arguments& arguments,
                  std::initializer_list<std::size_t> operands, const model::Dims& result,
                  double passes) {
  const auto is_whole = [&](std::size_t position) {
    return arguments.stored(position) == arguments.tensor(position);
  };
  if (work.shape.empty() || std::ranges::all_of(operands, is_whole)) return work;
  Traffic traffic(arguments);
  for (const std::size_t position : operands) traffic.read(position);
  traffic.add(result, work.dst_dtype);
  return traffic.onto(std::move(work), passes);
}

}  // namespace perfhost::pytorch
