#include "common/base/numbers.hpp"

#include <cmath>
#include <perfhost/number.hpp>

namespace perfhost {
namespace {

bool consume_group_mark(std::string_view& text, char decimal) {
  return consume(text, decimal == '.' ? "," : ".") || consume(text, " ") || consume(text, "'") ||
         consume(text, "\u00A0") || consume(text, "\u202F");
}

}  // namespace

std::string plain_spelling(std::string_view text, char decimal) {
  std::string plain = consume(text, "-") || consume(text, "\u2212") ? "-" : "";
  if (plain.empty()) consume(text, "+");
  const std::string_view first = consume_while(text, is_digit);
  plain += first;
  while (consume_group_mark(text, decimal)) {
    const std::string_view group = consume_while(text, is_digit);
    if (group.size() != 3 || first.empty() || first.size() > 3 || first[0] == '0') return {};
    plain += group;
  }
  if (consume(text, {&decimal, 1})) plain += '.';
  return plain.append(text);
}

std::optional<double> read_real(std::string_view text, char decimal) {
  if (decimal == '.') {
    if (const auto number = to_double(text)) return number;
  }
  return to_double(plain_spelling(text, decimal));
}

std::optional<std::int64_t> read_integer(std::string_view text, char decimal) {
  if (const auto integer = to_int(text)) return integer;
  const auto real = read_real(text, decimal);
  if (!real || !(std::fabs(*real) <= 0x1p53) || *real != std::trunc(*real)) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

std::optional<double> read_printed_real(std::string_view text) {
  return contains(text, ",") ? read_real(text, ',') : to_double(text);
}

std::optional<double> read_localised(std::string_view text, Whole whole) {
  const std::size_t last = text.find_last_of(".,");
  if (last == std::string_view::npos) return read_real(text, '.');
  const char mark = text[last];
  const char other = mark == '.' ? ',' : '.';
  const bool is_alone = text.find_first_of(".,") == last;
  const bool groups = is_alone ? whole == Whole::yes && text.size() - last == 4 &&
                                     !plain_spelling(text, other).empty()
                               : text.find(mark) != last;
  return groups ? to_double(plain_spelling(text, other)) : read_real(text, mark);
}

}  // namespace perfhost
