#include "sizes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/text.hpp>

namespace perfhost::custom_work {

SizePattern::SizePattern(const std::vector<std::string>& tensors) {
  const auto is_in_name = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  for (const std::string& tensor : tensors) {
    auto& axes = axes_.emplace_back();
    for (const std::string_view name : words(tensor)) {
      if (is_digit(name.front()) || !std::ranges::all_of(name, is_in_name) ||
          name.ends_with("_bytes")) {
        throw OptionError("sizes",
                          fmt::format(R"({} cannot name a size; write names between spaces, )"
                                      R"(as in sizes = ["tokens hidden", "inner hidden"])",
                                      in_quotes(name)));
      }
      auto& axis = axes.emplace_back();
      if (name == "_") continue;
      axis = std::ranges::find(names_, name) - names_.begin();
      if (axis == names_.size()) names_.emplace_back(name);
    }
  }
}

std::optional<std::vector<double>> SizePattern::bind(
    const std::vector<model::Operand>& operands) const {
  constexpr double unset = -1;
  std::vector<double> sizes(names_.size(), unset);
  if (operands.size() < axes_.size()) return std::nullopt;
  for (std::size_t tensor = 0; tensor < axes_.size(); ++tensor) {
    const auto& axes = axes_[tensor];
    const model::Dims& dims = operands[tensor].dims;
    if (dims.size() < axes.size()) return std::nullopt;
    // The first name takes all the leading axes, so `tokens hidden` fits a batch too.
    std::size_t next = 0;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      double size = 1;
      for (; next <= dims.size() - axes.size() + axis; ++next)
        size *= static_cast<double>(dims[next]);
      if (!axes[axis]) continue;
      double& known = sizes[*axes[axis]];
      if (known != unset && known != size) return std::nullopt;
      known = size;
    }
  }
  return sizes;
}

}  // namespace perfhost::custom_work
