#include "table_columns.hpp"

#include <perfhost/lines.hpp>

namespace perfhost::tflite {
namespace {

struct ColumnNeeds {
  bool has_start = false;
  bool has_several_blocks = false;
};

void survey_input(const Binder& binder, std::size_t input, ColumnNeeds& survey) {
  constexpr std::size_t max_bytes = std::size_t{32} << 20U;
  const std::string_view text = binder.peek(input, max_bytes);
  if (text.size() >= max_bytes) {
    survey = {true, true};
    return;
  }
  Reader reader;
  any_line(text, [&](std::string_view line) {
    try {
      reader.read(line, 0);
    } catch (const Malformed&) {  // NOLINT(bugprone-empty-catch): reported when the input is read
    }
    return false;
  });
  int blocks = 0;
  for (const Benchmark& report : reader.reports()) {
    for (const Block& block : report.runs) {
      survey.has_start |= block.layout.has_start;
      blocks += block.rows.empty() ? 0 : 1;
    }
  }
  survey.has_several_blocks |= blocks > 1;
}

}  // namespace

TableColumns::TableColumns(Binder& binder) {
  ColumnNeeds survey;
  for (std::size_t input = 0; input < binder.input_count(); ++input) {
    survey_input(binder, input, survey);
  }
  const auto add = [&](const char* name, Type type) {
    return binder.add({name, type, Fold::same, "as in the Run Order table"});
  };
  type_ = add("node type", Type::text);
  if (survey.has_start) start_ = add("start", Type::real);
  first_ = add("first", Type::real);
  add("avg_ms", Type::real);
  add("%", Type::text);
  add("cdf%", Type::text);
  add("mem KB", Type::real);
  add("times called", Type::integer);
  if (survey.has_several_blocks) {
    block_ = binder.add({"block", Type::text, Fold::same, "which of the input's Run Order tables"});
  }
}

void TableColumns::set(const Row& row, const Node& node, Records<Node>& records) const {
  const std::string share = to_string(Value(row.share_pct)) + '%';
  const std::string cdf = to_string(Value(row.cdf_pct)) + '%';
  records.set(type_, Value(std::string_view(row.type)));
  if (start_ != no_column) records.set(start_, Value(row.start_ms));
  std::size_t column = first_;
  for (const Value& value :
       {Value(row.first_ms), Value(row.avg_ms), Value(std::string_view(share)),
        Value(std::string_view(cdf)), Value(row.memory_kb), Value(row.times_called)}) {
    records.set(column++, value);
  }
  if (block_ != no_column) records.set(block_, Value(std::string_view(node.scope)));
}

}  // namespace perfhost::tflite
