// A value that a pipeline file or the command line gives.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/failure.hpp"
#include "support/wording.hpp"

namespace perfhost::host {

using Scalar = std::variant<bool, std::int64_t, double, std::string>;

/// In the order of Scalar's alternatives.
enum class ScalarType : std::uint8_t { boolean, integer, real, text };

struct Item {
  Scalar value;
  /// Whether it is, or starts with, a parameter's value. It is then converted to the type needed.
  bool is_given = false;
  /// Where a relative path in it starts: at the file that spells it, or for a word of the command
  /// line and a parameter's default at the working directory, which is "".
  std::string directory;

  std::string path() const;
};

struct Setting {
  std::vector<Item> items;  ///< exactly one, unless it is a list
  bool is_list = false;
  Place place;

  Names texts() const;
  /// For messages: 3, 'avx2' or ['a', 'b'].
  std::string shown() const;
};

std::string text_of(const Scalar& value);
ScalarType type_of(const Scalar& value);
/// "a whole number"...
std::string_view phrase_for(ScalarType type);

/// A word of the command line as a value of that type, if it is one.
std::optional<Scalar> parse_word(std::string_view word, ScalarType type);
/// The item as that type, if it is one, or a whole number for a float, or given and convertible.
std::optional<Scalar> convert(const Item& item, ScalarType type);

/// Cuts at the commas that stand outside quotes and brackets.
Names split_list(std::string_view word);

}  // namespace perfhost::host
