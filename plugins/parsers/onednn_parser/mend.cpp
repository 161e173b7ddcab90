#include "mend.hpp"

#include <algorithm>
#include <vector>

#include "common/base/numbers.hpp"
#include "shape.hpp"

namespace perfhost::onednn {
namespace {

using Fields = std::vector<std::string_view>;

bool starts_with_digit(std::string_view field) { return !field.empty() && is_digit(field.front()); }

/// The time that a decimal comma has spread over the last two fields, which are then removed.
std::optional<double> take_comma_time(Fields& fields) {
  if (fields.size() < 3) return std::nullopt;
  const std::string_view whole = fields[fields.size() - 2];
  if (!to_int(whole) || !starts_with_digit(fields.back())) return std::nullopt;
  const auto time = read_printed_real({whole.begin(), fields.back().end()});
  if (time) fields.resize(fields.size() - 2);
  return time;
}

std::optional<double> take_plain_time(Fields& fields) {
  const auto time = to_double(fields.back());
  if (!time) throw Malformed("time is not a number");
  fields.pop_back();
  return time;
}

/// Whether the comma between two fields may be that of `alpha:0,5` or `beta0,75`.
bool may_be_decimal(std::string_view left, std::string_view right) {
  const std::string_view key = left.substr(0, left.find_last_not_of("-0123456789") + 1);
  if (key.size() == left.size() || (!key.ends_with(':') && !key.ends_with("beta"))) return false;
  return !consume_while(right, is_digit).empty() && !right.starts_with('x');
}

/// Joins the fields with commas, but for the first `decimals` that may be within a number.
std::string join_fields(const Fields& fields, std::size_t decimals) {
  std::string text(fields.front());
  for (std::size_t i = 1; i < fields.size(); ++i) {
    const bool is_decimal = decimals > 0 && may_be_decimal(fields[i - 1], fields[i]);
    if (is_decimal) --decimals;
    text.append(is_decimal ? "." : ",").append(fields[i]);
  }
  return text;
}

/// Debug builds of the graph library print four numbers after the time.
Mended mend_partition(Fields fields) {
  constexpr std::ptrdiff_t debug_fields = 4;
  const auto numbers =
      std::find_if_not(fields.rbegin(), fields.rend(), starts_with_digit) - fields.rbegin();
  if (numbers > debug_fields) fields.resize(fields.size() - debug_fields);
  auto time = take_comma_time(fields);
  if (numbers == 0 || fields.size() < 3) throw Malformed("incomplete record");
  if (!time) time = take_plain_time(fields);
  return {join_fields(fields, 0), time};
}

Mended mend_primitive(const Head& head, Dialect dialect) {
  Fields fields = split(head.body, ',');
  const std::size_t width = primitive_width(head.body, dialect);
  if (fields.size() == width) {
    const auto body = read_body(head, dialect);
    if (body && looks_whole(*body)) return {std::string(head.body), std::nullopt};
  }
  // The layouts of other widths end in text, so there a comma time cannot be mistaken.
  const bool is_regular = !head.is_nested || head.event == Event::create;
  const bool has_room = fields.size() > width + 1 || !is_regular ||
                        contains(head.body, "unknown") || contains(head.body, ",val:");
  auto time = has_room ? take_comma_time(fields) : std::nullopt;
  if (!time && (fields.size() <= width || fields.back().empty())) {
    throw Malformed("incomplete record");
  }
  if (!time) time = take_plain_time(fields);
  return {join_fields(fields, std::max(fields.size(), width) - width), time};
}

}  // namespace

Mended mend(std::string_view text, Dialect dialect) {
  const Head head = *read_head(text, dialect);
  Mended mended =
      head.is_graph() ? mend_partition(split(head.body, ',')) : mend_primitive(head, dialect);
  mended.descriptor.insert(0, text.substr(0, text.size() - head.body.size()));
  return mended;
}

std::string from_zendnn(std::string_view line) {
  std::string standard(marker_texts[static_cast<std::size_t>(Marker::zendnn)]);
  consume(line, marker_texts.back());
  if (consume(line, "execute,")) {
    standard += "exec";
  } else if (consume(line, "create,")) {
    const auto [cache, rest] = cut(line, ',');
    standard.append("create:").append(cache);
    line = rest;
  } else {
    return {};
  }
  const std::size_t unit = line.rfind(",ms");
  if (unit == std::string_view::npos) throw Malformed("incomplete record");
  for (const std::string_view field : split(line.substr(0, unit), ',')) {
    if (!field.starts_with("plugin_op:")) standard.append(",").append(field);
  }
  return standard;
}

}  // namespace perfhost::onednn
