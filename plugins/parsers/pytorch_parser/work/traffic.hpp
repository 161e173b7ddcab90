// Adds up what a call reads and writes, each tensor in its own type and without what strides
// repeat.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include "arguments.hpp"
#include "common/model/work.hpp"
#include "work.hpp"

namespace perfhost::pytorch {

class Traffic {
 public:
  explicit Traffic(const Arguments& arguments) : arguments_(arguments) {}

  /// Each takes a tensor or a list of them, and passes over any other argument.
  Traffic& read(std::size_t position);
  Traffic& write(std::size_t position);
  /// A tensor that is no argument, or a part of one.
  Traffic& add(const model::Dims& dims, std::string_view type);

  /// `work` with these bytes, unless there are none or they cannot be counted.
  Work onto(Work work, double passes = 1) const;

 private:
  Traffic& add_list(std::size_t position);

  const Arguments& arguments_;
  std::vector<model::Tensor> tensors_;
  std::int64_t untyped_elements_ = 0;
  bool overflows_ = false;
};

/// For a product, whose bytes follow from its shape unless strides repeat one of its `operands`.
Work with_strides(Work work, const Arguments& arguments,
                  std::initializer_list<std::size_t> operands, const model::Dims& result,
                  double passes = 1);

}  // namespace perfhost::pytorch
