#include "engine/intake.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <perfhost/model/classify.hpp>
#include <perfhost/vocabulary.hpp>
#include <tuple>

#include "engine/columns.hpp"

namespace perfhost::host {
namespace {

/// A parser stage's schema starts with the record's columns.
consteval std::size_t record_column(std::string_view name) {
  std::size_t index = 0;
  while (record_terms[index].name != name) ++index;
  return index;
}

constexpr std::size_t line_column = record_column("line");
constexpr std::size_t time_column = record_column("time_ms");

constexpr std::size_t calls_column = record_column("calls");

// Far above any real value, and low enough that totals do not overflow.
constexpr double max_time_ms = 1e12;
constexpr std::int64_t max_calls = 1'000'000'000'000'000;

std::int64_t line_at(const Batch& batch, std::size_t row) {
  return batch[line_column].is_null(row) ? 0 : batch[line_column].integer(row);
}

/// Without the records whose value in a column is not from 0 to `most`.
template <class T>
Batch without_impossible(const Batch& batch, std::size_t column, T most, const char* reason,
                         Parsed& parsed) {
  const Column& stored = batch.column(column);
  if (stored.is_absent()) return batch;
  const auto is_possible = [most](T value) { return value >= 0 && value <= most; };
  if (std::all_of(stored.values<T>(), stored.values<T>() + stored.size(), is_possible))
    return batch;
  const bool per_kernel = batch.table(column) == Table::kernels;
  return batch.filter([&](std::size_t row) {
    const std::size_t at = per_kernel ? batch.key(row) : row;
    if (stored.is_null(at) || is_possible(stored.values<T>()[at])) return true;
    const std::string detail =
        fmt::format("{} is {}", record_terms[column].name, to_string(stored.value(at)));
    parsed.add({Severity::malformed, detail, reason, {}, line_at(batch, row)});
    return false;
  });
}

Column shifted(const Column& lines, std::int64_t base) {
  if (lines.is_absent()) return lines;
  struct ShiftedValues {
    std::vector<std::int64_t> values;
    std::shared_ptr<const void> validity_owner;
  };
  const auto* values = lines.values<std::int64_t>();
  auto owner = std::make_shared<ShiftedValues>(
      ShiftedValues{{values, values + lines.size()}, lines.has_nulls() ? lines.owner() : nullptr});
  for (std::int64_t& line : owner->values) line += base;
  return {Type::integer, lines.size(), {lines.buffers().validity, owner->values.data()}, owner};
}

/// Gives each record without a category the one that its `op` or its kernel's name tells.
void classify(Batch& records, std::size_t category) {
  static constexpr std::array read{record_column("op"), record_column("impl"),
                                   record_column("name")};
  if (!records.column(category).has_nulls()) return;
  const Table table = records.all_per_kernel(read) ? Table::kernels : Table::calls;
  const Batch described =
      table == Table::kernels ? records.select(read).kernel_table() : records.select(read);
  // Searching a name takes microseconds, and in a flat batch the same ones come again and again.
  using Description = std::array<std::string_view, read.size()>;
  std::map<Description, model::Category> known;
  ColumnBuilder categories(Type::text);
  categories.reserve(described.rows());
  for (std::size_t row = 0; row < described.rows(); ++row) {
    const auto text = [&](std::size_t column) { return described[column].value(row).text(); };
    const auto [entry, is_new] = known.try_emplace({text(0), text(1), text(2)});
    if (is_new) entry->second = std::apply(model::category_of, entry->first);
    categories.append_text(name_of(entry->second));
  }
  fill_nulls(records, category, categories.finish(), table, Type::text);
}

}  // namespace

Batch take_in(const Batch& batch, const Node& node, const Reading& reading,
              const IntakeRules& rules, Parsed& parsed) {
  const std::vector<std::size_t>& places = node.column_maps[reading.parser];
  Batch records = rearrange(batch, places, node.schema);
  records = without_impossible(records, time_column, max_time_ms, "impossible time", parsed);
  records = without_impossible(records, calls_column, max_calls, "impossible count", parsed);
  if (rules.dropped_lines > 0) {
    const Batch all = records;
    records = all.filter(
        [&](std::size_t row) { return line_at(all, row) + rules.line_base > rules.dropped_lines; });
    parsed.notes.skipped.add("before start_after",
                             static_cast<std::int64_t>(all.rows() - records.rows()));
  }
  if (records.rows() == 0) return records;
  if (rules.line_base != 0) {
    records.set(line_column, shifted(records.column(line_column), rules.line_base),
                records.table(line_column));
  }

  const auto give_default = [&](std::size_t column, const Value& value, bool also_if_declared) {
    const bool is_declared = std::find(places.begin(), places.end(), column) != places.end();
    if (node.wanted[column] && (also_if_declared || !is_declared))
      fill_nulls(records, column, value);
  };
  give_default(record_column("source"), Value(std::string_view(reading.source->name())), true);
  give_default(record_column("event"), Value(std::string_view("exec")), false);
  give_default(record_column("calls"), Value(std::int64_t{1}), false);
  const std::size_t category = *find_column(node.schema, "category");
  if (node.wanted[category] && node.schema[category].type == Type::text)
    classify(records, category);
  return records;
}

}  // namespace perfhost::host
