#include "common/present/json.hpp"

#include <cmath>

namespace perfhost::present {

void append_json_text(std::string& out, std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  constexpr char c1_lead = '\xC2';  // U+0080 to U+00BF; the second byte is the code point
  const auto is_plain = [](char c) {
    return static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\' && c != '<' &&
           c != '\x7F' && c != c1_lead;
  };
  out += '"';
  while (true) {
    out += consume_while(text, is_plain);
    if (text.empty()) break;
    if (text.front() == c1_lead && text.size() > 1) text.remove_prefix(1);
    const auto byte = static_cast<unsigned char>(text.front());
    if (byte == '"' || byte == '\\') {
      out += {'\\', text.front()};
    } else if (byte >= 0xA0) {
      out += {c1_lead, text.front()};
    } else {
      out += {'\\', 'u', '0', '0', hex[byte >> 4U], hex[byte & 0xFU]};
    }
    text.remove_prefix(1);
  }
  out += '"';
}

void append_json(std::string& out, const Value& value) {
  if (value.is_null() || (value.type() == Type::real && !std::isfinite(value.real()))) {
    out += "null";
  } else if (value.type() == Type::text) {
    append_json_text(out, value.text());
  } else {
    append_value(out, value);
  }
}

void append_json_key(std::string& out, std::string_view name) {
  if (!out.ends_with('{')) out += ',';
  append_json_text(out, name);
  out += ':';
}

}  // namespace perfhost::present
