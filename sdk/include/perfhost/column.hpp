// The values of one column, in Arrow's layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <perfhost/error.hpp>
#include <perfhost/value.hpp>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perfhost {

/// Immutable and cheap to copy: copies share their buffers. A default Column is null at any row.
class Column {
 public:
  struct Buffers {
    const std::uint8_t* validity = nullptr;  ///< a bit per row; null if no row is null
    const void* values = nullptr;            ///< bits, int64, double, or int32 offsets of text
    const char* characters = nullptr;
  };

  Column() = default;
  Column(Type type, std::size_t size, Buffers buffers, std::shared_ptr<const void> owner)
      : type_(type), size_(size), buffers_(buffers), owner_(std::move(owner)) {}

  /// Whether the column has no buffers, and so no type, size or value.
  bool is_absent() const { return buffers_.values == nullptr; }
  bool has_nulls() const { return is_absent() || buffers_.validity != nullptr; }
  Type type() const { return type_; }
  std::size_t size() const { return size_; }
  const Buffers& buffers() const { return buffers_; }
  const std::shared_ptr<const void>& owner() const { return owner_; }

  bool is_null(std::size_t row) const {
    return buffers_.validity != nullptr ? !bit(buffers_.validity, row) : is_absent();
  }

  /// The typed accessors need a row that is not null. real() also reads an integer column.
  bool boolean(std::size_t row) const { return bit(values<std::uint8_t>(), row); }
  std::int64_t integer(std::size_t row) const { return values<std::int64_t>()[row]; }
  double real(std::size_t row) const {
    return type_ == Type::real ? values<double>()[row] : static_cast<double>(integer(row));
  }
  std::string_view text(std::size_t row) const {
    const auto* offsets = values<std::int32_t>() + row;
    return {buffers_.characters + offsets[0], static_cast<std::size_t>(offsets[1] - offsets[0])};
  }

  Value value(std::size_t row) const {
    if (is_null(row)) return {};
    switch (type_) {
      case Type::boolean: return Value(boolean(row));
      case Type::integer: return Value(integer(row));
      case Type::real: return Value(real(row));
      case Type::text: return Value(text(row));
    }
    return {};
  }

  template <class T>
  const T* values() const {
    return static_cast<const T*>(buffers_.values);
  }

 private:
  static bool bit(const std::uint8_t* bits, std::size_t i) {
    return ((unsigned{bits[i / 8]} >> (i % 8)) & 1U) != 0;
  }

  Type type_{};
  std::size_t size_ = 0;
  Buffers buffers_;
  std::shared_ptr<const void> owner_;
};

