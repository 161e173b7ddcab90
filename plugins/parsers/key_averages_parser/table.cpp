#include "table.hpp"

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/number.hpp>

#include "common/base/numbers.hpp"
#include "common/base/text.hpp"
#include "common/base/units.hpp"
#include "common/formats/table/cells.hpp"

namespace perfhost::key_averages {
namespace {

/// Without what Markdown and web pages add.
std::string plain(std::string_view line) {
  std::string text = cells::with_plain_spaces(line);
  std::ranges::replace(text, '|', ' ');
  std::erase_if(text, [](char c) { return c == '\\' || c == '`'; });
  return text;
}

std::optional<double> ms_in(std::string_view word) {
  const auto number = read_printed_real(
      consume_while(word, [](char c) { return is_digit(c) || c == '.' || c == ','; }));
  const auto unit = ns_in(word);
  return number < 1e15 && number && unit ? std::optional(*number * (*unit / 1e6)) : std::nullopt;
}

/// `[[32, 64], [64], []]`
std::vector<model::Dims> shapes_in(std::string_view text) {
  std::vector<model::Dims> shapes;
  if (!consume(text, "[")) return shapes;
  while (consume(text, "[") || consume(text, ",[")) {
    const auto [sizes, rest] = cut(text, ']');
    model::Dims dims;
    for (const std::string_view size :
         sizes.empty() ? std::vector<std::string_view>() : split(sizes, ',')) {
      if (to_int(size).value_or(-1) < 0) return shapes;
      dims.push_back(*to_int(size));
    }
    shapes.push_back(std::move(dims));
    text = rest;
  }
  return shapes;
}

}  // namespace

std::optional<Header> Header::of(std::string_view line) {
  if (!contains(line, "Self") || !contains(line, "Calls")) return std::nullopt;
  std::string joined = join(words(plain(line)), " ") + ' ';
  for (const std::string_view device : {"CUDA", "XPU", "NPU", "HPU", "MTIA"}) {
    for (std::size_t at = 0; (at = joined.find(device, at)) != std::string::npos;)
      joined.replace(at, device.size(), "GPU");
  }
  // Where one heading starts another, the longer comes first. Old versions say "Self CPU total".
  static constexpr std::pair<std::string_view, Column> headings[]{
      {"Self CPU total % ", Column::share},  {"Self CPU % ", Column::share},
      {"Self CPU Mem ", Column::memory},     {"Self CPU total ", Column::self_host},
      {"Self CPU ", Column::self_host},      {"CPU total % ", Column::share},
      {"CPU total ", Column::host},          {"CPU time avg ", Column::other_time},
      {"CPU Mem ", Column::memory},          {"Self GPU % ", Column::share},
      {"Self GPU Mem ", Column::memory},     {"Self GPU ", Column::self_device},
      {"GPU total % ", Column::share},       {"GPU total ", Column::other_time},
      {"GPU time avg ", Column::other_time}, {"GPU Mem ", Column::memory},
      {"# of Calls ", Column::calls},        {"Number of Calls ", Column::calls}};
  std::string_view rest = joined;
  if (!consume(rest, "Name ")) return std::nullopt;
  Header header;
  while (!is_among(Column::calls, header.columns_)) {
    const auto* const heading =
        std::ranges::find_if(headings, [&](const auto& each) { return consume(rest, each.first); });
    if (heading == std::end(headings)) return std::nullopt;
    header.columns_.push_back(heading->second);
  }
  if (!is_among(Column::self_host, header.columns_)) return std::nullopt;
  double unit = 1;
  for (const std::string_view name :
       {" FLOPs ", " KFLOPs ", " MFLOPs ", " GFLOPs ", " TFLOPs ", " PFLOPs "}) {
    if (rest.ends_with(name)) header.flops_unit_ = unit;
    unit *= 1000;
  }
  return header;
}

bool Header::read_figures(std::span<const std::string_view>& words, Row& row) const {
  for (const Column column : columns_) {
    const std::size_t length = column == Column::memory ? 2 : 1;
    if (words.size() < length) return false;
    const std::string_view word = words.front();
    words = words.subspan(length);
    if (column == Column::memory) continue;
    if (column == Column::share) {
      if (!word.ends_with('%') && word != "0" && word != "NaN") return false;
    } else if (column == Column::calls) {
      row.calls = to_int(word).value_or(0);
    } else if (const auto ms = ms_in(word)) {
      if (column == Column::self_host) row.self_host_ms = *ms;
      if (column == Column::host) row.host_ms = *ms;
      if (column == Column::self_device) row.self_device_ms = *ms;
    } else {
      return false;
    }
  }
  return row.calls > 0;
}

std::optional<Row> Header::read(std::string_view line) const {
  if (!contains(line, "%")) return std::nullopt;
  const std::string text = plain(line);
  const std::vector<std::string_view> all = words(text);
  for (std::size_t name_words = 1; name_words < all.size(); ++name_words) {
    Row row;
    std::span<const std::string_view> rest = std::span(all).subspan(name_words);
    if (!read_figures(rest, row)) continue;
    row.name = join(std::span(all).first(name_words), " ");
    row.inputs = shapes_in(join(rest, ""));
    if (const auto flops =
            flops_unit_ && !rest.empty() ? read_printed_real(rest.back()) : std::nullopt;
        flops > 0 && flops < 1e15)
      row.flops = *flops * *flops_unit_;
    return row;
  }
  if (std::ranges::none_of(all, [](std::string_view word) { return ms_in(word).has_value(); }))
    return std::nullopt;
  throw Malformed("row that does not fit its header");
}

bool Table::read_total(std::string_view line) {
  if (!contains(line, "time total:")) return false;
  const std::string text = plain(line);
  (contains(text, "CPU") ? host_total_ms : device_total_ms) =
      ms_in(trim(cut_last(text, ':').after));
  return true;
}

}  // namespace perfhost::key_averages
