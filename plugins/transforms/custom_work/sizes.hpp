// Names for the sizes of an operator's tensors, such as `tokens hidden` and `inner hidden`.
#pragma once

#include <cstddef>
#include <optional>
#include <perfhost/model/shapes.hpp>
#include <string>
#include <vector>

namespace perfhost::custom_work {

class SizePattern {
 public:
  /// A text for each tensor. Throws an OptionError for a word that is no name.
  explicit SizePattern(const std::vector<std::string>& tensors);

  /// Each once, in order of appearance.
  const std::vector<std::string>& names() const { return names_; }

  /// The size for each name. Nothing if a tensor is missing or has too few axes, or if a name that
  /// stands twice would have two sizes.
  std::optional<std::vector<double>> bind(const std::vector<model::Operand>& operands) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::vector<std::optional<std::size_t>>> axes_;  // among the names; none for `_`
};

}  // namespace perfhost::custom_work
