// Reads bytes as a pipeline file and wires its stages. It loads no plugin and opens no input.
#include "pipeline/wiring.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace perfhost::host;
  static Catalog nothing({"/nonexistent"}, {});
  try {
    Pipeline pipeline = parse_pipeline({reinterpret_cast<const char*>(data), size}, "fuzzed.toml");
    Variables variables(pipeline, {{}, {"1", "csv,a", "true"}, {}}, pipeline.problems);
    variables.set_file("logs/a.log");
    wire(pipeline, variables, {"auto.events=exec"}, nothing, pipeline.problems);
    pipeline.problems.throw_if_any();
  } catch (const Failure&) {
    return 0;
  }
  return 0;
}
