#include <perfhost/parser.hpp>

#include "backend_ops.hpp"
#include "vulkan.hpp"

namespace perfhost::ggml {

class GgmlParser {
 public:
  static constexpr About about{"ggml_parser",
                               "Reads llama.cpp's test-backend-ops perf and its Vulkan logger", R"(
Of `test-backend-ops perf`, a record is one call of one case, and each backend is a scope. Of the Vulkan logger, it is
one row of a block; the blocks of one graph, such as a prompt or a token, are the iterations of a scope, and the first is
left out as warm-up. Quantised weights count with their true bytes.)"};

  using Kernel = Operation;

  struct Options {
    bool keep_warmup = false;

    void declare(auto& option) {
      option("keep_warmup", keep_warmup,
             "give the first block of each graph too, in a scope of its own");
    }
  };

  explicit GgmlParser(const Options& options) : keeps_warmup_(options.keep_warmup) {}

  static int score(std::string_view head) {
    const bool has_cases = contains(head, " us/run") && any_line(head, is_timed_case);
    return has_cases || contains(head, "Vulkan Timings:") ? 76 : 0;
  }

  void line(std::string_view text, Operations& records) {
    if (!vulkan_.read(trim(text), records) && !cases_.read(trim(text), records))
      records.foreign(text);
  }

  void finish(Operations& records) {
    cases_.finish(records);
    vulkan_.finish(keeps_warmup_, records);
  }

 private:
  bool keeps_warmup_;
  BackendOps cases_;
  VulkanLog vulkan_;
};

}  // namespace perfhost::ggml

PERFHOST_PARSER(perfhost::ggml::GgmlParser)
