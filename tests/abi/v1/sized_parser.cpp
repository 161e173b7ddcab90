// An event parser with every optional hook. Reads lines such as
//   sized,unit,us
//   sized,run,relu,4x4,8x8,250
//   SIZED:relu,4x4,8x8,250
#include <perfhost/parser.hpp>

struct TiledKernel : perfhost::Kernel {
  std::string tile;
  std::string rank;
  void declare(auto& column) {
    Kernel::declare(column);
    column("tile", tile, "the tile that the kernel works on");
    column("rank", rank, "gold or silver");
  }
};

struct NumberedCall : perfhost::Call {
  std::optional<std::int64_t> digits;
  void declare(auto& column) {
    Call::declare(column);
    column("digits", digits, "characters of the time as logged");
  }
};

class SizedParser {
 public:
  static constexpr perfhost::About about{
      .name = "sized_parser", .summary = "Reads a log of changing sizes", .details = "More."};
  static constexpr std::array markers{"sized,", "SIZED:"};
  using Kernel = TiledKernel;
  using Call = NumberedCall;

  struct Options {
    std::string unit = "ms";
    void declare(auto& option) { option("unit", unit, "until the log says").choices({"ms", "us"}); }
  };

  SizedParser(const Options& options, perfhost::Binder& binder)
      : unit_(options.unit), inputs_(binder.input_count()) {}

  static int score(std::string_view head) { return perfhost::contains(head, "sized,") ? 70 : 0; }

  void begin(std::size_t input, perfhost::Header& header) const {
    if (input < inputs_) header.set("unit", unit_);
  }

  static std::optional<perfhost::Entry<Call>> split(std::string_view line) {
    const perfhost::Halves halves = perfhost::cut_last(line, ',');
    const auto time = perfhost::to_double(halves.after);
    if (!time || line.starts_with("SIZED:")) return std::nullopt;
    return perfhost::Entry<Call>{halves.before, {{time}, std::ssize(halves.after)}, 0};
  }

  static perfhost::Description<Kernel> describe(std::string_view descriptor,
                                                const perfhost::Header& header, int dialect) {
    if (descriptor.starts_with("sized,create")) return perfhost::Skip{.reason = "creation"};
    const auto fields = perfhost::split(descriptor.substr(dialect == 0 ? 10 : 6), ',');
    if (fields.size() != 3) return perfhost::declined;
    Kernel kernel;
    kernel.op = fields[0];
    kernel.tile = fields[1];
    kernel.shape = fields[2];
    kernel.impl = header.get("unit");
    kernel.rank = "gold";
    return kernel;
  }

  static std::string_view stem(std::string_view descriptor) {
    return descriptor.substr(0, descriptor.rfind(',') + 1);
  }
  static bool adapt(Kernel& kernel, std::string_view rest) {
    kernel.shape = rest;
    return true;
  }

  static void read(std::string_view line, perfhost::Events<SizedParser>& events) {
    if (perfhost::consume(line, "sized,unit,")) {
      if (events.header().get("unit") != line) events.set_header("unit", line);
      events.skip("header", 1);
      return;
    }
    const auto [descriptor, time] = perfhost::cut_last(line, ',');
    if (events.is_cut_short() || !line.starts_with("SIZED:") ||
        !events.record({descriptor, {{.time_ms = perfhost::to_double(time)}, {}}, 1})) {
      throw perfhost::Malformed("unknown line", perfhost::in_quotes(line, 40));
    }
  }

 private:
  std::string unit_;
  std::size_t inputs_;
};

PERFHOST_PARSER(SizedParser)
