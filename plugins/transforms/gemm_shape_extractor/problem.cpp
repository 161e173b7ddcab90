#include "problem.hpp"

#include "common/libraries/onednn/memory.hpp"

namespace perfhost::model {

std::int64_t Matrices::stored_elements(const GemmProblem& problem, std::string_view name) const {
  const std::string_view mds = problem.mds.value_or("");
  if (!onednn::may_broadcast(mds)) return product({product(stack), rows, columns});
  Dims dims = stack;
  dims.insert(dims.end(), {rows, columns});
  return product(onednn::stored_dims(onednn::find_memory(mds, name), dims));
}

std::vector<Matrices> parse_matrices(std::string_view shape, std::size_t operands) {
  std::vector<Matrices> all;
  for (const Dims& dims : readable(parse_tensors(shape))) {
    if (dims.size() < 2) throw Uncountable::unreadable();
    all.push_back({{dims.begin(), dims.end() - 2}, dims[dims.size() - 2], dims.back()});
  }
  if (all.size() != operands && all.size() != operands + 1) throw Uncountable::unreadable();
  return all;
}

}  // namespace perfhost::model
