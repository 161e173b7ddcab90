#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <perfhost/model/data_types.hpp>
#include <perfhost/text.hpp>

#include "common/base/text.hpp"
#include "common/query/expression/functions.hpp"

namespace perfhost::expression {
namespace {

/// Nested replacements grow a text exponentially.
void check_length(std::size_t bytes) {
  constexpr std::size_t longest = std::size_t{16} << 20U;
  if (bytes > longest)
    throw Error("an expression makes a text of over 16 MiB; replace or join less");
}

Value held(Call& call, std::string text) {
  call.scratch = std::move(text);
  return Value(call.scratch);
}

Value concat(Call& call) {
  call.scratch.clear();
  for (std::size_t i = 0; i < call.size(); ++i) {
    append_value(call.scratch, call.value(i));
    check_length(call.scratch.size());
  }
  return Value(call.scratch);
}

int digits_of(const Call& call) {
  return static_cast<int>(std::clamp<std::int64_t>(call.integer(1), 0, 100));
}

Value fixed(Call& call) {
  return held(call, fmt::format("{:.{}f}", call.real(0), digits_of(call)));
}

Value significant(Call& call) {
  return held(call, fmt::format("{:.{}g}", call.real(0), std::max(digits_of(call), 1)));
}

Value upper(Call& call) {
  call.scratch = to_upper(call.text(0));
  return Value(call.scratch);
}

/// Removes up to `most` characters from the start of `text`, and says how many.
std::int64_t skip_characters(std::string_view& text, std::int64_t most) {
  std::int64_t count = 0;
  for (; count < most && !text.empty(); ++count) {
    text.remove_prefix(std::max<std::size_t>(utf8_length(text), 1));
  }
  return count;
}

std::int64_t length_of(std::string_view text) {
  return skip_characters(text, std::numeric_limits<std::int64_t>::max());
}

Value substring(Call& call) {
  std::string_view text = call.text(0);
  const std::int64_t from = call.integer(1);
  skip_characters(text, from < 0 ? length_of(text) + from : from - 1);
  if (call.size() == 2) return Value(text);
  std::string_view beyond = text;
  skip_characters(beyond, call.integer(2));
  return Value(text.substr(0, text.size() - beyond.size()));
}

std::vector<std::string_view> parts_between(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; !separator.empty() && (at = text.find(separator)) < text.size();) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + separator.size());
  }
  parts.push_back(text);
  return parts;
}

Value split_part(Call& call) {
  const auto parts = parts_between(call.text(0), call.text(1));
  const std::int64_t number = call.integer(2);
  const std::int64_t index = number < 0 ? std::ssize(parts) + number : number - 1;
  return index >= 0 && index < std::ssize(parts) ? Value(parts[index]) : Value();
}

Value replace(Call& call) {
  const auto parts = parts_between(call.text(0), call.text(1));
  call.scratch = parts.front();
  for (const std::string_view part : std::span(parts).subspan(1)) {
    check_length(call.scratch.append(call.text(2)).append(part).size());
  }
  return Value(call.scratch);
}

// The sizes of a window, such as `ih7oh7kh3sh1dh0ph1`, less its output, padding and defaults.
std::string short_axis(std::string_view axis) {
  std::string kept;
  while (!axis.empty()) {
    const std::string_view key = consume_while(axis, [](char c) { return !is_digit(c); });
    const std::string_view size = consume_while(axis, is_digit);
    const bool is_implied = key.starts_with('o') || key.starts_with('p') ||
                            (key.starts_with('s') && size == "1") ||
                            (key.starts_with('d') && size == "0");
    if (!is_implied) kept.append(key).append(size);
  }
  return kept;
}

Value short_shape(Call& call) {
  if (!contains(call.text(0), "_iw")) return call.value(0);
  std::string& brief = call.scratch;
  brief.clear();
  std::string height_as_width;
  for (const std::string_view part : split(call.text(0), '_')) {
    if (!part.starts_with("id") && !part.starts_with("ih") && !part.starts_with("iw")) {
      if (part != "mb1") brief += part;
    } else if (part != height_as_width) {
      brief += short_axis(part);
      height_as_width = part;
      std::ranges::replace(height_as_width, 'h', 'w');
    }
  }
  return Value(brief);
}

re2::StringPiece subject_of(const Call& call) { return {call.text(0).data(), call.text(0).size()}; }

Value matches(Call& call) { return Value(RE2::PartialMatch(subject_of(call), *call.pattern)); }

Value extract(Call& call) {
  const re2::StringPiece subject = subject_of(call);
  const int group = std::min(call.pattern->NumberOfCapturingGroups(), 1);
  std::array<re2::StringPiece, 2> found;
  if (!call.pattern->Match(subject, 0, subject.size(), RE2::UNANCHORED, found.data(), group + 1)) {
    return {};
  }
  if (found[group].data() == nullptr) return {};
  return Value(std::string_view(found[group].data(), found[group].size()));
}

Value replace_regex(Call& call) {
  const std::string_view rewrite = call.text(2);
  check_length(call.text(0).size() * std::max<std::size_t>(rewrite.size(), 1));
  call.scratch = call.text(0);
  RE2::GlobalReplace(&call.scratch, *call.pattern, {rewrite.data(), rewrite.size()});
  return Value(call.scratch);
}

constexpr Function functions_of_text[]{
    {"text", "a", 1, 1, Kind::text, concat},
    {"fixed", "ni", 2, 2, Kind::text, fixed},
    {"significant", "ni", 2, 2, Kind::text, significant},
    {"concat", "a", 1, Function::many, Kind::text, concat},
    {"lower", "t", 1, 1, Kind::text, [](Call& call) { return held(call, to_lower(call.text(0))); }},
    {"upper", "t", 1, 1, Kind::text, upper},
    {"trim", "t", 1, 1, Kind::text, [](Call& call) { return Value(trim(call.text(0))); }},
    {"length", "t", 1, 1, Kind::integer, [](Call& call) { return Value(length_of(call.text(0))); }},
    {"contains", "t", 2, 2, Kind::boolean,
     [](Call& call) { return Value(contains(call.text(0), call.text(1))); }},
    {"starts_with", "t", 2, 2, Kind::boolean,
     [](Call& call) { return Value(call.text(0).starts_with(call.text(1))); }},
    {"ends_with", "t", 2, 2, Kind::boolean,
     [](Call& call) { return Value(call.text(0).ends_with(call.text(1))); }},
    {"substr", "ti", 2, 3, Kind::text, substring},
    {"split_part", "tti", 3, 3, Kind::text, split_part},
    {"replace", "t", 3, 3, Kind::text, replace},
    {"short_shape", "t", 1, 1, Kind::text, short_shape},
    {"type_bits", "t", 1, 1, Kind::real,
     [](Call& call) { return Value(model::stored_bits_of(call.text(0))); }},
    {"matches", "tp", 2, 2, Kind::boolean, matches},
    {"extract", "tp", 2, 2, Kind::text, extract},
    {"replace_regex", "tpr", 3, 3, Kind::text, replace_regex},
};

}  // namespace

std::span<const Function> text_functions() { return functions_of_text; }

}  // namespace perfhost::expression
