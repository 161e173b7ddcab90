// Times by name, and a phrase for the largest of them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

namespace perfhost::present {

class Shares {
 public:
  void add(std::string_view name, double ms);
  void add(const Shares& others);

  double total_ms() const { return total_ms_; }
  /// "'aten::mul' (21%), 'aten::cat' (4%)": up to three that have at least 0.5% of `whole_ms`.
  std::string heaviest(double whole_ms) const;

  static auto members(auto& self) { return std::tie(self.ms_, self.total_ms_); }

 private:
  std::map<std::string, double, std::less<>> ms_;
  double total_ms_ = 0;
};

/// What to call a kernel in such a list: its operator, or for one without any its category.
std::string operator_label(std::string_view op, std::string_view name, std::string_view native_op,
                           std::string_view category);

}  // namespace perfhost::present
