#include "common/present/table/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/base/text.hpp"
#include "common/present/readable.hpp"

namespace perfhost::table {
namespace {

std::size_t max_rows_for(const SheetOptions& options) {
  constexpr std::int64_t by_default = 10000;
  if (options.limit.value_or(0) < 0)
    throw OptionError("limit", "limit cannot be negative; 0 shows all rows");
  if (options.screen.value_or(1) < 1) throw OptionError("screen", "screen must be 1 or more");
  const std::int64_t limit = options.limit.value_or(options.screen.value_or(by_default));
  return limit == 0 ? std::numeric_limits<std::size_t>::max() : static_cast<std::size_t>(limit);
}

void hide_empty_columns(Sheet& sheet) {
  const auto all_rows = [&](auto holds) {
    return std::ranges::all_of(
        sheet.blocks, [&](const Block& block) { return std::ranges::all_of(block.rows, holds); });
  };
  for (std::size_t i = 0; i < sheet.columns.size() && !sheet.blocks.empty(); ++i) {
    SheetColumn& column = sheet.columns[i];
    bool says_nothing = all_rows([&](const SheetRow& row) { return row.cells[i].empty(); });
    for (std::size_t earlier = 0; earlier < i && !column.is_number; ++earlier) {
      says_nothing = says_nothing || all_rows([&](const SheetRow& row) {
                       return row.cells[i].empty() || row.cells[i] == row.cells[earlier];
                     });
    }
    column.is_shown = !says_nothing || column.is_kept;
  }
}

}  // namespace

SheetBuilder::SheetBuilder(const SheetOptions& options, const Binder& binder)
    : options_(options),
      max_rows_(max_rows_for(options)),
      columns_(present::choose_columns(binder, options.columns)) {
  if (options.lead) lead_column_ = binder.read(*options.lead, "lead");
  for (const std::string& name : options.tell_apart) marks_.push_back(binder.read_if_present(name));
  if (!options.total) return;
  const Schema schema = binder.schema();
  const auto read = [&](const char* name, bool number) {
    const auto column = find_column(schema, name);
    return column && is_number(schema[*column].type) == number ? binder.read(name) : no_column;
  };
  scope_ = read("scope", false);
  event_ = read("event", false);
  calls_ = read("calls", true);
  time_ms_ = read("time_ms", true);
  total_ms_ = read("total_ms", true);
  untimed_calls_ = read("untimed_calls", true);
}

void SheetBuilder::consume(const Batch& batch) {
  if (batch.column(lead_column_).is_absent()) return add(batch);
  if (parts_.empty() && lead_.empty()) lead_ = to_string(batch[lead_column_].value(0));
  // A record that has nothing but a lead gives no row.
  add(batch.filter([&](std::size_t row) {
    return std::ranges::any_of(
        columns_, [&](const present::Chosen& column) { return !batch[column.index].is_null(row); });
  }));
}

void SheetBuilder::add(const Batch& batch) {
  if (batch.rows() == 0) return;
  find_differences(batch);
  const Cells scopes = batch[scope_];
  const Cells events = batch[event_];
  for (std::size_t first = 0, end = 0; first < batch.rows(); first = end) {
    const Value scope = scopes.value(first);
    const Value event = events.value(first);
    end = first + 1;
    while (end < batch.rows() && scopes.value(end) == scope && events.value(end) == event) ++end;
    add(part_for({to_string(scope), to_string(event)}), batch, first, end);
  }
}

void SheetBuilder::find_differences(const Batch& batch) {
  for (std::size_t i = 0; parts_.empty() && i < columns_.size(); ++i) {
    const std::string& name = columns_[i].field.name;
    if (is_among(name, options_.hide_same) && !is_among(name, options_.keep))
      unvaried_.emplace(i, to_string(batch[columns_[i].index].value(0)));
  }
  for (std::size_t row = 0; row < batch.rows() && !unvaried_.empty(); ++row) {
    std::erase_if(unvaried_, [&](const auto& entry) {
      return to_string(batch[columns_[entry.first].index].value(row)) != entry.second;
    });
  }
}

SheetBuilder::Part& SheetBuilder::part_for(const Key& key) {
  const Id id = parts_.intern({key.first, key.second},
                              [&] { return Part{key, Totals(columns_), Totals(columns_)}; });
  events_differ_ = events_differ_ || key.second != parts_[0].key.second;
  return parts_[id];
}

SheetRow SheetBuilder::row_of(auto value_of) const {
  SheetRow row;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Value value = value_of(i);
    row.cells.push_back(present::readable(columns_[i].field, value));
    row.sizes.push_back(is_number(value.type()) && std::isfinite(value.real()) ? value.real() : 0);
  }
  return row;
}

