// Values as people like to read them, in units that follow from a column's name.
#pragma once

#include <perfhost/schema.hpp>
#include <string>
#include <string_view>

namespace perfhost::present {

/// For a sentence, in which times are easier to compare in one unit: "0.0312 ms", "1234 ms".
std::string in_ms(double ms);

/// "run.log", or "run.log (rank 1)".
std::string part_name(std::string_view source, std::string_view scope);

/// The name, less a unit that the cells show.
std::string heading_of(const Field& field);

/// Inert on a terminal. Null gives nothing.
std::string readable(const Field& field, const Value& value);

/// A convolution's or pooling's shape without what oneDNN's notation lets one leave out: a width
/// that equals the height, unit strides, and no dilation or padding. Other shapes stay as they are.
std::string brief_shape(std::string_view shape);

}  // namespace perfhost::present
