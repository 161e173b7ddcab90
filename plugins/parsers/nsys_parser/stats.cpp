#include "stats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/base/text.hpp"
#include "export.hpp"

namespace perfhost::nsys {
namespace {

bool is_cut(const ReportRow& row) { return row.name.ends_with("\u2026"); }

/// Without the box around it, if it has one.
std::string_view unboxed(std::string_view line) {
  std::string_view inner = trim(line);
  if (!consume(inner, "|")) return line;
  consume_suffix(inner, "|");
  return inner;
}

void add_summary(const std::vector<ReportRow>& rows, const std::string& prefix,
                 gpu::GpuRecords& records) {
  std::map<std::string_view, int> cut_names;
  for (const ReportRow& row : rows) {
    gpu::GpuKernel kernel = gpu::work_named(library, row.name);
    // Kernels whose names were cut alike are still different ones.
    if (const int nth = is_cut(row) ? ++cut_names[row.name] : 0; nth > 1)
      kernel.impl = kernel.name += fmt::format(" #{}", nth);
    kernel.scope = join_nonempty({prefix, kernel.scope}, "/");
    kernel.grid = row.grid;
    kernel.calls = row.calls;
    const auto to_ms = [](std::optional<double> ns) {
      return ns ? std::optional(*ns / 1e6) : std::nullopt;
    };
    records.add(kernel,
                {{.time_ms = row.total_ns / 1e6 / static_cast<double>(row.calls), .line = row.line},
                 to_ms(row.min_ns),
                 to_ms(row.max_ns)});
  }
}

void add_launches(const std::vector<ReportRow>& rows, gpu::Capture& capture) {
  const auto whole = [](std::optional<double> value) {
    return value ? std::optional<std::int64_t>(std::llround(*value)) : std::nullopt;
  };
  for (const ReportRow& row : rows) {
    capture.describe(row.device, {row.device_name});
    capture.add({.start_ns = whole(row.start_ns),
                 .duration_ns = whole(row.total_ns),
                 .name = capture.text(row.name),
                 .grid = capture.text(row.grid),
                 .device = row.device,
                 .stream = row.stream,
                 .bytes = whole(row.bytes),
                 .line = row.line});
  }
  capture.finish();
}

}  // namespace

bool is_telling_member(std::string_view line) {
  return trim(line).starts_with("\"Total Time (") ? contains(line, ")\": ")
                                                  : trim(line).starts_with("\"CorrId\": ");
}

/// A table is a list of flat objects, with a line for each member.
bool Stats::read_json(std::string_view text, gpu::GpuRecords& records) {
  text = trim(text);
  consume_suffix(text, ",");
  if (text == "[" || text == "]") {
    layout_.reset();
  } else if (text == "{") {
    members_.emplace();
  } else if (members_ && text.starts_with('"')) {
    members_->emplace_back(text);
  } else if (members_ && text == "}") {
    const std::vector<std::string> members = *std::exchange(members_, std::nullopt);
    std::vector<std::string_view> keys, values;
    for (const std::string_view member : members) {
      keys.push_back(cut(member, ':').before);
      values.push_back(trim(cut(member, ':').after));
    }
    if (!layout_) open_table(keys);
    add_row(values, records);
    return true;
  } else {
    return false;
  }
  records.skip("member");
  return true;
}

void Stats::line(std::string_view text, gpu::GpuRecords& records) {
  if (read_json(text, records)) return;
  const std::string headings = std::exchange(headings_, {});
  if (const auto ruler = headings.empty() ? std::nullopt : cells::Ruler::of(text)) {
    ruler_ = ruler;
    open_table(ruler->slice(headings));
    return records.skip("header");
  }
  if (looks_like_headings(text)) {
    layout_.reset();
    ruler_.reset();
    separator_ = {cells::separator_of(unboxed(text), ",;\t|").mark};
    if (separator_.mark == ' ') {
      headings_ = text;
    } else {
      open_table(cells::split(unboxed(text), separator_));
    }
    return records.skip("header");
  }
  if (layout_ && text.starts_with("+-")) return records.skip("header");
  if (layout_ && !ruler_ && cells::unpadded(text).empty()) return records.skip("blank");
  if (layout_ && read_row(text, records)) return;
  layout_.reset();
  records.foreign(text);
}

void Stats::open_table(std::span<const std::string_view> headings) {
  const Report report = layout_.emplace(cells::Headings(headings)).report();
  has_tables_ = true;
  if (report == Report::other) return;
  if (runs_.empty() || runs_.back().contains(report)) runs_.emplace_back();
  runs_.back()[report].has_clock = layout_->has_clock();
}

bool Stats::read_row(std::string_view text, gpu::GpuRecords& records) {
  const std::vector<std::string_view> cells =
      ruler_ ? ruler_->slice(text) : cells::split(unboxed(text), separator_);
  if (!layout_->is_row(cells)) return false;
  if (layout_->report() != Report::other && ruler_ && !ruler_->fits(text))
    throw Malformed("shifted row",
                    "its cells are not under their headings; print it again with `-f csv`");
  add_row(cells, records);
  return true;
}

void Stats::add_row(std::span<const std::string_view> cells, gpu::GpuRecords& records) {
  std::optional<ReportRow> row =
      layout_->report() != Report::other ? layout_->read(cells) : std::nullopt;
  if (!row) return records.skip("no work of a device");
  if (is_cut(*row))
    records.warn_at(records.line(),
                    "names are cut at 100 characters, so kernels look alike; `nsys stats -f csv` "
                    "prints them whole",
                    "cut names");
  row->line = records.line();
  runs_.back()[layout_->report()].rows.push_back(std::move(*row));
}

void Stats::add_run(const Run& run, const std::string& prefix, const gpu::TraceOptions& options,
                    gpu::GpuRecords& records) {
  const auto has = [&](Report report) { return run.contains(report); };
  const bool sums_kernels = has(Report::kernels) || has(Report::kernels_by_grid);
  std::set<Report> used{has(Report::kernels) ? Report::kernels : Report::kernels_by_grid,
                        Report::copies};
  if (has(Report::trace) &&
      (run.at(Report::trace).has_clock || !(sums_kernels || has(Report::mixed)))) {
    used = {Report::trace};
  } else if (has(Report::mixed) && !(sums_kernels && has(Report::copies))) {
    used = {Report::mixed};
  }
  for (const auto& [report, listing] : run) {
    if (!used.contains(report)) {
      if (!listing.rows.empty()) records.skip("listed twice", std::ssize(listing.rows));
    } else if (report == Report::trace) {
      gpu::Capture capture(library, options, records, prefix);
      add_launches(listing.rows, capture);
    } else {
      add_summary(listing.rows, prefix, records);
    }
  }
}

void Stats::finish(const gpu::TraceOptions& options, gpu::GpuRecords& records) {
  if (runs_.empty() && has_tables_)
    records.pass_over(
        "has no table of kernels or of their times; print one with `nsys stats -r "
        "cuda_gpu_kern_sum -f csv`");
  for (std::size_t run = 0; run < runs_.size(); ++run)
    add_run(runs_[run], runs_.size() > 1 ? fmt::format("run {}", run + 1) : "", options, records);
}

}  // namespace perfhost::nsys
