#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <perfhost/sink.hpp>

#include "common/present/table/builder.hpp"
#include "layout.hpp"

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
named. Texts that are cut keep the part in which they differ. Colour and line drawing appear only on a terminal, and colour not under `NO_COLOR`. Control
characters in the data are spelled out.

With `total`, each scope and event is a block with a total of its own, in which each column folds
as it does in `aggregate`. Rows beyond `limit` become one row, and count in the total.)"};

  struct Options : SheetOptions {
    std::optional<std::int64_t> width;
    bool follows = false;
    void declare(auto& option) {
      SheetOptions::declare(option);
      option("width", width, "widest line; by default the terminal's width, or 80 without one");
      option("follows", follows, "start with an empty line, as after another table");
    }
  };

  TableSink(const Options& options, Binder& binder)
      : width_(options.width),
        follows_(options.follows),
        out_(binder.stage().output(options.path)),
        builder_(options, binder) {
    if (width_ && (*width_ < narrowest || *width_ > widest))
      throw OptionError("width", fmt::format("width must be from {} to {}", narrowest, widest));
  }

  void consume(const Batch& batch) { builder_.consume(batch); }

  void finish() {
    const std::size_t terminal = out_.terminal_width();
    const std::int64_t width = width_.value_or(terminal > 0 ? terminal : 80);
    const Style style{static_cast<std::size_t>(std::clamp(width, narrowest, widest)), terminal > 0,
                      terminal > 0 && colour_is_welcome()};
    Sheet sheet = builder_.finish();
    fit(sheet, style.width);
    cut_cells(sheet, style.unicode ? "…" : "..");
    if (follows_) out_ << '\n';
    print(sheet, style, out_);
  }

 private:
  static constexpr std::int64_t narrowest = 20;
  static constexpr std::int64_t widest = 10000;

  std::optional<std::int64_t> width_;
  bool follows_;
  Output& out_;
  SheetBuilder builder_;
};

}  // namespace
}  // namespace perfhost::table

PERFHOST_SINK(perfhost::table::TableSink)
