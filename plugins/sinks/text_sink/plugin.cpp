#include <fmt/format.h>

#include <algorithm>
#include <perfhost/sink.hpp>

#include "common/base/interner.hpp"
#include "common/formats/table/csv.hpp"
#include "dataframe.hpp"

namespace perfhost::text {
namespace {

/// An item of the option `columns`.
struct Cell {
  std::string name;
  std::size_t column = no_column;
  Type type = Type::text;
  std::string pattern;  // for fmt; empty for the usual text
};

std::string formatted(const Cell& cell, const Value& value) {
  if (cell.pattern.empty()) return to_string(value);
  const auto pattern = fmt::runtime(cell.pattern);
  if (cell.type == Type::real) return fmt::format(pattern, value.real());
  if (cell.type == Type::integer) return fmt::format(pattern, value.integer());
  return fmt::format(pattern, to_string(value));
}

Cell bind_cell(const std::string& item, const Binder& binder, const Schema& schema) {
  const auto [name, format] = find_column(schema, item) ? Halves{item, {}} : cut_last(item, ':');
  Cell cell{.name = std::string(name)};
  cell.column = binder.read(cell.name, "columns");
  if (cell.column == no_column) return cell;
  cell.type = schema[cell.column].type;
  if (!format.empty()) cell.pattern = fmt::format("{{:{}}}", format);
  try {
    formatted(cell, Value());
  } catch (const fmt::format_error&) {
    binder.error(fmt::format("{} is no format for the {} column {}; write one such as .2f or >12",
                             in_quotes(format), name_of(cell.type), in_quotes(name)),
                 "columns");
  }
  return cell;
}

class TextSink {
 public:
  static constexpr About about{
      "text_sink", "Writes lines in an exact layout, such as another tool's",
      R"(An item of `columns` is a name, or `name:format` with a format as in Python: `time_ms:.2f`,
`op:<16`. Null is empty, and control characters are spelled out.

- `plain` joins the cells with `delimiter` and quotes nothing.
- `csv` also quotes text and makes formulas inert, as `csv_sink` does.
- `dataframe` aligns them as pandas prints a table whose index is the first column.

With `group`, each value of that column gets its own table under `heading`. Groups and the
`dataframe` layout are kept in memory until the input ends.)"};

  struct Options {
    OutputPath path{"-"};
    std::string suffix;
    std::vector<std::string> columns;
    std::string layout = "plain";
    std::string delimiter = ",";
    std::string line_end;
    std::optional<std::string> header;
    std::optional<std::string> group;
    std::string heading = "{}";
    std::vector<std::string> group_order;
    void declare(auto& option) {
      option("path", path, "file to write; - is standard output");
      option("suffix", suffix, "added to the path, unless that is standard output");
      option("columns", columns, "columns to write, each with an optional format").required();
      option("layout", layout, "how cells are put together").choices({"plain", "csv", "dataframe"});
      option("delimiter", delimiter, "text between cells");
      option("line_end", line_end, "text after the last cell of each line");
      option("header", header, "first line, in place of the columns' names; empty for none");
      option("group", group, "column whose values each get a table");
      option("heading", heading, "line above each group; {} stands for its value");
      option("group_order", group_order, "groups that come first; others follow as they appear");
    }
  };

  TextSink(Options options, Binder& binder)
      : options_(std::move(options)),
        out_(binder.stage().output(
            {options_.path.value + (options_.path.value == "-" ? "" : options_.suffix)})) {
    if (options_.columns.empty()) throw OptionError("columns", "name at least one column");
    const Schema schema = binder.schema();
    for (const std::string& item : options_.columns) {
      Cell& cell = cells_.emplace_back(bind_cell(item, binder, schema));
      const bool is_bare_real = is_frame() && cell.type == Type::real && cell.pattern.empty();
      if (is_bare_real) cell.pattern = "{:.6f}";
      empty_frame_.push_back({cell.name, {}, is_bare_real});
    }
    if (options_.layout == "csv") {
      csv_delimiter_ = csv::delimiter_from(options_.delimiter);
      options_.delimiter = csv_delimiter_;
    }
    if (options_.group) {
      group_column_ = binder.read(*options_.group, "group");
    } else {
      group_of("");
    }
  }

  void consume(const Batch& batch) {
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      Group& group =
          options_.group ? group_of(to_string(batch[group_column_].value(row))) : groups_[0];
      for (std::size_t i = 0; i < cells_.size(); ++i) {
        add_cell(group, i, batch[cells_[i].column].value(row));
      }
      if (is_frame()) continue;
      group.text.append(options_.line_end) += '\n';
      if (!options_.group) out_ << std::exchange(group.text, {});
    }
  }

  void finish() {
    const auto& order = options_.group_order;
    auto groups = groups_.release();
    std::ranges::stable_sort(groups, {}, [&](const Group& group) {
      return std::ranges::find(order, group.value) - order.begin();
    });
    for (Group& group : groups) {
      if (options_.group) {
        std::string heading = options_.heading;
        const std::size_t place = heading.find("{}");
        if (place != std::string::npos) heading.replace(place, 2, printable(group.value));
        out_ << heading << '\n';
      }
      out_ << (is_frame() ? dataframe_text(std::move(group.frame)) : group.text);
    }
  }

 private:
  struct Group {
    std::string value;
    std::string text;
    std::vector<FrameColumn> frame;
  };

  bool is_frame() const { return options_.layout == "dataframe"; }

  std::string header_line() const {
    if (options_.header) return options_.header->empty() ? "" : *options_.header + '\n';
    std::string line;
    for (const Cell& cell : cells_) {
      if (&cell != &cells_.front()) line += options_.delimiter;
      append_text(line, cell.name);
    }
    return line + options_.line_end + '\n';
  }

  Group& group_of(const std::string& value) {
    return groups_[groups_.intern(value,
                                  [&] { return Group{value, header_line(), empty_frame_}; })];
  }

  void append_text(std::string& out, std::string_view text) const {
    if (csv_delimiter_ != 0) return csv::append_text(out, printable(text), csv_delimiter_);
    out += printable(text);
  }

  void add_cell(Group& group, std::size_t index, const Value& value) const {
    if (!is_frame() && index > 0) group.text += options_.delimiter;
    std::string& out = is_frame() ? group.frame[index].cells.emplace_back() : group.text;
    if (value.is_null()) return;
    const std::string text = formatted(cells_[index], value);
    if (value.type() == Type::text) return append_text(out, text);
    out += text;
  }

  Options options_;
  Output& out_;
  std::vector<Cell> cells_;
  std::vector<FrameColumn> empty_frame_;
  char csv_delimiter_ = 0;
  std::size_t group_column_ = no_column;
  Interner<Group> groups_;
};

}  // namespace
}  // namespace perfhost::text

PERFHOST_SINK(perfhost::text::TextSink)
