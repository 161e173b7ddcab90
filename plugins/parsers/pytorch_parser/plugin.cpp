#include <perfhost/parser.hpp>

#include "common/formats/chrome_trace/parser.hpp"
#include "profile.hpp"

namespace perfhost::pytorch {

struct PytorchParser : trace::TraceParser<Profile> {
  static constexpr About about{
      "pytorch_parser", "Reads the traces of PyTorch's profiler",
      "Reads what `export_chrome_trace` writes, as a stream.\n\n"
      "- A record is one operation. `conv2d`, `convolution`, `_convolution` and the backend's "
      "operator are one convolution: `name` is the outermost and `native_op` the innermost. Its "
      "time leaves out the other operations that it called, so times add up.\n"
      "- With GPU activity, `scope` is `host` or `device`. A device record holds all the kernels "
      "of one operation, with the main one as `impl`. A collective, a transfer and, without a "
      "`companion`, each kernel of a replayed graph is a record of its own. A kernel without an "
      "operator has the op "
      "`unattributed`, and a call that blocks the host has the op `wait`.\n"
      "- Shapes need `record_shapes=True`, and are given where the work was done: on the device "
      "record if there is one.\n"
      "- With `spans`, each kernel, launch, annotation, module and step is a record too. The shape "
      "is on the main kernel of an operation.\n"
      "- The steps are the profiler's, those of vLLM and SGLang, or the annotations that `step` "
      "matches. Work on a device belongs to the step that launched it.\n"
      "- `module` needs `with_stack=True`. A gradient has the module of its forward operator.\n"
      "- An event that is not valid JSON is left out and counted. Of the metadata, only the "
      "devices' names and sizes, the rank and the number of ranks are read."};

  using TraceParser::TraceParser;

  static int score(std::string_view head) {
    using trace::holds;
    if (!holds(head, R"("traceEvents")")) {
      return holds(head, R"("CPU functions")") || holds(head, R"("cpu_op")") ? 80 : 0;
    }
    for (const std::string_view sign :
         {R"("schemaVersion")", R"("cpu_op")", R"("Operator")", R"("python_function")",
          R"("cuda_runtime")", R"("user_annotation")", R"("correlation")"}) {
      if (holds(head, sign)) return 90;
    }
    return 0;
  }
};

}  // namespace perfhost::pytorch

PERFHOST_PARSER(perfhost::pytorch::PytorchParser)
