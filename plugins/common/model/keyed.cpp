#include "common/model/keyed.hpp"

#include <perfhost/number.hpp>
#include <perfhost/text.hpp>

namespace perfhost::model {

namespace {

/// Nothing for a fraction, and for what is no number.
std::optional<std::int64_t> size_in(std::string_view number) {
  constexpr std::size_t safe_digits = 18;
  if (number.empty() || number.size() > safe_digits) return to_int(number);
  std::int64_t size = 0;
  for (const char c : number) {
    if (!is_digit(c)) return to_int(number);
    size = (size * 10) + (c - '0');
  }
  return size;
}

}  // namespace

[[gnu::flatten]] std::optional<Keyed> Keyed::parse(std::string_view shape) {
  std::optional<Keyed> keyed(std::in_place);
  while (keyed && !shape.empty()) {
    if (consume(shape, "_")) continue;
    const std::string_view letters = consume_while(shape, is_letter);
    const std::string_view number =
        consume_while(shape, [](char c) { return is_digit(c) || c == '-' || c == '.'; });
    const auto size = size_in(number);
    if (letters.empty() || keyed->count_ == keyed->sizes_.size() ||
        (!size && !contains(number, "."))) {
      keyed.reset();
    } else if (size && letters.size() <= sizeof(Key)) {
      keyed->sizes_[keyed->count_++] = {key_of(letters), *size};
    }
  }
  return keyed;
}

}  // namespace perfhost::model
