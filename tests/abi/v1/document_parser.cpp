// A serial parser of bytes. Reads documents such as
//   <times 1 2.5 4>
#include <perfhost/parser.hpp>

class DocumentParser {
 public:
  static constexpr perfhost::About about{"document_parser", "Reads a list of times"};
  static constexpr bool keeps_prefixes = true;
  static constexpr bool is_fallback = true;

  static int score(std::string_view head) { return head.starts_with("<times ") ? 10 : 0; }

  void bytes(std::string_view piece, perfhost::Records<perfhost::Kernel, perfhost::Call>& /*out*/) {
    text_ += piece;
  }

  void finish(perfhost::Records<>& records) const {
    if (!perfhost::contains(text_, ">")) throw perfhost::Error("the list has no end");
    perfhost::Kernel kernel;
    kernel.library = "acme";
    kernel.library_version = "1";
    kernel.scope = "device";
    kernel.event = "exec";
    kernel.device_name = "ACME 1";
    kernel.direction = "forward";
    for (const std::string_view word : perfhost::words(perfhost::cut(text_, '>').before)) {
      const auto time_ms = perfhost::to_double(word);
      if (time_ms) records.add(kernel, {.time_ms = time_ms, .start_ms = 0.0, .line = 1});
    }
  }

 private:
  std::string text_;
};

PERFHOST_PARSER(DocumentParser)
