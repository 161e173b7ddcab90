// Reads lines such as
//   acme,device,avx2,8
//   acme,run,matmul,f32,128x256:256x64,0.25
#include <perfhost/parser.hpp>

struct AcmeParser {
  static constexpr perfhost::About about{"acme_parser", "Reads ACME's kernel log"};
  static constexpr std::array markers{"acme,"};

  // Runs for every line, so it only cuts the measurement from the part that repeats.
  static std::optional<perfhost::Entry<>> split(std::string_view line) {
    const auto [descriptor, time] = perfhost::cut_last(line, ',');
    const auto time_ms = perfhost::to_double(time);
    if (!time_ms) return std::nullopt;
    return perfhost::Entry<>{descriptor, {.time_ms = time_ms}};
  }

  // Runs once for each distinct descriptor.
  static perfhost::Description<> describe(std::string_view descriptor,
                                          const perfhost::Header& header) {
    const auto fields = perfhost::split(descriptor, ',');
    if (fields.size() != 5 || fields[1] != "run") return perfhost::declined;
    perfhost::Kernel kernel;
    kernel.library = "acme";
    kernel.engine = "cpu";
    kernel.isa = header.get("isa");
    kernel.threads = perfhost::to_int(header.get("threads"));
    kernel.op = kernel.native_op = fields[2];
    kernel.dtype = kernel.src_dtype = kernel.wei_dtype = kernel.dst_dtype = fields[3];
    kernel.shape = fields[4];
    return kernel;
  }

  // Gets the lines that split() or describe() declined.
  static void read(std::string_view line, perfhost::Events<AcmeParser>& events) {
    const auto fields = perfhost::split(line, ',');
    if (fields.size() != 4 || fields[1] != "device") throw perfhost::Malformed("unknown line");
    events.set_header("isa", fields[2]);
    events.set_header("threads", fields[3]);
    events.skip("header");
  }
};

PERFHOST_PARSER(AcmeParser)
