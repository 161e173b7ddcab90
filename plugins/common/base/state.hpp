// The state of a stage as text, between its partial and its merge phase.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <perfhost/error.hpp>
#include <perfhost/text.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace perfhost {

inline constexpr const char* state_name = "partial_state";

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

// save() and load() take numbers, text, optionals, pairs, vectors and maps, and any struct with
//   static auto members(auto& self) { return std::tie(self.first, self.second); }

template <class T>
void save(StateWriter& state, const T& value) {
  if constexpr (std::is_floating_point_v<T> || std::is_convertible_v<T, std::string_view>) {
    state << value;
  } else if constexpr (std::is_integral_v<T>) {
    state << static_cast<std::uint64_t>(value);
  } else if constexpr (requires { value.has_value(); }) {
    save(state, value.has_value());
    if (value) save(state, *value);
  } else if constexpr (requires { T::members(value); }) {
    save(state, T::members(value));
  } else if constexpr (requires { value.size(); }) {
    save(state, value.size());
    for (const auto& item : value) save(state, item);
  } else {
    std::apply([&](const auto&... member) { (save(state, member), ...); }, value);
  }
}

/// A vector is appended to.
template <class T>
void load(StateReader& state, T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    value = state.real();
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = state.text();
  } else if constexpr (std::is_integral_v<T>) {
    value = static_cast<T>(state.word());
  } else if constexpr (requires { value.has_value(); }) {
    if (state.word() != 0) load(state, value.emplace());
  } else if constexpr (requires { T::members(value); }) {
    auto members = T::members(value);
    load(state, members);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (std::uint64_t left = state.word(); left > 0; --left) {
      typename T::key_type key{};
      load(state, key);
      load(state, value[key]);
    }
  } else if constexpr (requires { value.emplace_back(); }) {
    for (std::uint64_t left = state.word(); left > 0; --left) load(state, value.emplace_back());
  } else {
    std::apply([&](auto&... member) { (load(state, member), ...); }, value);
  }
}

template <class T>
T loaded(StateReader& state) {
  T value{};
  load(state, value);
  return value;
}

}  // namespace perfhost
