#include <perfhost/sink.hpp>

class FoldedSink {
 public:
  static constexpr perfhost::About about{"folded_sink", "Writes folded stacks for flame graphs"};

  struct Options {
    perfhost::OutputPath path{"-"};
    void declare(auto& option) { option("path", path, "file to write; - is standard output"); }
  };

  // Only an optional member may be null; the SDK counts and reports the other records.
  struct In {
    std::string_view op;
    std::optional<std::string_view> shape;
    double time_ms = 0;
    double calls = 0;
    void declare(auto& column) {
      column("op", op);
      column("shape", shape);
      column("time_ms", time_ms);
      column("calls", calls);
    }
  };

  FoldedSink(const Options& options, perfhost::Binder& binder)
      : out_(binder.stage().output(options.path)) {}

  void record(const In& in) {
    const double microseconds = in.time_ms * in.calls * 1000;
    out_ << in.op << ';' << in.shape.value_or("unknown") << ' ' << std::round(microseconds) << '\n';
  }

 private:
  perfhost::Output& out_;
};

PERFHOST_SINK(FoldedSink)
