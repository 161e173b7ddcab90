// Turns records into a sheet, for the sinks that write tables for people.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <perfhost/binder.hpp>
#include <string>
#include <utility>
#include <vector>

#include "common/base/interner.hpp"
#include "common/present/table/sheet.hpp"
#include "common/present/table/totals.hpp"

namespace perfhost::table {

struct SheetOptions {
  OutputPath path{"-"};
  std::vector<std::string> columns;
  std::string title;
  std::optional<std::string> lead;
  bool total = false;
  std::optional<std::int64_t> limit, screen;
  bool hide_empty = false;
  std::vector<std::string> hide_same, keep, spare, tell_apart;
  std::vector<std::string> bars{"share_pct"};
  std::vector<std::string> wrap{"evidence", "advice", "message"};
  std::string if_empty;
  std::vector<std::string> footer;

  void declare(auto& option) {
    option("path", path, present::path_help);
    option("columns", columns, present::columns_help);
    option("title", title, "a line above the table");
    option("lead", lead, "a column of prose, whose first value is printed before all else");
    option("total", total, "end each scope and event with a total");
    option("limit", limit, "most rows to show of each block; 0 shows all; by default 10000");
    option("screen", screen, "without a limit: most rows to show of all blocks together");
    option("hide_empty", hide_empty,
           "leave out columns that are null throughout, or only repeat another");
    option("hide_same", hide_same, "columns to leave out if all records agree in them");
    option("keep", keep, "columns that are never left out");
    option("spare", spare, "columns to leave out, without a word, if the table is too wide");
    option("tell_apart", tell_apart,
           "columns whose values are added to the names of rows that would look alike");
    option("bars", bars, "columns that get a bar where there is room");
    option("wrap", wrap, "columns of prose, printed in full under their row");
    option("if_empty", if_empty, "a sentence to print in place of a table without rows");
    option("footer", footer, "lines to print last");
  }
};

class SheetBuilder {
 public:
  SheetBuilder(const SheetOptions& options, const Binder& binder);
  SheetBuilder(const SheetBuilder&) = delete;
  SheetBuilder& operator=(const SheetBuilder&) = delete;

  void consume(const Batch& batch);
  /// Without a record, and with `if_empty`, it has no columns.
  Sheet finish();

 private:
  using Key = std::pair<std::string, std::string>;  // scope and event

  struct Row {
    SheetRow shown;
    Totals own;
    std::vector<std::string> marks = {};  // its values of `tell_apart`
  };

  struct Part {
    Key key;
    Totals all;
    Totals rest;
    std::vector<Row> rows;
  };

  void add(const Batch& batch);
  void add(Part& part, const Batch& batch, std::size_t first, std::size_t end) const;
  /// Whether the first column is what the user grouped by, so that a null there is a group too.
  bool names_groups() const;
  void find_differences(const Batch& batch);
  Part& part_for(const Key& key);
  std::vector<Weights> weights_of(const Batch& batch, std::size_t first, std::size_t end) const;
  SheetRow row_of(auto value_of) const;
  SheetRow folded_row(SheetRow::Role role, std::string label, const Totals& totals) const;
  void tell_apart(std::vector<Row>& rows) const;
  Block block_of(Part& part, std::size_t max_rows) const;
  std::string heading_for(const Key& key) const;
  SheetColumn sheet_column(const Field& field) const;

  SheetOptions options_;
  std::size_t max_rows_;
  std::vector<present::Chosen> columns_;
  std::vector<std::size_t> marks_;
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

}  // namespace perfhost::table
