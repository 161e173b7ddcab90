// Events of a PyTorch trace with invented numbers; times are in microseconds.
#pragma once

#include <fmt/core.h>

#include "support/run.hpp"

namespace perfhost::test::pytorch_trace {

inline std::string span(std::string_view category, std::string_view name, int start, int duration,
                        std::string_view arguments = "", int thread = 1) {
  return fmt::format(
      R"({{"ph":"X","cat":"{}","name":"{}","pid":1,"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
      category, name, thread, start, duration, arguments);
}

inline std::string op(std::string_view name, int start, int duration,
                      std::string_view arguments = "") {
  return span("cpu_op", fmt::format("aten::{}", name), start, duration, arguments);
}

inline std::string inputs(std::string_view dims, std::string_view values = "") {
  return fmt::format(R"("Input Dims":[{}],"Input type":["float","float","float","float"],)"
                     R"("Concrete Inputs":[{}])",
                     dims, values);
}

inline std::string launch(int start, int correlation) {
  return span("cuda_runtime", "cudaLaunchKernel", start, 1,
              fmt::format(R"("correlation":{})", correlation));
}

inline std::string kernel(std::string_view name, int start, int duration, int correlation,
                          int external_id = 0, int device = 0) {
  return span("kernel", name, start, duration,
              fmt::format(R"("device":{},"stream":7,"correlation":{},"External id":{})", device,
                          correlation, external_id));
}

inline std::string trace(const Words& events, std::string_view metadata = "") {
  std::string text = R"({"traceEvents":[)";
  for (const std::string& event : events) text += (text.ends_with('[') ? "\n" : ",\n") + event;
  return fmt::format("{}]{}}}\n", text, metadata);
}

}  // namespace perfhost::test::pytorch_trace
