#include "counter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <perfhost/error.hpp>
#include <perfhost/number.hpp>
#include <perfhost/text.hpp>
#include <span>

#include "common/base/text.hpp"

namespace perfhost::openvino {
namespace {

constexpr double microseconds_per_ms = 1000;

/// Removes the status that ends `text`, and says whether it is that of a layer that ran.
std::optional<bool> consume_status(std::string_view& text) {
  for (const std::string_view status : {"EXECUTED", "NOT_RUN", "OPTIMIZED_OUT", "INVALID_STATUS"}) {
    if (!text.ends_with(status)) continue;
    text.remove_suffix(status.size());
    consume_suffix(text, "Status.");
    return status == "EXECUTED";
  }
  return std::nullopt;
}

bool is_clock(std::string_view time) { return contains(time, ":"); }

/// A number, or the microseconds in Python's `H:MM:SS.ffffff`. The console means those as they
/// stand. Reports had divided them by 1000, so the result is in the unit of the column either way.
std::optional<double> time_value(std::string_view text) {
  if (!is_clock(text)) return cells::number(text);
  const auto [hours_text, rest] = cut(text, ':');
  const auto [minutes_text, seconds_text] = cut(rest, ':');
  const auto hours = to_double(hours_text);
  const auto minutes = to_double(minutes_text);
  const auto seconds = cells::number(seconds_text);
  if (!hours || !minutes || !seconds) return std::nullopt;
  return std::round(((*hours * 3600) + (*minutes * 60) + *seconds) * 1e6);
}

double required_time(std::string_view text) {
  const auto time = time_value(text);
  if (!time) throw Malformed("unreadable time");
  if (!std::isfinite(*time) || *time < 0) throw Malformed("impossible time");
  return *time;
}

constexpr std::array<std::string_view, 8> console_labels{
    "layerType:",    "execType:", "realTime (ms):", "realTime:",
    "cpuTime (ms):", "cpuTime:",  "cpu:",           "proportion:"};

/// The text from `label` to the next one. Full columns leave no space between them.
std::optional<std::string_view> labelled(std::string_view line, std::string_view label) {
  const std::size_t at = line.find(label);
  if (at == std::string_view::npos) return std::nullopt;
  std::string_view value = line.substr(at + label.size());
  for (const std::string_view next : console_labels) {
    const std::size_t end = value.find(next);
    if (end != std::string_view::npos && !value.substr(end + next.size()).starts_with(':')) {
      value = value.substr(0, end);
    }
  }
  return trim(value);
}

/// Labels without a unit stand for whole microseconds.
double console_ms(std::string_view value, bool label_says_ms) {
  const auto [number, unit] = cut(value, ' ');
  if (label_says_ms || trim(unit) == "ms") return required_time(number);
  if (!is_clock(number) && number.find_first_of(".,") != std::string_view::npos) {
    throw Malformed("time without a unit",
                    fmt::format("{} is not whole microseconds; write `ms` after it if it is that",
                                in_quotes(value)));
  }
  return required_time(number) / microseconds_per_ms;
}

}  // namespace

std::optional<CounterHeader> parse_header(std::string_view line) {
  if (line.size() > 1000) return std::nullopt;
  const std::string key = cells::key(line);
  if (!contains(key, "layer") || !contains(key, "execstatus")) return std::nullopt;
  const cells::Separator separator = cells::separator_of(trim(line), ";,|\t");
  const std::vector<std::string_view> headings = cells::split(trim(line), separator);
  if (std::string_view rest = key;
      consume(rest, "layernameexecstatuslayertypeexectyperealtimemscputimems"))
    return CounterHeader{separator,
                         rest.empty() ? 0 : std::max<std::size_t>(headings.size(), 7) - 6};
  CounterHeader moved{separator};
  for (const std::string_view name :
       {"layername", "execstatus", "layertype", "exectype", "realtimems", "cputimems"}) {
    const auto found = std::ranges::find(headings, name, cells::key);
    if (found == headings.end()) {
      throw Malformed("header with other columns",
                      fmt::format("{} should have layerName, execStatus, layerType, execType, "
                                  "realTime (ms) and cpuTime (ms)",
                                  in_quotes(line)));
    }
    moved.order.push_back(static_cast<std::size_t>(found - headings.begin()));
  }
  return moved;
}

std::string in_usual_order(std::string line, const CounterHeader& layout) {
  if (layout.order.empty() || !contains(line, {&layout.separator.mark, 1})) return line;
  const std::vector<std::string_view> all = cells::split(line, layout.separator);
  std::vector<std::string_view> ordered;
  for (const std::size_t column : layout.order)
    ordered.push_back(column < all.size() ? all[column] : "");
  return join(ordered,
              std::string(1, layout.separator.mark) + (layout.separator.spaced ? " " : ""));
}

std::optional<Counter> parse_report_row(std::string_view line, const CounterHeader& layout) {
  const std::vector<std::string_view> all = cells::split(trim(line), layout.separator);
  // Names hold unquoted separators, so a row is found by its status.
  for (std::size_t at = 0; at < all.size(); ++at) {
    const std::string status = cells::text_of({&all[at], 1});
    std::string_view rest_of_status = status;
    const auto executed = consume_status(rest_of_status);
    if (!executed || !rest_of_status.empty()) continue;
    const auto fields = std::span(all).subspan(at + 1);
    // Cells beyond the header's would be the halves of numbers, or another row.
    const bool fits = fields.size() >= 4 && fields.size() <= 4 + layout.more_columns;
    if (!fits) throw Malformed("row that does not fit its header");
    cells::require_one_decimal_mark(fields.subspan(2, 2));
    auto name = std::span(all).first(at);
    while (!name.empty() && name.front().empty()) name = name.subspan(1);
    return Counter{.name = cells::text_of(name),
                   .executed = *executed,
                   .layer_type = cells::text_of(fields.first(1)),
                   .exec_type = cells::text_of(fields.subspan(1, 1)),
                   .real_ms = required_time(cells::text_of(fields.subspan(2, 1))),
                   .cpu_ms = required_time(cells::text_of(fields.subspan(3, 1))),
                   .is_coarse = is_clock(fields[2])};
  }
  if (all.size() >= 6 && cells::number(all[4])) throw Malformed("row with an unknown status");
  return std::nullopt;
}

std::optional<Counter> parse_console_row(std::string_view line) {
  const std::size_t type_at = line.find("layerType:");
  if (type_at == std::string_view::npos) return std::nullopt;
  std::string_view name = trim(line.substr(0, type_at));
  const auto executed = consume_status(name);
  if (!executed) throw Malformed("row with an unknown status");
  const std::string_view fields = line.substr(type_at);
  if (fields.rfind("layerType:") != 0) throw Malformed("two rows on one line");

  const bool in_ms = contains(fields, "realTime (ms):");
  const auto real = labelled(fields, in_ms ? "realTime (ms):" : "realTime:");
  const auto cpu = labelled(fields, in_ms                          ? "cpuTime (ms):"
                                    : contains(fields, "cpuTime:") ? "cpuTime:"
                                                                   : "cpu:");
  // The label after the time shows that the time is whole.
  if (!real || !cpu) throw Malformed("row cut before its times");
  // The name starts after the logger's tag or an indent, whatever stands before those.
  name = trim(name);
  name.remove_prefix(name.rfind('\t') + 1);
  if (const std::size_t tag = name.find("[ INFO ]"); tag != std::string_view::npos)
    name.remove_prefix(tag);
  consume(name, "[ INFO ]");
  return Counter{.name = std::string(trim(name)),
                 .executed = *executed,
                 .layer_type = std::string(*labelled(fields, "layerType:")),
                 .exec_type = std::string(labelled(fields, "execType:").value_or("")),
                 .real_ms = console_ms(*real, in_ms),
                 .cpu_ms = console_ms(*cpu, in_ms)};
}

std::optional<Total> parse_total(std::string_view line,
                                 const std::optional<CounterHeader>& layout) {
  constexpr std::string_view label = "Total time:";
  if (const std::size_t at = line.find(label); at != std::string_view::npos) {
    const std::string text = cells::unpadded(line.substr(at + label.size()));
    const auto [number, unit] = cut(text, ' ');
    const auto time = time_value(number);
    if (!time) return std::nullopt;
    if (unit == "milliseconds") return Total{time};
    if (unit == "microseconds") return Total{*time / microseconds_per_ms};
    if (unit == "seconds") return Total{};  // some builds print milliseconds under this word
    return std::nullopt;
  }
  if (!layout || !contains(line, "Total")) return std::nullopt;
  std::vector<std::string> fields;
  for (const std::string_view cell : cells::split(line, layout->separator)) {
    if (std::string text = cells::text_of({&cell, 1}); !text.empty())
      fields.push_back(std::move(text));
  }
  if (fields.size() < 2 || fields[0] != "Total") return std::nullopt;
  const auto real_ms = time_value(fields[1]);
  return real_ms ? std::optional(Total{real_ms}) : std::nullopt;
}

}  // namespace perfhost::openvino
