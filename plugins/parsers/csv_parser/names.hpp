// What the headings of a table mean.
#pragma once

#include <optional>
#include <perfhost/value.hpp>
#include <string>
#include <string_view>

#include "numbers.hpp"

namespace perfhost::csv {

/// The record column that a heading names in any case and punctuation, such as `Device name`.
/// Empty if it names none.
std::string_view record_column(std::string_view heading);

/// Whether a heading is a word for the time of a call, with or without a unit: `Duration (us)`.
bool names_a_time(std::string_view heading);

/// The unit that ends a heading.
std::optional<TimeUnit> unit_of_heading(std::string_view heading);

/// The unit that is all of a cell, but for brackets.
std::optional<TimeUnit> lone_unit(std::string_view cell);

/// The type that shipped stages give a column outside the vocabulary. It settles what the cells
/// leave open: the type of an empty column, or whether whole numbers are floats or text.
std::optional<Type> customary_type(std::string_view name);

}  // namespace perfhost::csv
