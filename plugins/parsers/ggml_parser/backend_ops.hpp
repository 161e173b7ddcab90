// What `test-backend-ops perf` prints.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "operation.hpp"

namespace perfhost::ggml {

bool is_timed_case(std::string_view line);

class BackendOps {
 public:
  /// Whether the line is its own. Throws Malformed.
  bool read(std::string_view line, Operations& records);
  void finish(Operations& records);

 private:
  struct Case {
    Operation operation;
    Call call;
  };

  std::string backend_, device_;
  std::vector<Case> cases_;  // held until it is known whether there are several backends
};

}  // namespace perfhost::ggml
