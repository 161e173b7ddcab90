// Reads a table whose footer says how often its layers ran:
//   acme layer mean_ms
//   stem 0.5
//   runs: 10
#include <perfhost/parser.hpp>

class TableParser {
 public:
  static constexpr perfhost::About about{"acme_parser", "Reads ACME's table of layer times"};

  static int score(std::string_view head) { return perfhost::contains(head, heading) ? 80 : 0; }

  // Gets each line in order, and must account for it.
  void line(std::string_view text, perfhost::Records<>& records) {
    if (text == heading) {
      is_in_table_ = true;
      records.skip("header");
    } else if (!is_in_table_) {
      records.foreign(text);
    } else if (perfhost::consume(text, "runs: ")) {
      const auto runs = perfhost::to_int(text);
      if (!runs) throw perfhost::Malformed("bad number");
      end_table(runs, records);
      records.skip("footer");
    } else {
      const auto [name, time] = perfhost::cut(text, ' ');
      const auto time_ms = perfhost::to_double(time);
      if (!time_ms) throw perfhost::Malformed("bad number");
      rows_.push_back({std::string(name), {.time_ms = time_ms, .line = records.line()}});
    }
  }

  void finish(perfhost::Records<>& records) {
    if (!is_in_table_) return;
    records.warn("the table has no footer, so its number of runs is unknown");
    end_table(std::nullopt, records);
  }

 private:
  static constexpr std::string_view heading = "acme layer mean_ms";

  void end_table(std::optional<std::int64_t> runs, perfhost::Records<>& records) {
    perfhost::Kernel kernel;
    kernel.library = "acme";
    kernel.calls = kernel.iterations = runs;
    for (const auto& [name, call] : std::exchange(rows_, {})) {
      kernel.name = name;
      records.add(kernel, call);
    }
    is_in_table_ = false;
  }

  bool is_in_table_ = false;
  std::vector<std::pair<std::string, perfhost::Call>> rows_;
};

PERFHOST_PARSER(TableParser)
