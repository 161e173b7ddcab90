// Whether an input is read for its benchmark results or for its calls. Commands beside results are
// echoes of what was measured, so the two are never added up.
#pragma once

#include <perfhost/binder.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::rocm {

struct ReadOption {
  std::string read = "auto";

  void declare(auto& option) {
    option("read", read,
           "what to take from an input; auto is its results if it has any in its first MiB")
        .choices({"auto", "results", "calls"});
  }
};

class Reading {
 public:
  Reading(const ReadOption& option, const Binder& binder, bool (*has_results)(std::string_view))
      : is_automatic_(option.read == "auto") {
    constexpr std::size_t head_size = std::size_t{1} << 20U;
    for (std::size_t input = 0; input < binder.input_count(); ++input) {
      takes_results_.push_back(is_automatic_ ? has_results(binder.peek(input, head_size))
                                             : option.read == "results");
    }
  }

  bool takes_results(std::size_t input) const { return takes_results_[input]; }

  /// Accounts for a result in an input that is read for its calls.
  void skip_result(auto& records) const {
    records.skip("result");
    if (!is_automatic_) return;
    records.warn_at(records.line(),
                    "results start late in what was read as a log of calls, and are left out; set "
                    "the parser's option read = \"results\" to get them",
                    "late results");
  }

 private:
  bool is_automatic_;
  std::vector<bool> takes_results_;
};

}  // namespace perfhost::rocm