bool SheetBuilder::names_groups() const {
  return options_.total && !columns_.empty() && columns_[0].field.type == Type::text &&
         is_among(columns_[0].field.name, options_.keep);
}

void SheetBuilder::add(Part& part, const Batch& batch, std::size_t first, std::size_t end) const {
  const std::vector<Weights> weights = weights_of(batch, first, end);
  if (options_.total) part.all.add(batch, first, weights);
  std::size_t row = first;
  for (; row < end && part.rows.size() < max_rows_; ++row) {
    Row& kept = part.rows.emplace_back(
        Row{row_of([&](std::size_t i) { return batch[columns_[i].index].value(row); }),
            Totals(columns_)});
    if (names_groups() && kept.shown.cells[0].empty()) kept.shown.cells[0] = "(none)";
    kept.own.add(batch, row, std::span(weights).subspan(row - first, 1));
    for (const std::size_t column : marks_)
      kept.marks.push_back(printable(to_string(batch[column].value(row))));
  }
  part.rest.add(batch, row, std::span(weights).subspan(row - first));
}

std::vector<Weights> SheetBuilder::weights_of(const Batch& batch, std::size_t first,
                                              std::size_t end) const {
  const Cells counts = batch[calls_];
  const Cells untimed = batch[untimed_calls_];
  const Cells times = batch[time_ms_ != no_column ? time_ms_ : total_ms_];
  std::vector<Weights> weights(end - first);
  for (std::size_t row = first; row < end; ++row) {
    const auto number = [&](const Cells& cells) {
      return cells.is_null(row) ? 0 : cells.real(row);
    };
    const double calls = calls_ == no_column ? 1 : number(counts);
    const double timed_calls = calls - number(untimed);
    weights[row - first] = {calls, timed_calls,
                            number(times) * (time_ms_ != no_column ? timed_calls : 1)};
  }
  return weights;
}

SheetRow SheetBuilder::folded_row(SheetRow::Role role, std::string label,
                                  const Totals& totals) const {
  SheetRow row = row_of([&](std::size_t i) { return options_.total ? totals.value(i) : Value(); });
  row.role = role;
  row.label = std::move(label);
  row.sizes.clear();
  return row;
}

// A row's name is its texts before the first figure. A mark is added to the last of them.
void SheetBuilder::tell_apart(std::vector<Row>& rows) const {
  std::size_t texts = 0;
  while (texts < columns_.size() && columns_[texts].field.type == Type::text) ++texts;
  for (std::size_t mark = 0; mark < marks_.size() && texts > 0; ++mark) {
    std::map<std::string, std::vector<Row*>> by_name;
    for (Row& row : rows)
      by_name[join(std::span(row.shown.cells).first(texts), "\n")].push_back(&row);
    for (const auto& [name, alike] : by_name) {
      std::vector<std::string_view> values;
      for (const Row* row : alike) values.emplace_back(row->marks[mark]);
      const present::CommonEnds ends = present::common_ends(values);
      if (std::ranges::count(values, values.front()) == std::ssize(values)) continue;
      for (Row* row : alike) {
        const std::string_view own = ends.between(row->marks[mark]);
        if (!own.empty()) append_item(row->shown.cells[texts - 1], " ", own);
      }
    }
  }
}

