#include "chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <vector>

#include "common/base/text.hpp"
#include "common/present/readable.hpp"
#include "common/present/xml.hpp"

namespace perfhost::svg {
namespace {

// A slide of 16:9, in pixels.
constexpr double page_width = 1280, page_height = 720;
constexpr double left = 90, right = 1250, top = 120, bottom = 650;
constexpr double letter_width = 7.2, line_height = 16;
constexpr std::size_t max_labels = 6, max_ceilings = 6, max_label_bytes = 44;

// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array colours{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"};
constexpr const char* grey = "#9aa1ab";
constexpr const char* ink = "#1b1f27";

struct Axis {
  double from, to;  // in pixels
  double low = INFINITY, high = 0;

  void include(double value) {
    low = std::min(low, value / 2);
    high = std::max(high, value * 2);
  }
  double operator()(double value) const {
    return from +
           ((to - from) * (std::log(value) - std::log(low)) / (std::log(high) - std::log(low)));
  }
  /// Powers of ten, with twos and fives where those are few.
  std::vector<double> ticks() const {
    std::vector<double> values;
    const auto last = static_cast<int>(std::log10(high));
    for (auto power = static_cast<int>(std::floor(std::log10(low))); power <= last; ++power) {
      for (const double step : {1.0, 2.0, 5.0}) {
        const double value = step * std::pow(10.0, power);
        if (value >= low && value <= high && (step == 1 || high / low <= 500))
          values.push_back(value);
      }
    }
    return values;
  }
};

struct Box {
  double x, y, width, height;

  bool meets(const Box& other) const {
    return x < other.x + other.width && other.x < x + width && y < other.y + other.height &&
           other.y < y + height;
  }
};

std::string brief(std::string label) {
  if (label.size() <= max_label_bytes) return label;
  std::size_t size = max_label_bytes;
  while ((static_cast<unsigned char>(label[size]) & 0xC0U) == 0x80U) --size;
  return label.replace(size, std::string::npos, "…");
}

std::string rate(double gflops) {
  return gflops >= 1000 ? present::three_digits(gflops / 1000) + " TFLOP/s"
                        : present::three_digits(gflops) + " GFLOP/s";
}

class Chart {
 public:
  explicit Chart(std::span<const Point> points) : points_(points) {
    std::map<std::string, double> time_by_op;
    for (const Point& point : points) {
      x_.include(point.intensity);
      y_.include(point.gflops);
      time_by_op[point.op] += point.total_ms;
      if (!(point.peak_gflops > 0)) continue;
      const Peaks peaks{*point.peak_gflops, point.peak_gbps.value_or(0)};
      if (ceilings_.size() < max_ceilings || ceilings_.contains(peaks))
        ceilings_[peaks].insert(point.dtype);
    }
    for (const auto& [peaks, types] : ceilings_) {
      y_.include(peaks.first);
      if (peaks.second > 0) x_.include(peaks.first / peaks.second);
    }
    for (const auto& [op, ms] : time_by_op) ops_.push_back(op);
    std::ranges::stable_sort(ops_, std::greater(),
                             [&](const std::string& op) { return time_by_op[op]; });
  }

  std::string draw(const std::string& title, const std::string& subtitle) && {
    add(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" font-family="Helvetica, Arial, sans-serif" font-size="13">)",
        page_width, page_height);
    add(R"(<rect width="100%" height="100%" fill="white"/>)");
    text(left, 40, title, R"(font-size="24" font-weight="bold")");
    text(left, 66, subtitle, R"(font-size="15")");
    draw_legend();
    draw_axes();
    for (const auto& [peaks, types] : ceilings_) draw_ceiling(peaks, types);
    for (const Point& point : points_) {
      add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" fill="{}" fill-opacity="0.75" stroke="white"><title>{}</title></circle>)",
          x_(point.intensity), y_(point.gflops), radius_of(point), colour_of(point.op),
          present::xml_text(point.label));
    }
    for (const Point& point : points_.first(std::min(points_.size(), max_labels)))
      draw_label(point);
    return out_ + "</svg>\n";
  }

 private:
  using Peaks = std::pair<double, double>;  // GFLOP/s, and GB/s or 0

  template <class... Values>
  void add(fmt::format_string<Values...> element, Values&&... values) {
    out_.append(fmt::format(element, std::forward<Values>(values)...)) += '\n';
  }

  void text(double x, double y, std::string_view content, std::string_view attributes = {}) {
    add(R"(<text x="{:.1f}" y="{:.1f}" fill="{}" {}>{}</text>)", x, y, ink, attributes,
        present::xml_text(content));
  }

