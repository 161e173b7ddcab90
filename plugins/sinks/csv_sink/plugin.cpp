#include <perfhost/sink.hpp>

#include "common/formats/table/csv.hpp"
#include "common/present/chosen.hpp"
#include "common/present/lines.hpp"

namespace perfhost {
namespace {

class CsvSink {
 public:
  static constexpr About about{"csv_sink", "Writes records as CSV", R"(
Cells are quoted as RFC 4180 says, and lines end with a line feed. The header is written even when
there is no record. Null is an empty cell, and numbers have every digit needed to read them back.

Text that a spreadsheet would run as a formula (it starts with `=`, `+`, `-`, `@`, a tab or a
carriage return) gets an apostrophe in front, which `csv_parser` takes off again. Numbers are left
alone. On a terminal, control characters are spelled out.)"};

  struct Options {
    OutputPath path{"-"};
    std::vector<std::string> columns;
    std::string delimiter = ",";
    void declare(auto& option) {
      option("path", path, present::path_help);
      option("columns", columns, present::columns_help);
      option("delimiter", delimiter, "the character between cells, or the word tab");
    }
  };

  CsvSink(const Options& options, Binder& binder) : out_(binder.stage().output(options.path)) {
    const auto columns = present::choose_columns(binder, options.columns);
    delimiter_ = csv::delimiter_from(options.delimiter);
    for (const auto& [field, index] : columns) {
      layout_.cells.push_back({std::string(names_.empty() ? 0 : 1, delimiter_), index});
      names_.push_back(field.name);
    }
  }

  void consume(const Batch& batch) {
    start();
    const present::Lines lines(layout_, batch, [this](std::string& out, const Value& value) {
      value.type() == Type::text ? append_text(out, value.text()) : append_value(out, value);
    });
    std::string& buffer = out_.buffer();
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      const std::size_t begin = buffer.size();
      lines.append(buffer, row);
      // A record of nothing but nulls must not pass for a blank row.
      if (buffer.size() - begin == names_.size()) buffer.insert(begin, "\"\"");
      out_.flush_if_full();
    }
    if (out_.path() == "-") out_.flush();  // for one who follows a log
  }

  void finish() { start(); }

 private:
  void start() {
    if (std::exchange(started_, true)) return;
    on_terminal_ = out_.terminal_width() > 0;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      out_ << layout_.cells[i].lead;
      append_text(out_.buffer(), names_[i]);
    }
    out_ << layout_.end;
  }

  void append_text(std::string& out, std::string_view text) const {
    csv::append_text(out, on_terminal_ ? printable(text) : text, delimiter_);
  }

  Output& out_;
  char delimiter_ = ',';
  present::LineLayout layout_{.end = "\n"};
  std::vector<std::string> names_;
  bool started_ = false;
  bool on_terminal_ = false;
};

}  // namespace
}  // namespace perfhost

PERFHOST_SINK(perfhost::CsvSink)
