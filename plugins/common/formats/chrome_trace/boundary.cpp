#include "common/formats/chrome_trace/boundary.hpp"

#include <array>
#include <bitset>
#include <perfhost/text.hpp>

#include "common/base/text.hpp"

namespace perfhost::trace {
namespace {

/// Removes white space, and then `token` if it is next.
inline bool consume_token(std::string_view& text, char token) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  if (!text.starts_with(token)) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view first_key(std::string_view text) {
  text = text.substr(0, lookahead_bytes);
  if (!consume_token(text, '{') || !consume_token(text, '"')) return {};
  const std::string_view key = consume_while(text, is_letter);
  return consume(text, "\"") && consume_token(text, ':') ? key : std::string_view();
}

/// The position of the quote that closes the string opened at `at`, else of a control character
/// within it, else at or past the end.
std::size_t string_end(std::string_view text, std::size_t at) {
  for (++at; at < text.size(); ++at) {
    if (text[at] == '"' || static_cast<unsigned char>(text[at]) < 0x20) break;
    if (text[at] == '\\') ++at;
  }
  return at;
}

}  // namespace

bool precedes_object(std::string_view text) {
  return consume_token(text, ',') && consume_token(text, '{');
}

std::optional<std::size_t> guess_size(std::string_view text) {
  text = text.substr(0, 2 * max_depth);
  for (std::size_t at = 1; (at = text.find('}', at)) != std::string_view::npos; ++at) {
    if (text[at - 1] == ']') continue;  // in a list of shapes: [{"float":[2]},{"float":[3]}]
    if (precedes_object(text.substr(at + 1))) return at + 1;
  }
  return std::nullopt;
}

Extent measure(std::string_view text) {
  using enum Extent::Kind;
  text = text.substr(0, max_event_bytes);
  std::bitset<max_depth> is_array;
  std::size_t depth = 0;
  char previous = ':';
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (is_space(c)) continue;
    // After a stray quote, strings and the text between them have changed places.
    if (previous == '"' && !contains(",:]}", {&c, 1})) return {broken, at < 3 ? 1 : at - 2};
    if (c == '"') {
      at = string_end(text, at);
      if (at < text.size() && text[at] != '"') return {broken, at};
    } else if (c == '{' || c == '[') {
      // Where an event lacks its end, the next one must not be taken as a part of it.
      if (previous != ':') {
        const std::string_view key = first_key(text.substr(at));
        if (!is_array[depth - 1] || key == "ph" || key == "cat") return {broken, at};
      }
      if (depth == max_depth) return {too_deep, at};
      is_array[depth++] = c == '[';
    } else if (c == '}' || c == ']') {
      if (is_array[--depth] != (c == ']')) return {broken, at};
      if (depth == 0) return {whole, at + 1};
    }
    previous = c;
  }
  return {text.size() == max_event_bytes ? too_long : unfinished, text.size()};
}

bool starts_event(std::string_view text) {
  static constexpr std::array keys{"ph", "cat", "name", "pid", "tid", "ts", "dur", "args"};
  return is_among(first_key(text), keys);
}

std::size_t guess_start(std::string_view text, std::size_t at) {
  for (; (at = text.find('}', at)) != std::string_view::npos; ++at) {
    if (!precedes_object(text.substr(at + 1))) continue;
    if (const std::size_t start = text.find('{', at); starts_event(text.substr(start)))
      return start;
  }
  return at;
}

bool ends_events(std::string_view text, bool is_bare) {
  const bool is_last = text.size() < lookahead_bytes - 1;
  text = text.substr(0, lookahead_bytes - 1);
  consume_token(text, ',');
  if (!consume_token(text, ']')) return false;
  if (is_bare) return is_last && trim(text).empty();
  return consume_token(text, '}') || (consume_token(text, ',') && consume_token(text, '"'));
}

}  // namespace perfhost::trace
