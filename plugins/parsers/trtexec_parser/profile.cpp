#include "profile.hpp"

#include <simdjson.h>

#include <algorithm>
#include <perfhost/number.hpp>
#include <span>

#include "common/base/numbers.hpp"
#include "common/base/text.hpp"

namespace perfhost::trtexec {
namespace {

/// What follows the last `label`; empty if the text lacks it.
std::string_view after(std::string_view text, std::string_view label) {
  const std::size_t at = text.rfind(label);
  return at == std::string_view::npos ? "" : text.substr(at + label.size());
}

std::optional<double> number_after(std::string_view line, std::string_view key) {
  const std::string_view value = cut(after(line, key), ':').after;
  return to_double(trim(value.substr(0, value.find_first_of(",}"))));
}

std::int64_t count_of(std::optional<double> count) {
  return count > 0 && count < 1e15 ? static_cast<std::int64_t>(*count) : 0;
}

Profile read_json_lines(std::string_view text) {
  Profile profile{.is_whole = trim(text).ends_with(']')};
  for (std::int64_t number = 0; const std::string_view line : split(text, '\n')) {
    ++number;
    const std::size_t key = line.find("\"name\"");
    if (key == std::string_view::npos && contains(line, "\"count\""))
      profile.iterations = count_of(number_after(line, "\"count\""));
    const std::size_t end = line.rfind("\", \"timeMs\"");
    const auto total_ms = number_after(line, "\"timeMs\"");
    if (key == std::string_view::npos || end == std::string_view::npos || end < key || !total_ms ||
        !trim(line).ends_with('}'))
      continue;
    const std::string_view name = cut(cut(line.substr(key, end - key), ':').after, '"').after;
    profile.layers.push_back(
        {std::string(name), *total_ms, number_after(line, "\"medianMs\""), number});
  }
  return profile;
}

}  // namespace

bool Banner::read(std::string_view line) {
  const auto set = [&](std::string& member, std::string_view label) {
    if (contains(line, label)) member = trim(after(line, label));
  };
  set(device, "[I] Selected Device: ");
  set(version, "[I] TensorRT version: ");
  if (line.starts_with("&&&& RUNNING") && contains(line, "--exportLayerInfo="))
    layer_file = cut(after(line, "--exportLayerInfo="), ' ').before;
  return line.starts_with("&&&& ") || contains(line, "[I] ") || contains(line, "[V] ") ||
         contains(line, "[W] ");
}

bool is_profile_json(std::string_view head) {
  head = trim(head);
  return consume(head, "[") && contains(cut(head, '}').before, "\"count\"") &&
         contains(head, "\"timeMs\"");
}

Profile read_profile_json(std::string_view text) {
  simdjson::dom::parser parser;
  simdjson::dom::array items;
  if (parser.parse(text.data(), text.size()).get(items) != simdjson::SUCCESS)
    return read_json_lines(text);
  Profile profile{.is_whole = true};
  for (std::int64_t line = 1; const simdjson::dom::element item : items) {
    const auto number = [&](std::string_view key) {
      double value = 0;
      return item[key].get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
    };
    ++line;
    std::string_view name;
    if (item["name"].get(name) == simdjson::SUCCESS && number("timeMs")) {
      profile.layers.push_back({std::string(name), *number("timeMs"), number("medianMs"), line});
    } else if (number("count")) {
      profile.iterations = count_of(number("count"));
    } else {
      profile.is_whole = false;
    }
  }
  return profile;
}

std::optional<std::int64_t> iterations_in_title(std::string_view line) {
  const auto count = to_int(cut(after(line, "=== Profile ("), ' ').before);
  return count > 0 ? count : std::nullopt;
}

bool Dump::read(std::string_view line, std::int64_t number) {
  if (profile_.is_whole) return false;
  if (const std::size_t mark = line.find("[I] "); mark != std::string_view::npos)
    line.remove_prefix(mark + 4);
  const std::vector<std::string_view> cells = words(line);
  if (!figures_) {
    if (!contains(line, "Layer") || !contains(line, "Time")) return false;
    is_name_first_ = cells.front() == "Layer";
    figures_ = contains(line, "Median") ? 4 : 3;
    return true;
  }
  if (cells.size() <= *figures_) return false;
  const std::span all(cells);
  const auto figures = is_name_first_ ? all.last(*figures_) : all.first(*figures_);
  const auto name = is_name_first_ ? all.first(all.size() - *figures_) : all.subspan(*figures_);
  if (!std::ranges::all_of(
          figures, [](std::string_view cell) { return read_printed_real(cell).has_value(); }))
    return false;
  LayerTime layer{std::string(name.front().data(), name.back().data() + name.back().size()),
                  *read_printed_real(figures[0]),
                  *figures_ == 4 ? read_printed_real(figures[2]) : std::nullopt, number};
  profile_.is_whole = layer.name == "Total";
  if (profile_.is_whole) {
    profile_.stated_total_ms = layer.total_ms;
  } else {
    profile_.layers.push_back(std::move(layer));
  }
  return true;
}

}  // namespace perfhost::trtexec