  void line(double x1, double y1, double x2, double y2, const char* colour, double width = 1) {
    add(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" stroke="{}" stroke-width="{}"/>)",
        x1, y1, x2, y2, colour, width);
  }

  const char* colour_of(const std::string& op) const {
    const auto place = static_cast<std::size_t>(std::ranges::find(ops_, op) - ops_.begin());
    return place < colours.size() ? colours[place] : grey;
  }

  double radius_of(const Point& point) const {
    const double heaviest_ms = points_.front().total_ms;
    return heaviest_ms > 0 ? std::max(4.0, 18 * std::sqrt(point.total_ms / heaviest_ms)) : 4;
  }

  void draw_legend() {
    double x = left;
    for (std::size_t i = 0; i < std::min(ops_.size(), colours.size() + 1); ++i) {
      const std::string name = i < colours.size() ? brief(ops_[i]) : "other";
      add(R"(<rect x="{:.1f}" y="86" width="12" height="12" fill="{}"/>)", x, colour_of(ops_[i]));
      text(x + 17, 97, name);
      x += 40 + (letter_width * static_cast<double>(name.size()));
    }
  }

  void draw_axes() {
    constexpr const char* grid = "#e3e6eb";
    for (const double value : x_.ticks()) {
      line(x_(value), top, x_(value), bottom, grid);
      text(x_(value), bottom + 20, fmt::format("{:g}", value), R"(text-anchor="middle")");
    }
    for (const double value : y_.ticks()) {
      line(left, y_(value), right, y_(value), grid);
      text(left - 8, y_(value) + 4,
           value >= 1000 ? fmt::format("{:g}k", value / 1000) : fmt::format("{:g}", value),
           R"(text-anchor="end")");
    }
    text((left + right) / 2, bottom + 48, "flops per byte",
         R"(text-anchor="middle" font-size="15")");
    text(-(top + bottom) / 2, 28, "GFLOP/s",
         R"x(text-anchor="middle" font-size="15" transform="rotate(-90)")x");
  }

  void draw_ceiling(Peaks peaks, const std::set<std::string>& types) {
    const auto [gflops, gbps] = peaks;
    const double ridge = gbps > 0 ? gflops / gbps : x_.low;
    line(x_(ridge), y_(gflops), right, y_(gflops), ink, 1.5);
    std::string label = fmt::format("{} peak: {}", join_nonempty(types, ", "), rate(gflops));
    if (gbps > 0) {
      const double start = std::max(x_.low, y_.low / gbps);
      line(x_(start), y_(start * gbps), x_(ridge), y_(gflops), ink, 1.5);
      label += fmt::format(", {} GB/s", present::three_digits(gbps));
    }
    text(right, y_(gflops) - 6, label, R"(text-anchor="end")");
    const double width = letter_width * static_cast<double>(label.size());
    taken_.push_back({right - width, y_(gflops) - 6 - line_height, width, line_height + 8});
  }

  /// At the nearest free place below or above the point.
  void draw_label(const Point& point) {
    const std::string label = brief(point.label);
    const double x = x_(point.intensity);
    const double y = y_(point.gflops);
    const double width = letter_width * static_cast<double>(label.size());
    for (int attempt = 0; attempt < 24; ++attempt) {
      const double distance = radius_of(point) + 14 + (line_height * std::floor(attempt / 2.0));
      const Box box{std::clamp(x - (width / 2), left, right - width),
                    attempt % 2 == 0 ? y + distance : y - distance - line_height, width,
                    line_height};
      if (box.y < top || box.y + box.height > bottom ||
          std::ranges::any_of(taken_, [&](const Box& other) { return other.meets(box); }))
        continue;
      taken_.push_back(box);
      line(x, y, x, box.y > y ? box.y : box.y + line_height, grey);
      return text(box.x + (width / 2), box.y + 12, label,
                  R"(text-anchor="middle" stroke="white" stroke-width="3" paint-order="stroke")");
    }
  }

  std::span<const Point> points_;
  Axis x_{left, right}, y_{bottom, top};
  std::map<Peaks, std::set<std::string>> ceilings_;  // with the types that have each
  std::vector<std::string> ops_;                     // heaviest first
  std::vector<Box> taken_;
  std::string out_;
};

}  // namespace

std::string draw_roofline(std::span<const Point> points, const std::string& title,
                          const std::string& subtitle) {
  return Chart(points).draw(title, subtitle);
}

}  // namespace perfhost::svg
