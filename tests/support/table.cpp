#include "support/table.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace perfhost::test {

Table::Table(std::string_view text, char delimiter) {
  std::vector<std::string> row(1);
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"' && delimiter != '\t') {
      const bool doubled = quoted && text.substr(i + 1).starts_with('"');
      if (doubled) row.back() += text[++i];
      if (!doubled) quoted = !quoted;
    } else if (quoted || (c != delimiter && c != '\n' && c != '\r')) {
      row.back() += c;
    } else if (c == delimiter) {
      row.emplace_back();
    } else if (c == '\n') {
      rows_.push_back(std::exchange(row, {""}));
    }
  }
  if (row.size() > 1 || !row.front().empty()) rows_.push_back(row);
  if (rows_.empty()) throw std::runtime_error("the table has no header");
  header_ = rows_.front();
  rows_.erase(rows_.begin());
}

bool Table::has(std::string_view column) const {
  return std::find(header_.begin(), header_.end(), column) != header_.end();
}

std::size_t Table::index_of(std::string_view column) const {
  if (!has(column)) throw std::runtime_error("the table has no column " + std::string(column));
  return std::find(header_.begin(), header_.end(), column) - header_.begin();
}

const std::string& Table::text(std::size_t row, std::string_view column) const {
  return rows_.at(row).at(index_of(column));
}

double Table::number(std::size_t row, std::string_view column) const {
  const std::string& cell = text(row, column);
  if (cell.empty()) {
    throw std::runtime_error(std::string(column) + " is null in row " + std::to_string(row));
  }
  return std::stod(cell);
}

std::vector<std::string> Table::column(std::string_view name) const {
  const std::size_t index = index_of(name);
  std::vector<std::string> cells;
  cells.reserve(size());
  for (const auto& row : rows_) cells.push_back(row.at(index));
  return cells;
}

Table Table::where(std::string_view column, std::string_view value) const {
  const std::size_t index = index_of(column);
  Table kept;
  kept.header_ = header_;
  for (const auto& row : rows_) {
    if (row.at(index) == value) kept.rows_.push_back(row);
  }
  return kept;
}

double Table::sum(std::string_view column, std::string_view weight) const {
  const std::size_t index = index_of(column);
  double total = 0;
  for (std::size_t row = 0; row < size(); ++row) {
    const std::string& cell = rows_[row].at(index);
    if (!cell.empty()) total += std::stod(cell) * (weight.empty() ? 1 : number(row, weight));
  }
  return total;
}

}  // namespace perfhost::test
