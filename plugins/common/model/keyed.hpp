// Shapes that name their sizes, such as mb2ic3_ih8iw8.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace perfhost::model {

/// Order and underscores mean nothing.
class Keyed {
 public:
  /// Up to eight letters as one number, which is quicker to compare.
  enum class Key : std::uint64_t {};

  static constexpr Key key_of(std::string_view letters) {
    Key key{};
    for (const char letter : letters) key = key_of(key, letter);
    return key;
  }
  static constexpr Key key_of(Key start, char last) {
    return Key{(static_cast<std::uint64_t>(start) << 8U) | static_cast<unsigned char>(last)};
  }

  /// Nothing unless the text is pairs of letters and a number, 32 at most.
  static std::optional<Keyed> parse(std::string_view shape);

  /// Nothing if the key is missing, or its number is a fraction, such as LRN's `beta0.75`.
  std::optional<std::int64_t> find(std::string_view letters) const { return find(key_of(letters)); }
  /// For a size along an axis: `find('k', 'h')`.
  std::optional<std::int64_t> find(char size, char axis) const {
    return find(key_of(key_of(Key{}, size), axis));
  }

 private:
  struct Size {
    Key key;
    std::int64_t value;
  };

  std::optional<std::int64_t> find(Key key) const {
    for (std::size_t i = 0; i < count_; ++i) {
      if (sizes_[i].key == key) return sizes_[i].value;
    }
    return std::nullopt;
  }

  std::array<Size, 32> sizes_{};
  std::size_t count_ = 0;
};

}  // namespace perfhost::model
