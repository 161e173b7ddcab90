// One cell of a record.
#pragma once

#include <perfhost/abi.h>

#include <cstdint>
#include <optional>
#include <perfhost/number.hpp>
#include <string>
#include <string_view>

namespace perfhost {

enum class Type : std::int32_t {
  boolean = PERFHOST_BOOL,
  integer = PERFHOST_INT,
  real = PERFHOST_FLOAT,
  text = PERFHOST_TEXT,
};

/// The type's name as users see it.
constexpr std::string_view name_of(Type type) {
  switch (type) {
    case Type::boolean: return "bool";
    case Type::integer: return "int";
    case Type::real: return "float";
    case Type::text: return "text";
  }
  return "unknown";
}

constexpr bool is_number(Type type) { return type == Type::integer || type == Type::real; }

/// Null, or a value of one Type. It only views its text.
class Value {
 public:
  constexpr Value() = default;
  constexpr explicit Value(bool value) : type_(Type::boolean), integer_(value ? 1 : 0) {}
  constexpr explicit Value(std::int64_t value) : type_(Type::integer), integer_(value) {}
  constexpr explicit Value(double value) : type_(Type::real), real_(value) {}
  constexpr explicit Value(std::string_view value) : type_(Type::text), text_(value) {}
  explicit Value(const char*) = delete;  // would become a bool
  template <class T>
  constexpr explicit Value(const std::optional<T>& value)
      : Value(value ? Value(*value) : Value()) {}

  constexpr bool is_null() const { return type_ == Type{}; }
  /// The accessors need a value that is not null. real() also reads an integer.
  constexpr Type type() const { return type_; }
  constexpr bool boolean() const { return integer_ != 0; }
  constexpr std::int64_t integer() const { return integer_; }
  constexpr double real() const {
    return type_ == Type::real ? real_ : static_cast<double>(integer_);
  }
  constexpr std::string_view text() const { return text_; }

  /// Same type and value; null equals null.
  friend constexpr bool operator==(const Value&, const Value&) = default;

 private:
  Type type_{};
  std::int64_t integer_ = 0;
  double real_ = 0;
  std::string_view text_;
};

/// Appends the value as plain text; null appends nothing.
inline void append_value(std::string& out, const Value& value) {
  if (value.is_null()) return;
  switch (value.type()) {
    case Type::boolean: out += value.boolean() ? "true" : "false"; break;
    case Type::integer: append_number(out, value.integer()); break;
    case Type::real: append_number(out, value.real()); break;
    case Type::text: out += value.text(); break;
  }
}

inline std::string to_string(const Value& value) {
  std::string text;
  append_value(text, value);
  return text;
}

}  // namespace perfhost
