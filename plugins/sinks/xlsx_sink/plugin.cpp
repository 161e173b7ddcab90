#include <fmt/core.h>

#include <array>
#include <perfhost/sink.hpp>

#include "common/base/text.hpp"
#include "common/present/chosen.hpp"
#include "workbook.hpp"

namespace perfhost::xlsx {
namespace {

class XlsxSink {
 public:
  static constexpr About about{"xlsx_sink", "Writes a workbook, with a sheet for each input", R"(
Numbers are numbers, with all their digits, and a log's text is always text, never a formula. The headings
are frozen and have filters. An integer of over 15 digits, infinity and NaN are written as text, since a
cell cannot hold them. A sheet has at most 1,048,575 records, and a cell 32,767 bytes.)"};

  struct Options {
    OutputPath path{"-"};
    std::vector<std::string> columns, sheets;
    bool hide_empty = false;
    bool notes = false;
    void declare(auto& option) {
      option("path", path, present::path_help);
      option("columns", columns, present::columns_help);
      option("sheets", sheets,
             "their names; by default the ids in `from`, and `Result` for a single one");
      option("hide_empty", hide_empty, "leave out the sheets that have no record");
      option("notes", notes, "end with a sheet of the run's notes and warnings");
    }
  };

  XlsxSink(const Options& options, Binder& binder)
      : options_(options), stage_(binder.stage()), out_(stage_.output(options.path)) {
    const std::size_t count = binder.input_count();
    if (!options.sheets.empty() && options.sheets.size() != count) {
      throw OptionError(
          "sheets", fmt::format("sheets has {} for {}; give one for each",
                                counted(options.sheets.size(), "name"), counted(count, "input")));
    }
    for (std::size_t input = 0; input < count; ++input) {
      const std::string by_default = count == 1 ? "Result" : binder.input_name(input);
      inputs_.push_back({options.sheets.empty() ? by_default : options.sheets[input],
                         present::choose_columns(binder, options.columns, input)});
    }
  }

  /// Sheets stand in the order in which they are made, so only the first input is written as it
  /// comes.
  void consume(const Batch& batch, std::size_t input) {
    input == 0 ? write(inputs_[0], batch) : inputs_[input].held.push_back(batch);
  }

  void finish() {
    for (Input& input : inputs_) {
      if (!options_.hide_empty) open(input);
      for (const Batch& batch : std::exchange(input.held, {})) write(input, batch);
    }
    if (options_.notes) write_notes();
    if (book().cut_texts() > 0)
      stage_.warn(fmt::format("cut {} to the length of a cell; CSV has them whole",
                              counted(book().cut_texts(), "text")));
    book().close();
  }

 private:
  struct Input {
    std::string name;
    std::vector<present::Chosen> columns;
    std::optional<std::size_t> sheet = {};
    std::vector<Batch> held = {};
  };

  Workbook& book() {
    if (book_) return *book_;
    if (out_.terminal_width() > 0)
      throw Error("a workbook is not for a terminal; give -o FILE.xlsx");
    return book_.emplace(out_.temporary_file());
  }

  std::size_t open(Input& input) {
    if (input.sheet) return *input.sheet;
    Schema schema;
    for (const present::Chosen& column : input.columns) schema.push_back(column.field);
    return input.sheet.emplace(book().add_sheet(input.name, schema));
  }

  void write(Input& input, const Batch& batch) {
    const std::size_t sheet = open(input);
    std::vector<Value> cells(input.columns.size());
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      for (std::size_t i = 0; i < cells.size(); ++i)
        cells[i] = batch[input.columns[i].index].value(row);
      book().add_row(sheet, cells);
    }
  }

  void write_notes() {
    const std::size_t sheet =
        book().add_sheet("Notes", {{"severity", Type::text}, {"message", Type::text}});
    for (const Message& message : stage_.messages()) {
      const std::string text = to_utf8(message.text);
      book().add_row(sheet,
                     std::array{Value(std::string_view(message.is_warning ? "warning" : "note")),
                                Value(std::string_view(text))});
    }
  }

  Options options_;
  Stage& stage_;
  Output& out_;
  std::vector<Input> inputs_;
  std::optional<Workbook> book_;
};

}  // namespace
}  // namespace perfhost::xlsx

PERFHOST_SINK(perfhost::xlsx::XlsxSink)
