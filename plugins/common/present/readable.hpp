// Values as people like to read them, in units that follow from a column's name.
#pragma once

#include <perfhost/schema.hpp>
#include <span>
#include <string>
#include <string_view>

namespace perfhost::present {

/// Three significant digits, or all that are before the point.
std::string three_digits(double value);

/// For a sentence, in which times are easier to compare in one unit: "0.0312 ms", "1234 ms".
std::string in_ms(double ms);

/// As a table shows a duration: "31.2 us", "1.23 s".
std::string duration(double ms);

/// "12.3%"
std::string percentage(double value);

/// "26.6 MB"
std::string bytes(double count);

/// The name, less a unit that the cells show.
std::string heading_of(const Field& field);

/// Inert on a terminal. Null gives nothing.
std::string readable(const Field& field, const Value& value);

/// A convolution's or pooling's shape without what oneDNN's notation lets one leave out: a width
/// that equals the height, unit strides, and no dilation or padding. Other shapes stay as they are.
std::string brief_shape(std::string_view shape);

/// The log's name for a layer, or else its operation, and then its brief shape.
std::string layer_label(std::string_view op, std::string_view name, std::string_view shape);

/// The whole words with which some texts all start and end.
struct CommonEnds {
  std::size_t start = 0;
  std::size_t end = 0;

  std::string_view between(std::string_view text) const {
    return text.substr(start, text.size() - start - end);
  }
};

/// There must be a text.
CommonEnds common_ends(std::span<const std::string_view> texts);

/// "+1.20 ms"
std::string signed_duration(double ms);

}  // namespace perfhost::present