/// Appends values of one type, and keeps the null mask.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(Type type) : type_(type) {}

  Type type() const { return type_; }
  std::size_t size() const { return size_; }

  /// The expected number of rows. Nothing is allocated until one of them is not null.
  void reserve(std::size_t rows) { expected_ = rows; }

  void append_null() { ++size_; }

  /// Each typed append needs a builder of its type.
  void append_bool(bool value) { store(data_.integers, std::int64_t{value ? 1 : 0}); }
  void append_integer(std::int64_t value) { store(data_.integers, value); }
  void append_real(double value) { store(data_.reals, value); }
  /// Bytes that are not UTF-8 are read as Latin-1.
  [[gnu::noinline, gnu::flatten]] void append_text(std::string_view value) {
    if (data_.characters.size() + value.size() > max_characters) refuse_text();
    store(data_.offsets, static_cast<std::int32_t>(data_.characters.size()));
    data_.characters += value;
  }

  /// Also converts an integer to a float, and anything to text.
  void append(const Value& value) {
    if (value.is_null()) {
      append_null();
    } else if (type_ == Type::real && is_number(value.type())) {
      append_real(value.real());
    } else if (type_ != value.type()) {
      append_as_text(value);
    } else if (type_ == Type::text) {
      append_text(value.text());
    } else {
      append_integer(value.integer());
    }
  }

  /// Leaves the builder empty. A column of nothing but nulls is absent.
  Column finish() {
    const std::size_t size = size_;
    if (stored_ == 0) {
      size_ = 0;
      return {};
    }
    const Column::Buffers buffers = complete_buffers();
    auto owner = std::make_shared<const Data>(std::exchange(data_, {}));
    size_ = stored_ = 0;
    const char* characters = owner->characters.data();  // a short string moves with its owner
    return {type_, size, {buffers.validity, buffers.values, characters}, std::move(owner)};
  }

 private:
  // Offsets have 32 bits, and mending may double the text.
  static constexpr std::size_t max_characters = std::numeric_limits<std::int32_t>::max() / 2;

  struct Data {
    std::vector<std::uint8_t> validity;  // empty until the first null; unused bits are set
    std::vector<std::uint8_t> bits;
    std::vector<std::int64_t> integers;
    std::vector<double> reals;
    std::vector<std::int32_t> offsets;
    std::string characters;
  };

  template <class T>
  void store(std::vector<T>& values, T value) {
    if (stored_ != size_ || stored_ == 0) [[unlikely]]
      store_nulls(values);
    values.push_back(value);
    stored_ = ++size_;
  }

  // Nulls are only counted when appended, so a column that stays null costs nothing.
  template <class T>
  [[gnu::noinline]] void store_nulls(std::vector<T>& values) {
    if (stored_ == 0) values.reserve(expected_ + 1);
    if (stored_ == size_) return;
    if (data_.validity.size() * 8 < size_) data_.validity.resize((size_ / 4) + 8, 0xFF);
    for (; stored_ < size_; ++stored_) {
      data_.validity[stored_ / 8] &= static_cast<std::uint8_t>(~(1U << (stored_ % 8)));
      values.push_back(static_cast<T>(data_.characters.size()));
    }
  }

  Column::Buffers complete_buffers() {
    const void* values = nullptr;
    if (type_ == Type::real) {
      store_nulls(data_.reals);
      values = data_.reals.data();
    } else if (type_ == Type::text) {
      store_nulls(data_.offsets);
      data_.offsets.push_back(static_cast<std::int32_t>(data_.characters.size()));
      if (!is_ascii(data_.characters)) mend_text();
      values = data_.offsets.data();
    } else {
      store_nulls(data_.integers);
      values = type_ == Type::integer ? static_cast<const void*>(data_.integers.data()) : pack();
    }
    if (data_.validity.empty()) return {nullptr, values};
    data_.validity.resize((size_ + 7) / 8, 0xFF);
    return {data_.validity.data(), values};
  }

  [[gnu::noinline]] void append_as_text(const Value& value) {
    if (type_ != Type::text) {
      throw Error("a column of type " + std::string(name_of(type_)) + " cannot hold " +
                  in_quotes(to_string(value)));
    }
    append_text(to_string(value));
  }

  [[noreturn, gnu::noinline]] static void refuse_text() {
    throw Error("a batch holds over 1 GB of text in one column; emit smaller batches");
  }

  [[gnu::noinline]] void mend_text() {
    const std::string given = std::exchange(data_.characters, {});
    std::size_t start = 0;
    for (std::int32_t& offset : std::span(data_.offsets).subspan(1)) {
      const auto end = static_cast<std::size_t>(offset);
      const std::string_view value = std::string_view(given).substr(start, end - start);
      data_.characters += to_utf8(value);
      start = end;
      offset = static_cast<std::int32_t>(data_.characters.size());
    }
  }

  const std::uint8_t* pack() {
    data_.bits.assign((size_ + 7) / 8, 0);
    for (std::size_t i = 0; i < size_; ++i) {
      data_.bits[i / 8] |= static_cast<std::uint8_t>(data_.integers[i] << (i % 8));
    }
    data_.integers = {};
    return data_.bits.data();
  }

  Type type_;
  std::size_t size_ = 0;    // rows appended
  std::size_t stored_ = 0;  // rows in the buffers; the rest are null
  std::size_t expected_ = 0;
  Data data_;
};

/// The values at `rows`, in that order.
inline Column take(const Column& column, std::span<const std::int32_t> rows) {
  if (column.is_absent()) return {};
  ColumnBuilder taken(column.type());
  taken.reserve(rows.size());
  for (const std::int32_t key : rows) {
    const auto row = static_cast<std::size_t>(key);
    if (column.is_null(row)) {
      taken.append_null();
    } else if (column.type() == Type::real) {
      taken.append_real(column.real(row));
    } else if (column.type() == Type::text) {
      taken.append_text(column.text(row));
    } else {
      taken.append_integer(column.type() == Type::integer ? column.integer(row)
                                                          : std::int64_t{column.boolean(row)});
    }
  }
  return taken.finish();
}

/// `value`, `rows` times.
inline Column repeat(const Value& value, std::size_t rows) {
  if (value.is_null()) return {};
  ColumnBuilder column(value.type());
  column.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) column.append(value);
  return column.finish();
}

}  // namespace perfhost
