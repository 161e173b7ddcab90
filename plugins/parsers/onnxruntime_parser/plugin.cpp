#include <perfhost/parser.hpp>

#include "common/formats/chrome_trace/parser.hpp"
#include "profile.hpp"

namespace perfhost::onnxruntime {

struct OnnxruntimeParser : trace::TraceParser<Profile> {
  static constexpr About about{
      "onnxruntime_parser", "Reads the profiles of ONNX Runtime",
      "Reads the JSON file that a session with `enable_profiling` writes, as a stream.\n\n"
      "- A record is one execution of a node of the optimised graph. The time of a `Loop`, `If` or "
      "`Scan` leaves out the nodes of its body.\n"
      "- `iterations` counts the finished runs. Nodes of an unfinished one are left out with a "
      "warning.\n"
      "- A profile lists no attributes, so a convolution's stride and padding are inferred from "
      "its sizes; its flops do not depend on them. Packed weights are not listed: a matrix product "
      "is then recovered from its output, and a convolution has no shape. The `companion` gives "
      "both.\n"
      "- With GPU kernels, `scope` is `host` or `device`, and a device record holds all the "
      "kernels of one node.\n"
      "- With `spans`, each kernel and each run is a record too.\n"
      "- An event that is not valid JSON is left out and counted."};

  using TraceParser::TraceParser;

  static int score(std::string_view head) {
    using trace::holds;
    if (!holds(head, R"("dur")")) return 0;
    const bool has_nodes = holds(head, R"(_kernel_time")") && holds(head, R"("Node")");
    const bool has_session = holds(head, R"("Session")") && holds(head, R"("model_)");
    return has_nodes || has_session ? 85 : 0;
  }
};

}  // namespace perfhost::onnxruntime

PERFHOST_PARSER(perfhost::onnxruntime::OnnxruntimeParser)
