// The state of a group as text, between the partial and the merge phase.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <perfhost/error.hpp>
#include <perfhost/text.hpp>
#include <string>
#include <string_view>

namespace perfhost::aggregate {

/// Writes 64-bit words in hexadecimal, each followed by a space, and text after its length.
class StateWriter {
 public:
  StateWriter& operator<<(std::uint64_t word) {
    std::array<char, 16> digits{};
    text_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), word, 16).ptr) += ' ';
    return *this;
  }
  StateWriter& operator<<(std::int64_t word) { return *this << std::bit_cast<std::uint64_t>(word); }
  StateWriter& operator<<(double word) { return *this << std::bit_cast<std::uint64_t>(word); }
  StateWriter& operator<<(std::string_view text) {
    *this << std::uint64_t{text.size()};
    text_ += text;
    return *this;
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

class StateReader {
 public:
  explicit StateReader(std::string_view text) : rest_(text) {}

  bool at_end() const { return rest_.empty(); }

  std::uint64_t word() {
    std::uint64_t word = 0;
    const char* const end = rest_.data() + rest_.size();
    const auto [stop, error] = std::from_chars(rest_.data(), end, word, 16);
    rest_ = {stop, end};
    require(error == std::errc{} && consume(rest_, " "));
    return word;
  }
  std::int64_t integer() { return std::bit_cast<std::int64_t>(word()); }
  double real() { return std::bit_cast<double>(word()); }
  std::string_view text() {
    const std::uint64_t size = word();
    require(size <= rest_.size());
    const std::string_view text = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return text;
  }

  static void require(bool sound) {
    if (sound) return;
    throw Error(
        "partial_state is damaged, or was made with other options or types of columns; "
        "give both phases the same options");
  }

 private:
  std::string_view rest_;
};

}  // namespace perfhost::aggregate
