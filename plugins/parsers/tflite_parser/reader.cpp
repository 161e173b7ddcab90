#include "reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <perfhost/error.hpp>
#include <perfhost/number.hpp>
#include <perfhost/text.hpp>
#include <utility>

#include "common/base/text.hpp"
#include "log_prefix.hpp"

namespace perfhost::tflite {
namespace {

constexpr std::string_view internal_label = "Delegate internal";

/// The finite number, not below 0, that follows the last `label`.
std::optional<double> number_after(std::string_view text, std::string_view label) {
  const std::size_t at = text.rfind(label);
  if (at == std::string_view::npos) return std::nullopt;
  std::string_view rest = trim(text.substr(at + label.size()));
  std::string_view digits =
      consume_while(rest, [](char c) { return is_digit(c) || contains(".,e+-", {&c, 1}); });
  consume_suffix(digits, ",");
  const auto value = cells::number(digits);
  return value && std::isfinite(*value) && *value >= 0 ? value : std::nullopt;
}

std::optional<double> ms_after(std::string_view text, std::string_view label) {
  const auto microseconds = number_after(text, label);
  return microseconds ? std::optional(*microseconds / 1000) : std::nullopt;
}

/// `count=0`, `count=N curr=V[(all same)]` or `count=N first=V curr=V min=V max=V avg=V std=V`.
Timings parse_timings(std::string_view text) {
  const auto runs = number_after(text, "count=");
  const bool varies = contains(text, "first=");
  const auto mean_ms = runs == 0 ? 0 : ms_after(text, varies ? "avg=" : "curr=");
  if (!runs || *runs > max_calls || !mean_ms) throw Malformed("unreadable Timings line");
  const auto count = static_cast<std::int64_t>(*runs);
  if (!varies) return {count, *mean_ms, mean_ms, mean_ms, 0};
  return {count, *mean_ms, ms_after(text, "min="), ms_after(text, "max="), ms_after(text, "std=")};
}

/// The value in `label: [value]`.
std::optional<std::string_view> parameter(std::string_view text, std::string_view label) {
  if (!consume(text, label)) return std::nullopt;
  consume(text, ".");
  if (!consume(text, ": [") || !text.ends_with(']')) return std::nullopt;
  return text.substr(0, text.size() - 1);
}

bool repeats_a_row(const Row& row, const Block& block) {
  return std::ranges::any_of(block.rows, [&](const Row& earlier) {
    return earlier.name == row.name && earlier.avg_ms == row.avg_ms;
  });
}

}  // namespace

Reader::Line Reader::read(std::string_view line, std::int64_t number) {
  const std::string spaced = cells::with_plain_spaces(line);
  const std::string_view text = without_log_prefix(spaced);
  if (heading_of(text) != Heading::none) return read_header(text, number);
  const std::string plain = cells::unpadded(text);
  // No line but a row has two percentages, so a name that looks like a title is not taken for one.
  const bool may_be_row = plain.find('%') != plain.rfind('%');
  if (!may_be_row && (read_title(plain) || read_totals(plain) || read_console(plain, number))) {
    return Line::header;
  }
  return read_row(text, number).value_or(Line::foreign);
}

Reader::Line Reader::read_header(std::string_view text, std::int64_t number) {
  const Heading heading = heading_of(text);
  const Table announced = std::exchange(announced_, Table::none);
  if (heading == Heading::altered) {
    end_block();
    throw Malformed("header with other columns",
                    fmt::format("{} should have node type, start (optional), first, avg_ms, %, "
                                "cdf%, mem KB, times called and name, in that order",
                                in_quotes(text)));
  }
  if (announced == Table::top || (heading == Heading::summary && lacks_run_order())) {
    layout_ = layout_of(text);
    if (block_ == nullptr) begin_block(number);
    block_->is_excerpt = true;
    table_ = heading == Heading::summary ? Table::summary : Table::run_order;
    return Line::header;
  }
  if (heading == Heading::summary || announced == Table::repeated) {
    table_ = Table::repeated;
    return Line::header;
  }
  layout_ = layout_of(text);
  if (announced == Table::none && table_ == Table::run_order) {
    table_ = Table::untitled;
  } else {
    begin_block(number);
  }
  return Line::header;
}

std::optional<Reader::Line> Reader::read_row(std::string_view text, std::int64_t number) {
  if (table_ == Table::none) {
    const std::size_t sign = text.find('%');
    if (sign == text.rfind('%')) return std::nullopt;
    const std::string_view name = text.substr(sign);
    if (!contains(name, "]:") && !contains(name, "Delegate/")) return std::nullopt;
    throw Malformed("row without a header above it");
  }
  if (table_ == Table::repeated) {
    return contains(text, "%") ? std::optional(Line::repeated) : std::nullopt;
  }
  if (table_ == Table::summary) {
    auto total = parse_summary_row(text, layout_);
    if (!total) return std::nullopt;
    total->line = number;
    const std::size_t rows = block_->rows.size();
    add_remainder(std::move(*total), *block_);
    return block_->rows.size() > rows ? Line::row : Line::repeated;
  }
  auto row = parse_row(text, layout_);
  if (!row) return std::nullopt;
  if (table_ == Table::untitled) {
    if (repeats_a_row(*row, *block_)) {
      table_ = Table::repeated;
      return Line::repeated;
    }
    begin_block(number);
  }
  if (layout_.has_scope && row->scope != block_->label) {
    label_ = row->scope;
    if (block_->rows.empty()) {
      block_->label = std::exchange(label_, {});
    } else {
      begin_block(number);
    }
  }
  row->line = number;
  block_->rows.push_back(std::move(*row));
  return Line::row;
}

bool Reader::read_title(std::string_view text) {
  if (text.ends_with("Profiling Info for Benchmark Initialization:")) {
    if (report().has_tables()) begin_report();
    in_initialisation_ = true;
  } else if (text.ends_with("Profiling Info for Regular Benchmark Runs:")) {
    if (report().has_runs()) begin_report();
    end_block();
    in_initialisation_ = false;
  } else if (text.starts_with(internal_label)) {
    end_block();
    label_ = internal_label;
  } else if (text.ends_with(" profile:") &&
             (text.starts_with("Primary graph") || text.starts_with("Subgraph ("))) {
    end_block();
    label_ = text.substr(0, text.rfind(' '));
  } else if (contains(text, "= Run Order =")) {
    announced_ = Table::run_order;
  } else if (contains(text, "= Top by Computation Time") && block_ == nullptr &&
             lacks_run_order()) {
    announced_ = Table::top;
  } else if (contains(text, "= Top by ") || contains(text, "= Summary by node type =") ||
             contains(text, "= Delegate Statistics =")) {
    announced_ = table_ = Table::repeated;
  } else {
    return false;
  }
  return true;
}

bool Reader::read_totals(std::string_view text) {
  if (contains(text, "Timings (microseconds):")) {
    Block* const block = block_;
    end_block();
    if (block == nullptr) return true;
    Timings timings = parse_timings(text);
    if (counts_all_runs(*block)) timings = {1, timings.mean_ms, {}, {}, {}};
    block->timings = timings;
    return true;
  }
  if (consume(text, "Number of nodes executed:")) {
    if (block_ != nullptr) block_->nodes_executed = to_int(trim(text));
    table_ = Table::repeated;
    return true;
  }
  return text.starts_with("Memory (bytes):") || text.ends_with(" nodes observed");
}

bool Reader::read_console(std::string_view text, std::int64_t number) {
  // A benchmark prints its parameters before its tables.
  const auto before_tables = [&]() -> Benchmark& {
    if (report().has_tables()) begin_report();
    return report();
  };
  if (text == "STARTING!") {
    begin_report();
  } else if (const auto model = parameter(text, "Graph")) {
    before_tables().model = *model;
  } else if (const auto shapes = parameter(text, "Input shapes")) {
    if (!shapes->empty()) before_tables().resizes_inputs = true;
  } else if (const auto threads = parameter(text, "Num threads")) {
    if (to_int(*threads) > 0) before_tables().threads = to_int(*threads);
  } else if (const auto file = parameter(text, "Op profiling output file")) {
    if (!file->empty()) before_tables().tables_file = *file;
  } else if (const auto csv = parameter(text, "CSV File to export profiling data to")) {
    if (!csv->empty()) before_tables().tables_file = *csv;
  } else if (contains(text, "nference timings in us:")) {
    const auto latency_ms =
        ms_after(text, text.starts_with("Average") ? " Inference:" : "Inference (avg):");
    if (report().latency_ms && report().latency_ms != latency_ms) before_tables();
    report().latency_ms = latency_ms;
  } else if (contains(text, "Inference (avg):") && contains(text, " ms")) {
    // LiteRT's benchmark prints it on a line of its own, and in milliseconds.
    report().latency_ms = number_after(text, "Inference (avg):");
  } else if (contains(text, "Dropping ProfileBuffer event")) {
    report().dropped_events_line = number;
  } else {
    return false;
  }
  return true;
}

bool Reader::lacks_run_order() const {
  if (block_ != nullptr) return block_->is_excerpt && table_ != Table::summary;
  const Benchmark& last = reports_.back();
  const std::vector<Block>& blocks = in_initialisation_ ? last.initialisation : last.runs;
  return blocks.empty() || blocks.back().is_excerpt;
}

void Reader::begin_block(std::int64_t number) {
  std::string label = std::exchange(label_, {});
  const bool is_internal = label == internal_label;
  // The primary graph comes first, so a second one belongs to another report.
  const bool is_primary = label.empty() || label.starts_with("Primary graph");
  if (is_primary && (in_initialisation_ ? report().has_tables() : report().has_runs())) {
    begin_report();
  }
  std::vector<Block>& blocks = in_initialisation_ ? report().initialisation
                               : is_internal      ? report().delegate_internal
                                                  : report().runs;
  block_ = &blocks.emplace_back();
  block_->line = number;
  block_->label = std::move(label);
  block_->layout = layout_;
  table_ = Table::run_order;
}

void Reader::end_block() {
  block_ = nullptr;
  table_ = announced_ = Table::none;
}

void Reader::begin_report() {
  end_block();
  in_initialisation_ = false;
  label_.clear();
  reports_.emplace_back();
}

}  // namespace perfhost::tflite
