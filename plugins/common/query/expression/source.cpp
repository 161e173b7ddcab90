#include "common/query/expression/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/text.hpp>
#include <utility>

#include "common/query/relational/names.hpp"

namespace perfhost::expression {
namespace {

bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80; }

std::string on_one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, is_space, ' ');
  return printable(line);
}

std::size_t characters_in(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, continues_character));
}

bool is_word_character(char c) {
  return is_letter(c) || is_digit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

/// A doubled quote stands for itself. Gives 0 if the quote is never closed.
std::size_t quoted_length(std::string_view rest) {
  for (std::size_t at = 1; (at = rest.find(rest.front(), at)) != std::string_view::npos; at += 2) {
    if (at + 1 == rest.size() || rest[at + 1] != rest.front()) return at + 1;
  }
  return 0;
}

/// Takes in letters too, so that `10ms` is one bad number rather than two tokens.
std::size_t number_length(std::string_view rest) {
  std::size_t size = 1;
  for (; size < rest.size(); ++size) {
    const char c = rest[size];
    const bool signs_exponent = (c == '+' || c == '-') && contains("eE", rest.substr(size - 1, 1));
    if (!is_word_character(c) && c != '.' && !signs_exponent) break;
  }
  return size;
}

Token first_token(const Source& source, std::string_view rest) {
  using enum Token::Kind;
  const char first = rest.front();
  if (first == '\'' || first == '`') {
    const std::size_t size = quoted_length(rest);
    if (size == 0) source.fail(rest.substr(0, 1), "this quote is never closed");
    return {first == '`' ? quoted_name : text, rest.substr(0, size)};
  }
  if (is_digit(first) || first == '.') return {number, rest.substr(0, number_length(rest))};
  if (is_word_character(first)) return {word, consume_while(rest, is_word_character)};

  for (const std::string_view pair : {"==", "!=", "<=", ">="}) {
    if (rest.starts_with(pair)) return {symbol, rest.substr(0, 2)};
  }
  static constexpr std::pair<std::string_view, const char*> from_other_languages[]{
      {"=", "write '==' to compare"},
      {"<>", "write '!=' for not equal"},
      {"&", "write 'and'"},
      {"|", "write 'or', or concat(a, b) to join texts"},
      {"!", "write 'not'"},
      {"^", "write pow(x, y) for a power"},
      {"**", "write pow(x, y) for a power"},
      {"\"", "write text in single quotes, and an odd column name in backquotes"},
  };
  for (const auto& [written, remedy] : from_other_languages) {
    if (rest.starts_with(written)) source.fail(rest.substr(0, written.size()), remedy);
  }
  const std::string_view one = rest.substr(0, 1);
  if (!contains("+-*/%<>()[],?", one)) {
    source.fail(one,
                fmt::format("unexpected {}; an odd column name needs backquotes", in_quotes(one)));
  }
  return {symbol, one};
}

}  // namespace

std::string Source::explain(std::string_view part, const std::string& message) const {
  constexpr std::size_t reach = 56;  // bytes shown on each side of the fault
  const auto character_at = [&](std::size_t at) {
    while (at < text.size() && continues_character(text[at])) ++at;
    return std::min(at, text.size());
  };
  const auto at = static_cast<std::size_t>(part.data() - text.data());
  const std::size_t from = at > reach ? std::min(character_at(at - reach), at) : 0;
  const std::size_t to = character_at(at + reach);

  const std::string before =
      (from > 0 ? "  ..." : "  ") + on_one_line(text.substr(from, at - from));
  const std::string after = on_one_line(text.substr(at, to - at)) + (to < text.size() ? "..." : "");
  const std::size_t width = characters_in(on_one_line(part.substr(0, to - at)));
  return message + '\n' + before + after + '\n' + std::string(characters_in(before), ' ') + '^' +
         std::string(std::max<std::size_t>(width, 1) - 1, '~');
}

void Source::fail(std::string_view part, const std::string& message) const {
  throw OptionError(option, explain(part, message));
}

std::vector<Token> Source::tokens(std::string_view part) const {
  std::vector<Token> found;
  while (!(part = trim(part)).empty()) {
    part.remove_prefix(found.emplace_back(first_token(*this, part)).text.size());
  }
  found.push_back({Token::Kind::end, part});
  return found;
}

std::vector<std::string> Source::names() const {
  const std::vector<Token> all = tokens(text);
  std::vector<std::string> found;
  for (std::size_t i = 0; i + 1 < all.size(); ++i) {
    const bool is_name =
        all[i].kind == Token::Kind::word || all[i].kind == Token::Kind::quoted_name;
    if (is_name && all[i + 1].text != "(") found.emplace_back(relational::unquoted(all[i].text));
  }
  return found;
}

Invocation Source::invocation(std::string_view part) const {
  const std::vector<Token> all = tokens(part);
  if (all[0].kind != Token::Kind::word || all[1].text != "(") {
    fail(part, "expected a function of the group, as in max(time_ms)");
  }
  Invocation call{all[0].text, {}};
  const char* start = all[1].text.data() + 1;
  int depth = 0;
  for (std::size_t i = 1; i + 1 < all.size(); ++i) {
    const std::string_view token = all[i].text;
    if (token == "(" || token == "[") ++depth;
    if (token == ")" || token == "]") --depth;
    if (depth > 1 || (depth == 1 && token != ",")) continue;
    if (depth > 0 || i > 2) call.arguments.push_back(trim({start, token.data()}));
    start = token.data() + 1;
    if (depth > 0) continue;
    if (token != ")") fail(token, "expected ')'");
    if (i + 2 == all.size()) return call;
    fail(all[i + 1].text, "nothing may follow the function; combine results in a later derive");
  }
  fail(all.back().text, "expected ')'");
}

}  // namespace perfhost::expression
