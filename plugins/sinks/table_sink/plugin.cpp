#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <perfhost/sink.hpp>

#include "common/base/interner.hpp"
#include "common/base/text.hpp"
#include "common/present/chosen.hpp"
#include "common/present/readable.hpp"
#include "display.hpp"
#include "sheet.hpp"
#include "totals.hpp"

namespace perfhost::table {
namespace {

/// See https://no-color.org.
bool colour_is_welcome() {
  const char* const refusal = std::getenv("NO_COLOR");
  const char* const terminal = std::getenv("TERM");
  return (refusal == nullptr || *refusal == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

class TableSink {
 public:
  static constexpr About about{"table_sink", "Prints records as a table for people to read", R"(
Numbers are rounded to three digits, in units that follow from the column's name: `_ms` is a
duration, `_pct` a percentage, and `flops`, `macs` and `bytes` get a prefix. Null is an empty cell.
Programs should read `csv_sink` or `json_sink`; this layout may change.

A table that is too wide is narrowed step by step: shapes lose what their notation implies, values
that all rows share move to a caption, long text is cut, bars go, and at last columns go and are
named. Colour and line drawing appear only on a terminal, and colour not under `NO_COLOR`. Control
characters in the data are spelled out.

With `total`, each scope and event is a block with a total of its own, in which each column folds
as it does in `aggregate`. Rows beyond `limit` become one row, and count in the total.)"};

  struct Options {
    OutputPath path{"-"};
    std::vector<std::string> columns;
    std::string title;
    std::optional<std::string> lead;
    bool total = false;
    std::int64_t limit = 10000;
    bool hide_empty = false;
    std::vector<std::string> hide_same;
    std::vector<std::string> bars{"share_pct"};
    std::vector<std::string> wrap{"evidence", "advice", "message"};
    std::string if_empty;
    std::optional<std::int64_t> width;
    std::string style = "table";
    void declare(auto& option) {
      option("path", path, present::path_help);
      option("columns", columns, present::columns_help);
      option("title", title, "a line above the table");
      option("lead", lead, "a column of prose, whose first value is printed before all else");
      option("total", total, "end each scope and event with a total");
      option("limit", limit, "most rows to show of each block; 0 shows all");
      option("hide_empty", hide_empty, "leave out columns that are null throughout");
      option("hide_same", hide_same, "columns to leave out if all records agree in them");
      option("bars", bars, "columns that get a bar where there is room");
      option("wrap", wrap, "columns of prose, printed in full under their row");
      option("if_empty", if_empty, "a sentence to print in place of a table without rows");
      option("width", width, "widest line; by default the terminal's width, or 80 without one");
      option("style", style, "markdown gives every column in full, and then the run's warnings")
          .choices({"table", "markdown"});
    }
  };

  TableSink(const Options& options, Binder& binder)
      : options_(options),
        stage_(binder.stage()),
        out_(binder.stage().output(options.path)),
        columns_(present::choose_columns(binder, options.columns)) {
    if (options.limit < 0) throw OptionError("limit", "limit cannot be negative; 0 shows all rows");
    if (options.width && (*options.width < narrowest || *options.width > widest)) {
      throw OptionError("width", fmt::format("width must be from {} to {}", narrowest, widest));
    }
    if (options.lead) lead_column_ = binder.read(*options.lead, "lead");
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

  void consume(const Batch& batch) {
    if (parts_.empty()) lead_ = to_string(batch[lead_column_].value(0));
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

  void finish() {
    const std::size_t terminal = out_.terminal_width();
    const std::int64_t width = options_.width.value_or(terminal > 0 ? terminal : 80);
    const Style style{static_cast<std::size_t>(std::clamp(width, narrowest, widest)), terminal > 0,
                      terminal > 0 && colour_is_welcome()};
    if (parts_.empty() && !options_.if_empty.empty()) {
      for (const auto& line : wrap(printable(options_.if_empty), style.width)) out_ << line << '\n';
      return;
    }
    Sheet sheet{.title = printable(options_.title)};
    if (!lead_.empty()) {
      for (const std::string_view paragraph : split(lead_, '\n'))
        sheet.lead.push_back(printable(paragraph));
    }
    for (const auto& column : columns_) sheet.columns.push_back(sheet_column(column.field));
    for (Part& part : parts_) sheet.blocks.push_back(block_of(part));
    if (options_.hide_empty) hide_empty(sheet);
    for (const auto& [column, value] : unvaried_) sheet.columns[column].is_shown = false;
    if (options_.style == "markdown") return print_markdown(sheet, stage_.messages(), out_);
    fit(sheet, style.width);
    print(sheet, style, out_);
  }

 private:
  static constexpr std::int64_t narrowest = 20;
  static constexpr std::int64_t widest = 10000;

  using Key = std::pair<std::string, std::string>;  // scope and event

  struct Part {
    Key key;
    Totals all;
    Totals rest;
    std::vector<SheetRow> rows;
  };

  void find_differences(const Batch& batch) {
    for (std::size_t i = 0; parts_.empty() && i < columns_.size(); ++i) {
      if (is_among(columns_[i].field.name, options_.hide_same))
        unvaried_.emplace(i, to_string(batch[columns_[i].index].value(0)));
    }
    for (std::size_t row = 0; row < batch.rows() && !unvaried_.empty(); ++row) {
      std::erase_if(unvaried_, [&](const auto& entry) {
        return to_string(batch[columns_[entry.first].index].value(row)) != entry.second;
      });
    }
  }

  Part& part_for(const Key& key) {
    const Id id = parts_.intern({key.first, key.second},
                                [&] { return Part{key, Totals(columns_), Totals(columns_)}; });
    events_differ_ = events_differ_ || key.second != parts_[0].key.second;
    return parts_[id];
  }

  void add(Part& part, const Batch& batch, std::size_t first, std::size_t end) const {
    const std::vector<Weights> weights = weights_of(batch, first, end);
    if (options_.total) part.all.add(batch, first, weights);
    std::size_t row = first;
    for (; row < end && (options_.limit == 0 || std::ssize(part.rows) < options_.limit); ++row) {
      part.rows.push_back(
          row_of([&](std::size_t i) { return batch[columns_[i].index].value(row); }));
    }
    part.rest.add(batch, row, std::span(weights).subspan(row - first));
  }

  std::vector<Weights> weights_of(const Batch& batch, std::size_t first, std::size_t end) const {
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

  SheetRow row_of(auto value_of) const {
    SheetRow row;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Value value = value_of(i);
      row.cells.push_back(present::readable(columns_[i].field, value));
      row.sizes.push_back(is_number(value.type()) && std::isfinite(value.real()) ? value.real()
                                                                                 : 0);
    }
    return row;
  }

  SheetRow folded_row(SheetRow::Role role, std::string label, const Totals& totals) const {
    SheetRow row =
        row_of([&](std::size_t i) { return options_.total ? totals.value(i) : Value(); });
    row.role = role;
    row.label = std::move(label);
    row.sizes.clear();
    return row;
  }

  Block block_of(Part& part) const {
    Block block{heading_for(part.key), std::move(part.rows)};
    if (const std::size_t rest = part.rest.rows(); rest > 0) {
      block.rows.push_back(
          folded_row(SheetRow::Role::rest, fmt::format("{} more", rest), part.rest));
    }
    if (options_.total) block.rows.push_back(folded_row(SheetRow::Role::total, "total", part.all));
    return block;
  }

  std::string heading_for(const Key& key) const {
    const auto& [scope, event] = key;
    std::string heading = scope.empty() ? "" : fmt::format("scope {}", scope);
    if (!event.empty() && (events_differ_ || event != "exec")) {
      heading += (heading.empty() ? "event " : ", event ") + event;
    }
    return printable(heading);
  }

  SheetColumn sheet_column(const Field& field) const {
    const bool names_kernel = field.name == "op" || field.name == "name" || field.name == "shape";
    const bool measures = field.fold != Fold::same || field.name.ends_with("_ms");
    const bool leads = !options_.columns.empty() && &field == &columns_.front().field;
    return {.name = field.name,
            .heading = present::heading_of(field),
            .is_number = is_number(field.type),
            .is_prose = field.type == Type::text && is_among(field.name, options_.wrap),
            .has_bar = is_number(field.type) && is_among(field.name, options_.bars),
            .is_detail = !names_kernel && !measures && !leads};
  }

  Options options_;
  Stage& stage_;
  Output& out_;
  std::vector<present::Chosen> columns_;
  std::map<std::size_t, std::string> unvaried_;  // of the columns of hide_same, with their value
  std::string lead_;
  std::size_t lead_column_ = no_column;
  std::size_t scope_ = no_column;
  std::size_t event_ = no_column;
  std::size_t calls_ = no_column;
  std::size_t time_ms_ = no_column;
  std::size_t total_ms_ = no_column;
  std::size_t untimed_calls_ = no_column;
  Interner<Part> parts_;
  bool events_differ_ = false;
};

}  // namespace
}  // namespace perfhost::table

PERFHOST_SINK(perfhost::table::TableSink)
