// The columns by which advice_rule hands a record to the advisor.
#pragma once

#include <optional>
#include <string>

namespace perfhost::profile {

struct Advice {
  std::string rule, condition, text;
  std::optional<double> share;

  void declare(auto& column) {
    column("advice_rule", rule, "the first rule that holds for the record");
    column("advice_condition", condition, "its condition");
    column("advice_text", text, "its advice");
    column("advice_share", share, "the part of the call's time that is at stake, from 0 to 1");
  }
};

}  // namespace perfhost::profile
