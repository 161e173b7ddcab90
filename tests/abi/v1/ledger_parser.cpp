// A serial parser of lines, whose columns the input settles. Reads tables such as
//   ledger watts
//   stem 1.5 40
//   runs 50
#include <perfhost/parser.hpp>

class LedgerParser {
 public:
  static constexpr perfhost::About about{"ledger_parser", "Reads a table of layer times"};

  struct Setup {
    explicit Setup(perfhost::Binder& binder) {
      perfhost::any_line(binder.peek(0, 4096), [&](std::string_view line) {
        if (!perfhost::consume(line, "ledger ")) return false;
        extra = binder.add({std::string(line), perfhost::Type::integer, perfhost::Fold::max, ""});
        return true;
      });
    }
    std::size_t extra = perfhost::no_column;
  };

  LedgerParser(const Setup& setup, const perfhost::Input& input)
      : extra_(setup.extra), name_(input.index == 0 ? input.name : "later") {}

  static int score(std::string_view head) { return perfhost::contains(head, "ledger ") ? 80 : 0; }

  void line(std::string_view text, perfhost::Records<>& records) {
    const std::vector<std::string_view> cells = perfhost::words(text);
    if (cells.size() == 2) {
      if (cells[0] == "runs") runs_ = perfhost::to_int(cells[1]);
      records.skip("heading");
    } else if (cells.size() != 3) {
      records.foreign(text);
    } else if (const auto time_ms = perfhost::to_double(cells[1])) {
      rows_.push_back(
          {std::string(cells[0]), {time_ms, {}, records.line()}, perfhost::to_int(cells[2])});
    } else {
      records.malformed("bad number", perfhost::in_quotes(cells[1]), records.line());
    }
  }

  void finish(perfhost::Records<>& records) {
    if (!runs_) records.warn_at(0, "the table has no footer", "footer");
    for (const Row& row : rows_) {
      perfhost::Kernel kernel;
      kernel.name = row.name;
      kernel.calls = kernel.iterations = runs_;
      if (records.is_wanted("impl")) kernel.impl = name_;
      perfhost::KernelSlot slot;
      if (extra_ != perfhost::no_column) records.set(extra_, perfhost::Value(row.extra));
      records.add(kernel, slot, row.call);
    }
  }

 private:
  struct Row {
    std::string name;
    perfhost::Call call;
    std::optional<std::int64_t> extra;
  };

  std::size_t extra_;
  std::string_view name_;
  std::optional<std::int64_t> runs_;
  std::vector<Row> rows_;
};

PERFHOST_PARSER(LedgerParser)
