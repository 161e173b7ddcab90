#include <perfhost/parser.hpp>

#include "common/base/mapped_file.hpp"
#include "common/base/text.hpp"
#include "emit.hpp"
#include "log_prefix.hpp"
#include "reader.hpp"
#include "table_columns.hpp"

namespace perfhost::tflite {

class TfliteParser {
 public:
  using Kernel = Node;

  static constexpr About about{
      "tflite_parser", "Reads the operator profile of TFLite's and LiteRT's benchmark_model",
      R"(Reads what `benchmark_model --enable_op_profiling=true` prints, aligned or as CSV, also from logcat.

Each row of a Run Order table is one record. `time_ms` is the table's `avg_ms`, the mean of one call; `calls` is `times called` times the runs, which are in `iterations`. Subgraphs and appended reports are scopes. Every table is checked against its own Timings line and node count, with a warning if they disagree or are missing.

A delegate that hides its operators is one record with `op = "delegate"`. The rows of its own kernels are never added to it: they give its `explained_ms`, or replace it at `level = "kernel"`.

Without a Run Order, a Top or a Summary table is read. The tables hold no shapes, so work comes only from the `companion`. The protobuf output is not read.)"};

  struct Options {
    std::vector<std::string> events{"exec"};
    std::string level = "node";
    bool table_columns = false;
    std::optional<Path> companion;

    void declare(auto& option) {
      option("events", events,
             "exec for the regular runs, create for initialisation; there are no notes")
          .choices({"exec", "create", "note"});
      option(
          "level", level,
          "kernel lists a delegate's own kernels, and leaves only the unexplained time in its row")
          .choices({"node", "kernel"});
      option("table_columns", table_columns,
             "also add the table's columns under its own names (`node type`, `avg_ms`...), and "
             "`block` if an input has several tables");
      option("companion", companion,
             "the .tflite file that the benchmark ran, for shapes and flops");
    }
  };

  struct Setup {
    Setup(const Options& options, Binder& binder) {
      const auto wants = [&](std::string_view event) { return is_among(event, options.events); };
      selection = {wants("exec"), wants("create"), options.level == "kernel"};
      if (options.table_columns) table_columns.emplace(binder);
      if (!options.companion) return;
      const MappedFile mapped(binder.file_named_by("companion"));
      try {
        file = {options.companion->value, read_subgraphs(mapped.bytes())};
      } catch (const Error& fault) {
        throw OptionError("companion", in_quotes(options.companion->value) + ' ' + fault.what());
      }
    }

    Selection selection;
    std::optional<ModelFile> file;
    std::optional<TableColumns> table_columns;
  };

  explicit TfliteParser(const Setup& setup) : setup_(setup) {}

  static int score(std::string_view head) {
    const auto is_header = [](std::string_view line) {
      return heading_of(without_log_prefix(line)) == Heading::operators;
    };
    const auto is_summary = [](std::string_view line) {
      return heading_of(without_log_prefix(line)) == Heading::summary;
    };
    const bool names_columns =
        contains(head, "cdf%") || contains(head, "CDF%") || contains(head, "Cdf%");
    if (names_columns && any_line(head, is_header)) return 90;
    if (contains(head, "times called") && any_line(head, is_summary)) return 90;
    // Enough to say why there are no records.
    const bool is_benchmark = contains(head, "nference timings in us:") ||
                              contains(head, "Enable op profiling: [") ||
                              (names_columns && contains(head, "times called"));
    return is_benchmark ? 55 : 0;
  }

  void line(std::string_view text, Records<Node>& records) {
    switch (reader_.read(text, records.line())) {
      case Reader::Line::row: break;  // held until the figures that follow it are known
      case Reader::Line::header: records.skip("header"); break;
      case Reader::Line::repeated: records.skip("top or summary row"); break;
      case Reader::Line::foreign: records.foreign(text); break;
    }
  }

  void finish(Records<Node>& records) {
    const auto set_table_columns = [&](const Row& row, const Node& node) {
      if (setup_.table_columns) setup_.table_columns->set(row, node, records);
    };
    Selection selection = setup_.selection;
    if (setup_.file) selection.file = &*setup_.file;
    emit(reader_.reports(), selection, set_table_columns, records);
  }

 private:
  const Setup& setup_;
  Reader reader_;
};

}  // namespace perfhost::tflite

PERFHOST_PARSER(perfhost::tflite::TfliteParser)
