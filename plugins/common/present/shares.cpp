#include "common/present/shares.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/operations.hpp>
#include <vector>

#include "common/base/text.hpp"

namespace perfhost::present {

void Shares::add(std::string_view name, double ms) {
  auto found = ms_.find(name);
  if (found == ms_.end()) found = ms_.emplace(name, 0).first;
  found->second += ms;
  total_ms_ += ms;
}

void Shares::add(const Shares& others) {
  for (const auto& [name, ms] : others.ms_) add(name, ms);
}

std::string Shares::heaviest(double whole_ms) const {
  std::vector<std::pair<std::string, double>> largest(std::min<std::size_t>(ms_.size(), 3));
  std::partial_sort_copy(ms_.begin(), ms_.end(), largest.begin(), largest.end(),
                         [](const auto& a, const auto& b) {
                           return a.second != b.second ? a.second > b.second : a.first < b.first;
                         });
  std::string text;
  for (const auto& [name, ms] : largest) {
    if (ms > 0 && ms >= 0.005 * whole_ms)
      append_item(
          text, ", ",
          fmt::format("{} ({:.0f}%)", in_quotes(name, 50), std::max(100 * ms / whole_ms, 1.0)));
  }
  return text;
}

std::string operator_label(std::string_view op, std::string_view name, std::string_view native_op,
                           std::string_view category) {
  if (op == model::op::unattributed)
    return fmt::format("{} (unattributed)", category.empty() ? "other" : category);
  if (model::has_category(op, model::Category::communication)) return std::string(op);
  // A PyTorch chain is known by its outermost operator; elsewhere a name is that of one layer.
  for (const std::string_view word : {contains(name, "::") ? name : "", native_op, op, name}) {
    if (!word.empty()) return std::string(word);
  }
  return "unnamed";
}

}  // namespace perfhost::present
