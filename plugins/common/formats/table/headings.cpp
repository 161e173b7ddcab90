#include "common/formats/table/headings.hpp"

#include <algorithm>
#include <perfhost/text.hpp>

#include "common/formats/table/cells.hpp"

namespace perfhost::cells {

Headings::Headings(std::span<const std::string_view> cells) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    texts_.push_back(cell_at(cells, column));
    keys_.push_back(key(cut(texts_.back(), '(').before));
  }
}

std::optional<std::size_t> Headings::find(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view wanted : keys) {
    if (const auto found = std::ranges::find(keys_, wanted); found != keys_.end())
      return found - keys_.begin();
  }
  return std::nullopt;
}

std::string_view Headings::unit(std::size_t column) const {
  return trim(cut(cut(texts_[column], '(').after, ')').before);
}

std::string cell_at(std::span<const std::string_view> row, std::optional<std::size_t> column) {
  return column && *column < row.size() ? text_of(row.subspan(*column, 1)) : "";
}

std::optional<Ruler> Ruler::of(std::string_view line) {
  if (line.find_first_not_of("- ") != std::string_view::npos) return std::nullopt;
  Ruler ruler;
  for (std::size_t end = 0; (end = line.find("- ", end)) != std::string_view::npos;) {
    const std::size_t next = line.find('-', ++end);
    if (next != std::string_view::npos) ruler.borders_.push_back((end + next) / 2);
  }
  return ruler.borders_.empty() ? std::nullopt : std::optional(ruler);
}

std::vector<std::size_t> Ruler::offsets_in(std::string_view line) const {
  std::vector<std::size_t> offsets;
  std::size_t offset = 0;
  for (std::size_t characters = 0; const std::size_t border : borders_) {
    for (; characters < border && offset < line.size(); ++characters)
      offset += std::max<std::size_t>(utf8_length(line.substr(offset)), 1);
    offsets.push_back(offset);
  }
  return offsets;
}

std::vector<std::string_view> Ruler::slice(std::string_view line) const {
  std::vector<std::string_view> cells;
  std::size_t start = 0;
  for (const std::size_t end : offsets_in(line)) {
    cells.push_back(trim(line.substr(start, end - start)));
    start = end;
  }
  cells.push_back(trim(line.substr(start)));
  return cells;
}

bool Ruler::fits(std::string_view line) const {
  return std::ranges::all_of(offsets_in(line), [&](std::size_t at) {
    return at == 0 || at >= line.size() || line[at] == ' ' || line[at - 1] == ' ';
  });
}

}  // namespace perfhost::cells
