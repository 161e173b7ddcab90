#include <fmt/core.h>

#include <perfhost/parser.hpp>

#include "common/base/mapped_file.hpp"
#include "common/base/text.hpp"
#include "common/libraries/gpu/forms.hpp"
#include "trace_json.hpp"
#include "writer.hpp"
#include "xplane.hpp"

namespace perfhost::xla {

class XlaParser {
 public:
  static constexpr About about{"xla_parser",
                               "Reads the profiles of JAX and TensorFlow from CPUs, GPUs and TPUs",
                               R"(
Reads an .xplane.pb, or the .trace.json.gz beside it, which has no shapes and is left out where both are given.
A record is one execution of an HLO instruction, of one of its kernels on a GPU, or of a TensorFlow operation. Shapes,
flops and bytes come from the embedded HLO. The time of a loop leaves out its body.)"};

  using Kernel = XlaKernel;
  using Call = XlaCall;
  using Options = gpu::TraceOptions;

  struct Setup {
    Setup(const Options& given, const Binder& binder)
        : options(given), better(gpu::better_forms(binder, form_of)) {}

    static std::optional<gpu::Form> form_of(std::size_t /*input*/, std::string_view path) {
      if (consume_suffix(path, ".xplane.pb")) return gpu::Form{std::string(path), 1};
      if (consume_suffix(path, ".trace.json")) return gpu::Form{std::string(path), 0};
      return std::nullopt;
    }

    Options options;
    std::vector<std::string> better;
  };

  static bool is_file(std::string_view head) { return is_xplane(head); }
  static int score(std::string_view head) {
    return is_xplane(head) || is_trace_json(head) ? 92 : 0;
  }

  XlaParser(const Setup& setup, const Input& input)
      : options_(setup.options),
        better_(setup.better[input.index]),
        profile_(options_),
        json_(profile_) {}

  void read_file(const std::string& path, XlaRecords& records) {
    try {
      read_xplane(file_.emplace(path).bytes(), profile_, records);
    } catch (const protobuf::Damaged& fault) {
      throw Error(fmt::format(
          "the xplane is cut short or damaged: {}; copy it again, as a binary file", fault.what()));
    }
  }

  void bytes(std::string_view piece, XlaRecords& records) {
    if (better_.empty() && !piece.empty()) json_.read(piece, records);
  }

  void finish(XlaRecords& records) {
    if (!better_.empty()) return records.pass_over(gpu::repeats(better_));
    if (!file_) json_.finish(records);
    write_records(profile_, options_.spans, records);
  }

 private:
  const Options& options_;
  const std::string& better_;
  std::optional<MappedFile> file_;
  Profile profile_;
  TraceJson json_;
};

}  // namespace perfhost::xla

PERFHOST_PARSER(perfhost::xla::XlaParser)
