// Builds the PyTorch trace of one rank of an invented job; times are in microseconds.
#pragma once

#include <algorithm>

#include "support/pytorch_trace.hpp"

namespace perfhost::test {

class GpuTrace {
 public:
  GpuTrace& annotation(std::string_view name, int start, int duration,
                       std::string_view arguments = "") {
    return add(pytorch_trace::span("user_annotation", name, start, duration, arguments));
  }
  GpuTrace& step(int number, int start, int duration) {
    return annotation(fmt::format("ProfilerStep#{}", number), start, duration);
  }
  GpuTrace& module(std::string_view name, int start, int duration) {
    return add(pytorch_trace::span("python_function", fmt::format("nn.Module: {}", name), start,
                                   duration));
  }
  GpuTrace& call(std::string_view name, int start, int duration, std::string_view arguments = "",
                 int thread = 1) {
    return add(pytorch_trace::span("cpu_op", name, start, duration, arguments, thread));
  }

  struct Work {
    std::string name;
    int launch = -1;  ///< negative if the trace lacks it
    int start = 0;
    int duration = 0;
    int stream = 7;
    std::string arguments = {};
    int thread = 1;
    int device = 0;
  };

  /// With its launch, which takes 1 us.
  GpuTrace& work(const Work& work) {
    const std::string correlation = fmt::format(R"("correlation":{})", ++correlation_);
    if (work.launch >= 0) {
      add(pytorch_trace::span("cuda_runtime", "cudaLaunchKernel", work.launch, 1, correlation,
                              work.thread));
    }
    return add(pytorch_trace::span(
        work.name.starts_with("Memcpy") ? "gpu_memcpy" : "kernel", work.name, work.start,
        work.duration,
        fmt::format(R"({},"device":{},"stream":{}{}{})", correlation, work.device, work.stream,
                    work.arguments.empty() ? "" : ",", work.arguments)));
  }

  /// A kernel with the arguments of a collective of so many floats.
  GpuTrace& collective(std::string_view kind, int floats, int launch, int start, int duration,
                       std::string_view group = R"("Group size":4,"Process Group Name":"0")",
                       int stream = 20) {
    return work({"ncclDevKernel_Generic", launch, start, duration, stream,
                 fmt::format(R"("Collective name":"{}","In msg nelems":{},"dtype":"Float",{})",
                             kind, floats, group)});
  }

  GpuTrace& add(std::string event) {
    events_.push_back(std::move(event));
    return *this;
  }

  std::string text(int rank = -1, int world_size = 4) const {
    const std::string job =
        fmt::format(R"(,"distributedInfo":{{"rank":{},"world_size":{}}})", rank, world_size);
    return pytorch_trace::trace(events_,
                                R"(,"deviceProperties":[{"id":0,"name":"NVIDIA H100 80GB HBM3"}])" +
                                    (rank >= 0 ? job : ""));
  }

  /// `perfhost run PIPELINE trace.json FLAGS`.
  Result run(const std::string& pipeline, const Words& flags = {"--format", "csv"}) const {
    const Folder folder;
    Words arguments{"run", pipeline, folder.write("trace.json", text())};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return folder.perfhost(arguments);
  }

 private:
  Words events_;
  int correlation_ = 0;
};

/// With its line breaks as spaces, so that a test need not know where a sentence is wrapped.
inline std::string unwrapped(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace perfhost::test
