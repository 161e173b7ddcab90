#include "common/libraries/rocm/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/number.hpp>

#include "common/base/numbers.hpp"
#include "common/base/text.hpp"
#include "common/formats/table/cells.hpp"

namespace perfhost::rocm {
namespace {

char commonest_separator(std::string_view header) {
  char best = ' ';
  std::ptrdiff_t most = 1;
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::ptrdiff_t count = std::ranges::count(header, separator);
    if (count > most) best = separator;
    most = std::max(most, count);
  }
  return best;
}

/// Says whether the cell is a number.
bool mend_decimal_comma(std::string& cell) {
  const bool is_number = read_printed_real(cell).has_value();
  if (is_number && contains(cell, ",")) cell = plain_spelling(cell, ',');
  return is_number;
}

}  // namespace

std::vector<std::string> split_cells(std::string_view line, char separator) {
  std::vector<std::string> texts;
  for (const std::string_view cell :
       cells::split(line, {.mark = separator, .keeps_parentheses = true})) {
    texts.emplace_back(trim(unquoted(cell)));
  }
  return texts;
}

TableHeader::TableHeader(std::string_view line)
    : separator_(commonest_separator(line)), names_(split_cells(line, separator_)) {
  bool has_time = false;
  for (std::string& name : names_) {
    if (to_lower(name) == "us" && std::exchange(has_time, true)) name = "CPU-us";
    keys_.push_back(to_lower(name));
  }
}

bool TableHeader::has(std::string_view key) const { return is_among(key, keys_); }

void TableHeader::drop_prefix(std::initializer_list<std::string_view> first_keys) {
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    for (const std::string_view first : first_keys) {
      if (keys_[i] == first) return;
      if (!keys_[i].ends_with(first)) continue;
      for (auto* texts : {&names_, &keys_}) {
        texts->erase(texts->begin(), texts->begin() + static_cast<std::ptrdiff_t>(i));
        texts->front().erase(0, texts->front().size() - first.size());
      }
      return;
    }
  }
}

std::optional<std::vector<std::string>> TableHeader::cells(std::string_view line) const {
  std::vector<std::string> found = split_cells(line, separator_);
  std::size_t numbers = 0;
  for (std::string& cell : found) numbers += mend_decimal_comma(cell) ? 1 : 0;
  if (found.size() < 2 || numbers == 0) return std::nullopt;
  // A short line that starts as a row does is a row that was cut; debug text starts with a phrase.
  const bool is_row = found.size() >= names_.size() ? numbers >= 2 : words(found[0]).size() <= 1;
  return is_row ? std::optional(std::move(found)) : std::nullopt;
}

Arguments TableHeader::bind(const std::vector<std::string>& cells,
                            std::string_view last_needed) const {
  const auto needed =
      static_cast<std::size_t>(std::ranges::find(keys_, last_needed) - keys_.begin());
  if (cells.size() > keys_.size() || cells.size() <= needed) {
    const char* cause = cells.size() > keys_.size()
                            ? "are two lines joined, or do numbers have unquoted decimal commas?"
                            : "was the line cut?";
    throw Malformed("row does not fit its header", fmt::format("{} cells under a header of {}; {}",
                                                               cells.size(), keys_.size(), cause));
  }
  Arguments row;
  for (std::size_t i = 0; i < cells.size(); ++i) row.add(keys_[i], cells[i]);
  return row;
}

bool mentions(std::string_view text, std::string_view lower_case_word) {
  const std::string lower = to_lower(text);
  return memmem(lower.data(), lower.size(), lower_case_word.data(), lower_case_word.size()) !=
         nullptr;
}

}  // namespace perfhost::rocm
