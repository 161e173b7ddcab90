#include <fmt/core.h>

#include <perfhost/model/data_types.hpp>
#include <perfhost/parser.hpp>

#include "emit.hpp"

namespace perfhost::key_averages {

class KeyAveragesParser {
 public:
  static constexpr About about{
      "key_averages_parser", "Reads the text of PyTorch's key_averages().table(), also as Markdown",
      R"(
A record is one row, with its self time. With a device's columns there are the scopes `host` and `device`; the
rows of kernels repeat the time of their operators, so only one of the two kinds counts. Matrix products get their
work from `with_flops` or `group_by_input_shape`. Several tables are scopes.)"};

  using Kernel = Operator;

  struct Options {
    std::optional<std::string> dtype;

    void declare(auto& option) {
      option("dtype", dtype, "type of the matrix products, which the table does not name");
    }
  };

  struct Setup {
    explicit Setup(const Options& options) : dtype(options.dtype.value_or("")) {
      if (options.dtype && model::dtype_class(dtype).empty())
        throw OptionError("dtype", in_quotes(dtype) +
                                       " is not a type; use f64, f32, tf32, f16, bf16, f8 or int8");
    }

    std::string dtype;
  };

  explicit KeyAveragesParser(const Setup& setup) : setup_(setup) {}

  static int score(std::string_view head) {
    const auto is_header = [](std::string_view line) { return Header::of(line).has_value(); };
    return contains(head, "Calls") && any_line(head, is_header) ? 77 : 0;
  }

  void line(std::string_view text, Records<Operator>& records) {
    if (auto header = Header::of(text)) {
      tables_.push_back({std::move(*header)});
      return records.skip("header");
    }
    const bool is_rule =
        contains(text, "---") && text.find_first_not_of("-|: \t") == std::string_view::npos;
    if (is_rule || (!tables_.empty() && tables_.back().read_total(text)))
      return records.skip("header");
    const bool is_open = !tables_.empty() && !tables_.back().host_total_ms;
    auto row = is_open ? tables_.back().header.read(text) : std::nullopt;
    if (!row) return records.foreign(text);
    row->line = records.line();
    tables_.back().rows.push_back(std::move(*row));
  }

  void finish(Records<Operator>& records) const {
    for (int number = 0; const Table& table : tables_)
      emit(table, tables_.size() > 1 ? fmt::format("table {}", ++number) : "", setup_.dtype,
           records);
  }

 private:
  const Setup& setup_;
  std::vector<Table> tables_;
};

}  // namespace perfhost::key_averages

PERFHOST_PARSER(perfhost::key_averages::KeyAveragesParser)
