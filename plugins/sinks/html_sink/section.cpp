#include "section.hpp"

#include <algorithm>
#include <cmath>

#include "common/present/json.hpp"

namespace perfhost::html {
namespace {

using present::append_json_key;

constexpr std::size_t dense_factor = 6;

void append_member(std::string& out, std::string_view name, const Value& value) {
  append_json_key(out, name);
  present::append_json(out, value);
}

void append_member(std::string& out, std::string_view name, std::string_view text) {
  append_member(out, name, Value(text));
}

void begin_element(std::string& out, std::string_view opening) {
  if (!out.ends_with('[')) out += ',';
  out += opening;
}

std::string_view text_at(const Batch& batch, std::size_t column, std::size_t row) {
  return batch[column].value(row).text();
}

}  // namespace

Section::Section(Plan plan, std::size_t limit)
    : plan_(std::move(plan)),
      is_dense_(plan_.kind == "steps" || plan_.kind == "spans"),
      limit_(is_dense_ ? dense_factor * limit : limit),
      max_bytes_(std::max<std::size_t>(limit, 2000) * (plan_.is_table() || is_dense_ ? 500 : 250)),
      is_timeline_(plan_.kind == "timeline"),
      scope_(column("scope")),
      op_(column("op")),
      source_(column("source")),
      iteration_(column("iteration")) {
  const auto weighs = [&](const present::Chosen& chosen) {
    const std::string& name = chosen.field.name;
    return is_number(chosen.field.type) &&
           (plan_.kind == "bars" || name == "total_ms" || name == "delta_ms");
  };
  const auto found = std::ranges::find_if(plan_.columns, weighs);
  if (found != plan_.columns.end() && !is_timeline_) weight_ = *found;
}

void Section::consume(const Batch& batch) {
  if (is_timeline_ && !has_news(batch)) return;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    if (!belongs(batch, row)) continue;
    Scope& scope = scope_of(batch, row);
    if (is_timeline_ && !is_in_first_iteration(batch, row, scope)) continue;
    const double size = std::fabs(batch[weight_.index].value(row).real());
    const double weight = std::isfinite(size) ? size : 0;
    ++scope.records;
    scope.weight += weight;
    // Of a long job, each rank keeps its first steps.
    const bool is_step = plan_.kind == "steps";
    offer(batch, row,
          is_step ? -static_cast<double>(steps_seen_[std::string(text_at(batch, source_, row))]++)
                  : weight);
  }
}

void Section::append_json(std::string& out) {
  std::ranges::sort(rows_, outranks);
  std::size_t bytes = 0;
  const auto overflows = [&](const Row& row) { return (bytes += row.json.size()) > max_bytes_; };
  rows_.erase(std::ranges::find_if(rows_, overflows), rows_.end());
  std::ranges::sort(rows_, {}, &Row::order);

  begin_element(out, "{");
  append_member(out, "heading", plan_.heading);
  append_member(out, "kind", plan_.kind);
  append_member(out, "weight", weight_.field.name);
  append_member(out, "isOptional", Value(plan_.is_optional));
  if (is_dense_) {
    out += ",\"texts\":[";
    for (Id text = 0; text < texts_.size(); ++text) {
      begin_element(out, "");
      present::append_json_text(out, texts_.key_of(text));
    }
    out += ']';
  }
  append_columns(out);
  out += ",\"scopes\":[";
  for (const auto& [name, scope] : scopes_) {
    begin_element(out, "{");
    append_member(out, "name", name);
    append_member(out, "records", Value(scope.records));
    append_member(out, "weight", Value(scope.weight));
    out += '}';
  }
  out += "],\"cells\":[";
  for (const Row& row : rows_) begin_element(out, row.json);
  out += "]}";
}

bool Section::outranks(const Row& a, const Row& b) {
  return a.weight != b.weight ? a.weight > b.weight : a.order < b.order;
}

std::size_t Section::column(std::string_view name) const {
  for (const auto& [field, index] : plan_.columns) {
    if (field.name == name) return index;
  }
  return no_column;
}

Section::Scope& Section::scope_of(const Batch& batch, std::size_t row) {
  const std::string_view name = text_at(batch, scope_, row);
  const auto found = scopes_.find(name);
  return found != scopes_.end() ? found->second : scopes_[std::string(name)];
}

/// Lets a timeline pass over most of a long log by looking at kernels alone.
bool Section::has_news(const Batch& batch) const {
  if (batch.table(scope_) != Table::kernels) return true;
  for (std::size_t kernel = 0; kernel < batch.kernels(); ++kernel) {
    const auto scope = scopes_.find(batch.column(scope_).value(kernel).text());
    if (scope == scopes_.end() || !scope->second.is_complete) return true;
  }
  return false;
}

bool Section::is_in_first_iteration(const Batch& batch, std::size_t row, Scope& scope) const {
  const std::string_view source = text_at(batch, source_, row);
  const std::int64_t iteration = batch[iteration_].value(row).integer();
  if (scope.records == 0) {
    scope.first_source = source;
    scope.first_iteration = iteration;
  }
  // On a device, a step's last kernels may run beside the first of the next.
  if (source != scope.first_source || iteration - 1 > scope.first_iteration)
    scope.is_complete = true;
  return !scope.is_complete && iteration == scope.first_iteration;
}

bool Section::belongs(const Batch& batch, std::size_t row) const {
  const bool is_total = text_at(batch, op_, row) == "total";
  return is_total ? !plan_.without_totals : plan_.kind != "verdict";
}

Value Section::condensed(const Value& value) {
  constexpr std::size_t max_text_bytes = 1000;
  if (value.is_null()) return value;
  if (value.type() == Type::text)
    return Value(std::int64_t{texts_.intern(to_utf8(value.text().substr(0, max_text_bytes)))});
  return value.type() == Type::real ? Value(std::round(value.real() * 1e4) / 1e4) : value;
}

void Section::offer(const Batch& batch, std::size_t row, double weight) {
  Row offered{weight, offered_++};
  if (rows_.size() == limit_) {
    if (!outranks(offered, rows_.front())) return;
    std::ranges::pop_heap(rows_, outranks);
    rows_.pop_back();
  }
  offered.json = "[";
  for (const auto& chosen : plan_.columns) {
    begin_element(offered.json, "");
    const Value value = batch[chosen.index].value(row);
    present::append_json(offered.json, is_dense_ ? condensed(value) : value);
  }
  offered.json += ']';
  rows_.push_back(std::move(offered));
  std::ranges::push_heap(rows_, outranks);
}

void Section::append_columns(std::string& out) const {
  out += ",\"columns\":[";
  for (std::size_t i = 0; i < plan_.columns.size(); ++i) {
    const Field& field = plan_.columns[i].field;
    begin_element(out, "{");
    append_member(out, "name", field.name);
    append_member(out, "help", field.help);
    append_member(out, "isNumber", Value(is_number(field.type)));
    append_member(out, "isNamed", Value(i < plan_.named));
    out += '}';
  }
  out += ']';
}

}  // namespace perfhost::html
