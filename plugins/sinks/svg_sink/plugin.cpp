#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <perfhost/sink.hpp>

#include "chart.hpp"
#include "common/base/lenient_reader.hpp"
#include "common/base/text.hpp"
#include "common/present/chosen.hpp"
#include "common/present/readable.hpp"

namespace perfhost::svg {
namespace {

class SvgSink {
 public:
  static constexpr About about{"svg_sink", "Draws rated kernels as a roofline, for a slide", R"(
Put it behind an `aggregate` and `roofline`. Each record with an intensity and a rate is a point, whose
area is its time. The 2,000 heaviest are drawn, and the six heaviest are labelled.)"};

  struct Options {
    OutputPath path{"-"};
    std::string title = "Roofline";
    void declare(auto& option) {
      option("path", path, present::path_help);
      option("title", title, "the picture's title");
    }
  };

  SvgSink(const Options& options, Binder& binder)
      : title_(options.title),
        out_(binder.stage().output(options.path)),
        reader_(lenient_reader<Record>(binder)) {
    for (const char* needed : {"intensity", "gflops"}) binder.read(needed);
  }

  void consume(const Batch& batch) {
    reader_.for_each(batch, [&](const Record& record) { add(record); });
    if (points_.size() > 2 * max_points) keep_heaviest();
  }

  void finish() {
    keep_heaviest();
    if (points_.empty())
      throw Error(
          "no kernel has a time and a count of flops and bytes, so there is no roofline to draw; "
          "the log needs shapes and types");
    double drawn_ms = 0;
    for (const Point& point : points_) drawn_ms += point.total_ms;
    out_ << draw_roofline(points_, title_,
                          fmt::format("{} with {} of the time. Larger points take longer.",
                                      counted(points_.size(), "kernel"),
                                      present::percentage(100 * drawn_ms / total_ms_)));
  }

 private:
  static constexpr std::size_t max_points = 2000;

  struct Record {
    std::optional<std::string_view> op, name, shape, dtype, direction;
    std::optional<double> time_ms, calls, intensity, gflops, peak_gflops, peak_gbps;

    void declare(auto& column) {
      column("op", op);
      column("name", name);
      column("shape", shape);
      column("dtype", dtype);
      column("direction", direction);
      column("time_ms", time_ms);
      column("calls", calls);
      column("intensity", intensity);
      column("gflops", gflops);
      column("peak_gflops", peak_gflops);
      column("peak_gbps", peak_gbps);
    }
  };

  void add(const Record& record) {
    const double total_ms = record.time_ms.value_or(0) * record.calls.value_or(1);
    total_ms_ += total_ms;
    const auto is_drawable = [](std::optional<double> value) {
      return value > 1e-9 && value < 1e15;
    };
    if (!is_drawable(record.intensity) || !is_drawable(record.gflops)) return;
    const std::string_view op = record.op.value_or("");
    const std::string_view direction = record.direction.value_or("");
    const std::string label = join_nonempty(
        {direction.starts_with("backward") ? direction : "", record.dtype.value_or(""),
         present::layer_label(op, record.name.value_or(""), record.shape.value_or(""))},
        " ");
    points_.push_back({std::string(op), label, std::string(record.dtype.value_or("")),
                       record.intensity.value_or(0), record.gflops.value_or(0), total_ms,
                       is_drawable(record.peak_gflops) ? record.peak_gflops : std::nullopt,
                       is_drawable(record.peak_gbps) ? record.peak_gbps : std::nullopt});
  }

  void keep_heaviest() {
    std::ranges::stable_sort(points_, std::greater(), &Point::total_ms);
    points_.resize(std::min(points_.size(), max_points));
  }

  std::string title_;
  Output& out_;
  Reader<Record> reader_;
  std::vector<Point> points_;
  double total_ms_ = 0;
};

}  // namespace
}  // namespace perfhost::svg

PERFHOST_SINK(perfhost::svg::SvgSink)