Block SheetBuilder::block_of(Part& part, std::size_t max_rows) const {
  for (; part.rows.size() > max_rows; part.rows.pop_back()) part.rest.add(part.rows.back().own);
  tell_apart(part.rows);
  Block block{heading_for(part.key)};
  for (Row& row : part.rows) block.rows.push_back(std::move(row.shown));
  if (const std::size_t rest = part.rest.rows(); rest > 0) {
    // Without figures, the row has room for a hint.
    const char* const hint =
        options_.screen && !options_.limit && !options_.total && options_.footer.empty()
            ? "; --top 0 shows all"
            : "";
    block.rows.push_back(
        folded_row(SheetRow::Role::rest, fmt::format("{} more{}", rest, hint), part.rest));
  }
  if (!options_.total) return block;
  block.rows.push_back(folded_row(SheetRow::Role::total, "total", part.all));
  std::string partial;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (const auto share = part.all.rated_share(i); share && *share < 0.9995)
      append_item(partial, ", and ",
                  fmt::format("{} covers {}", present::heading_of(columns_[i].field),
                              present::percentage(100 * *share)));
  }
  if (!partial.empty()) block.remark = fmt::format("In the total, {} of the time.", partial);
  return block;
}

std::string SheetBuilder::heading_for(const Key& key) const {
  const auto& [scope, event] = key;
  std::string heading = scope.empty() ? "" : fmt::format("scope {}", scope);
  if (!event.empty() && (events_differ_ || event != "exec"))
    heading += (heading.empty() ? "event " : ", event ") + event;
  return printable(heading);
}

SheetColumn SheetBuilder::sheet_column(const Field& field) const {
  const bool names_kernel = field.name == "op" || field.name == "name" || field.name == "shape" ||
                            field.name == "heaviest";
  const bool measures = field.fold != Fold::same || field.name.ends_with("_ms");
  const bool leads = !options_.columns.empty() && &field == &columns_.front().field;
  const bool is_kept = is_among(field.name, options_.keep);
  return {.name = field.name,
          .heading = present::heading_of(field),
          .is_number = is_number(field.type),
          .is_prose = field.type == Type::text && is_among(field.name, options_.wrap),
          .has_bar = is_number(field.type) && is_among(field.name, options_.bars),
          .is_detail = !names_kernel && !measures && !leads && !is_kept,
          .is_kept = is_kept,
          .is_spare = !is_kept && is_among(field.name, options_.spare)};
}

Sheet SheetBuilder::finish() {
  constexpr std::size_t max_blocks_on_screen = 3;
  Sheet sheet;
  for (const std::string& line : options_.footer) sheet.footer.push_back(printable(line));
  if (!lead_.empty()) {
    for (const std::string_view paragraph : split(lead_, '\n'))
      sheet.lead.push_back(printable(paragraph));
  }
  if (parts_.empty() && !options_.if_empty.empty()) {
    sheet.footer.insert(sheet.footer.begin(), printable(options_.if_empty));
    return sheet;
  }
  sheet.title = printable(options_.title);
  for (const auto& column : columns_) sheet.columns.push_back(sheet_column(column.field));
  for (SheetColumn& column : sheet.columns) {
    // Without its unit, `idle_range_ms` would be headed as `idle_range` is.
    if (std::ranges::count(sheet.columns, column.heading, &SheetColumn::name) > 0)
      column.heading = column.name;
  }
  const bool shares_screen = options_.screen && !options_.limit;
  const std::size_t blocks =
      shares_screen ? std::min(parts_.size(), max_blocks_on_screen) : parts_.size();
  // Each further block spends five lines on its headings and its total.
  const std::size_t each =
      shares_screen && blocks > 1
          ? std::max<std::size_t>((max_rows_ - std::min(max_rows_, 5 * (blocks - 1))) / blocks, 3)
          : max_rows_;
  for (Id part = 0; part < blocks; ++part) sheet.blocks.push_back(block_of(parts_[part], each));
  if (blocks < parts_.size())
    sheet.footer.insert(sheet.footer.begin(),
                        fmt::format("No room for {}; --top N shows each.",
                                    counted(parts_.size() - blocks, "more scope")));
  if (options_.hide_empty) hide_empty_columns(sheet);
  for (const auto& [column, value] : unvaried_) sheet.columns[column].is_shown = false;
  return sheet;
}

}  // namespace perfhost::table
