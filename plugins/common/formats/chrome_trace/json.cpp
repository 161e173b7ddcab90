#include "common/formats/chrome_trace/json.hpp"

#include <simdjson.h>

#include <perfhost/text.hpp>

namespace perfhost::trace {
namespace {

constexpr std::size_t max_json_bytes = 65536;

const Json& no_json() {
  static const Json empty;
  return empty;
}

std::string without_last_commas(std::string_view text) {
  std::string mended = to_utf8(text);
  std::size_t previous = 0;
  for (std::size_t at = 0; at < mended.size(); ++at) {
    if (mended[at] == ']' && mended[previous] == ',') mended[previous] = ' ';
    if (!is_space(mended[at])) previous = at;
  }
  return mended;
}

/// simdjson limits the depth, and so the recursion.
Json to_tree(simdjson::dom::element element) {
  Json json;
  if (element.is_array()) {
    const simdjson::dom::array array = element.get_array().value_unsafe();
    for (const auto item : array) json.items.push_back(to_tree(item));
  } else if (element.is_object()) {
    const simdjson::dom::object object = element.get_object().value_unsafe();
    for (const auto [key, value] : object) json.items.emplace_back(to_tree(value)).key = key;
  } else if (element.is_string()) {
    json.text = element.get_string().value_unsafe();
    json.integer = to_whole(json.text);
  } else if (element.is_int64()) {
    json.integer = element.get_int64().value_unsafe();
  } else if (element.is_double()) {
    json.integer = to_whole(simdjson::minify(element));
  }
  return json;
}

}  // namespace

const Json& Json::operator[](std::size_t index) const {
  return index < items.size() ? items[index] : no_json();
}

const Json& Json::member(std::string_view name) const {
  for (const Json& item : items) {
    if (item.key == name) return item;
  }
  return no_json();
}

std::optional<std::vector<std::int64_t>> Json::sizes() const {
  std::vector<std::int64_t> found;
  for (const Json& item : items) {
    if (!item.integer || *item.integer < 0) return std::nullopt;
    found.push_back(*item.integer);
  }
  return found;
}

Json parse_json(std::string_view text) {
  if (text.empty() || text.size() > max_json_bytes) return {};
  const std::string mended = without_last_commas(text);
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  return parser.parse(mended).get(root) == simdjson::SUCCESS ? to_tree(root) : Json();
}

}  // namespace perfhost::trace
