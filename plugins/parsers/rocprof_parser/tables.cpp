#include "tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/model/classify.hpp>

#include "common/base/files.hpp"
#include "common/base/numbers.hpp"

namespace perfhost::rocprof {
namespace {

using cells::cell_at;

std::optional<TableKind> table_of(const cells::Headings& headings) {
  const auto has = [&](std::string_view key) { return headings.has({key}); };
  if (has("name") && has("calls") && has("totaldurationns")) return TableKind::statistics;
  if (has("logicalnodeid") && has("agenttype")) return TableKind::agents;
  if (has("kernelname") && headings.has({"gpuid", "agentid"}) &&
      headings.has({"dispatchid", "index", "correlationid"}))
    return TableKind::dispatches;
  if (!has("correlationid") || !has("starttimestamp")) return std::nullopt;
  return has("direction") && has("sourceagentid") ? TableKind::copies : TableKind::host_calls;
}

/// Such as hipMalloc, hsa_init, or a domain like KERNEL_DISPATCH.
bool names_host_call(std::string_view name) {
  if (name.starts_with("__hip") || name.starts_with("hsa_") || name.starts_with("roctx"))
    return !contains(name, "(");
  if (consume(name, "hip"))
    return !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && !contains(name, "(");
  return name.ends_with("_API") || name.ends_with("_API_EXT") || name == "KERNEL_DISPATCH" ||
         name == "MEMORY_COPY" || name == "MEMORY_ALLOCATION" || name == "SCRATCH_MEMORY";
}

/// Of `2`, `Agent 2` or `GPU 2`.
std::int64_t agent_number(std::string_view cell) {
  return to_int(cell.substr(cell.rfind(' ') + 1)).value_or(0);
}

std::optional<std::int64_t> ns_at(std::span<const std::string_view> cells,
                                  std::optional<std::size_t> column,
                                  const gpu::GpuRecords& records) {
  const std::string text = cell_at(cells, column);
  if (text.empty()) return std::nullopt;
  if (contains(to_lower(text), "e+")) {
    records.warn_at(records.line(),
                    fmt::format("the timestamp {} has lost its digits, as in a spreadsheet; use "
                                "the file that rocprof wrote",
                                in_quotes(text)),
                    "rounded");
    return std::nullopt;
  }
  for (const char decimal : {'.', ','}) {
    if (const auto ns = to_int(plain_spelling(text, decimal))) return ns;
  }
  if (const auto ns = read_integer(text, contains(text, ",") ? ',' : '.')) return ns;
  throw Malformed("bad time", fmt::format("{} is no number of nanoseconds", in_quotes(text)));
}

void read_times(gpu::Work& work, const cells::Headings& headings,
                std::span<const std::string_view> cells, const gpu::GpuRecords& records) {
  const auto end_column = headings.find({"endtimestamp", "endns"});
  if (end_column && *end_column >= cells.size()) throw Malformed("short row");
  const auto start_ns =
      ns_at(cells, headings.find({"starttimestamp", "begintimestamp", "beginns"}), records);
  const auto end_ns = ns_at(cells, end_column, records);
  if (start_ns > 0 && end_ns) {
    const auto interval = gpu::interval_between(start_ns, end_ns);
    work.start_ns = start_ns;
    work.duration_ns = interval ? interval->length_ns() : -1;
  } else {
    work.duration_ns = ns_at(cells, headings.find({"durationns"}), records);
  }
}

/// Grids are given in work-items.
std::string grid_of(const cells::Headings& headings, std::span<const std::string_view> cells) {
  std::string blocks, threads;
  for (const std::string_view axis : {"", "x", "y", "z"}) {
    const auto size = [&](std::string_view stem, std::string_view old) {
      return to_int(cell_at(cells, headings.find({fmt::format("{}{}", stem, axis),
                                                  fmt::format("{}{}", old, axis)})))
          .value_or(0);
    };
    const std::int64_t items = size("gridsize", "grd");
    const std::int64_t group = size("workgroupsize", "wgr");
    if (items <= 0 || group <= 0) continue;
    append_item(blocks, "x", std::to_string(((items - 1) / group) + 1));
    append_item(threads, "x", std::to_string(group));
  }
  return join_nonempty({blocks, threads}, ":");
}

}  // namespace

std::optional<CsvHeader> CsvHeader::of(std::string_view line) {
  const auto mentions = [&](std::string_view word) { return contains(line, word); };
  if (!mentions("_Id") && !mentions("_ID") && !mentions("KernelName") &&
      !mentions("TotalDurationNs"))
    return std::nullopt;
  const cells::Separator separator{cells::separator_of(line, ",;\t").mark};
  cells::Headings headings(cells::split(line, separator));
  const auto table = is_text_dispatch(line) ? std::nullopt : table_of(headings);
  return table ? std::optional(CsvHeader{separator, std::move(headings), *table}) : std::nullopt;
}

bool CsvHeader::has_counters() const {
  for (std::size_t column = 0; column < headings.size(); ++column) {
    if (Counters::is_needed(headings.text(column))) return true;
  }
  return headings.has({"countername"});
}

bool is_text_dispatch(std::string_view line) {
  return trim(line).starts_with("Dispatch_ID(") && contains(line, "Kernel_Name(");
}

bool names_kernels(std::string_view path) {
  constexpr std::string_view others[]{"hip_stats",        "hsa_stats",  "api_stats",
                                      "domain_stats",     "copy_stats", "scratch_memory_stats",
                                      "allocation_stats", "roctx_stats"};
  return std::ranges::none_of(
      others, [&](std::string_view part) { return contains(file_name(path), part); });
}

void Tables::line(std::string_view text, gpu::GpuRecords& records) {
  if (is_text_dispatch(text)) {
    std::vector<std::string_view> names, values;
    for (std::string_view rest = trim(text); !rest.empty();) {
      const auto [name, after] = cut(rest, '(');
      const std::size_t end =
          std::min(after.starts_with('"') ? after.find("\")") + 1 : after.find(')'), after.size());
      names.push_back(name.substr(std::min(name.find_first_not_of(", "), name.size())));
      values.push_back(after.substr(0, end));
      rest = after.substr(std::min(end + 1, after.size()));
    }
    return read_dispatch(cells::Headings(names), values, records);
  }
  if (auto header = CsvHeader::of(text)) {
    header_ = std::move(header);
    return records.skip("header");
  }
  const auto cells =
      header_ ? cells::split(text, header_->separator) : std::vector<std::string_view>();
  if (cells.size() < 3) return records.foreign(cells.empty() && header_ ? "" : text);
  switch (header_->table) {
    case TableKind::dispatches:
    case TableKind::copies: return read_dispatch(header_->headings, cells, records);
    case TableKind::statistics: return read_statistics(cells, records);
    case TableKind::agents:
    case TableKind::host_calls: return records.skip("no work of a device");
  }
}

void Tables::read_dispatch(const cells::Headings& headings, Cells cells, gpu::GpuRecords& records) {
  const auto cell = [&](std::initializer_list<std::string_view> keys) {
    return cell_at(cells, headings.find(keys));
  };
  const std::string name = cell({"kernelname", "direction"});
  if (name.empty()) throw Malformed("short row");
  const std::string agent = cell(
      {"agentid", "gpuid", contains(name, "HOST_TO") ? "destinationagentid" : "sourceagentid"});
  const bool has_row_each = headings.has({"countername"});
  const std::string identity =
      has_row_each ? join({cell({"processid"}), cell({"dispatchid", "correlationid"}), agent}) : "";
  auto known = by_identity_.find(identity);
  if (known == by_identity_.end()) {
    gpu::Work work{.name = texts_.intern(plain_name(name)),
                   .grid = texts_.intern(grid_of(headings, cells)),
                   .process = to_int(cell({"processid", "pid"})).value_or(0),
                   .device = agent_number(agent),
                   .stream = to_int(cell({"queueid", "streamid"})),
                   .line = records.line()};
    read_times(work, headings, cells, records);
    dispatches_.push_back({work});
    if (has_row_each) known = by_identity_.emplace(identity, dispatches_.size() - 1).first;
  } else {
    records.skip("further counter");
  }
  const auto add = [&](Counters& counters, const std::string& counter, const std::string& text) {
    if (!Counters::is_needed(counter) || text.empty()) return;
    const auto value = read_localised(text, Whole::no);
    value
        ? counters.add(counter, *value)
        : records.warn_at(records.line(),
                          fmt::format("{} of {} is no number", in_quotes(text), printable(counter)),
                          "counter");
  };
  if (has_row_each)
    return add(dispatches_[known->second].counters, cell({"countername"}), cell({"countervalue"}));
  for (std::size_t column = 0; column < headings.size(); ++column) {
    if (Counters::is_needed(headings.text(column)))
      add(dispatches_.back().counters, headings.text(column), cell_at(cells, column));
  }
}

void Tables::read_statistics(Cells cells, gpu::GpuRecords& records) {
  const cells::Headings& headings = header_->headings;
  const std::string name = cell_at(cells, headings.find({"name"}));
  if (names_host_call(name) || (!names_kernels(path_) && !model::is_copy(name)))
    return records.skip("no work of a device");
  const auto calls = ns_at(cells, headings.find({"calls"}), records);
  const auto total_ns =
      read_localised(cell_at(cells, headings.find({"totaldurationns"})), Whole::yes);
  if (!(calls > 0) || !total_ns) throw Malformed("bad row");
  gpu::GpuKernel kernel = gpu::work_named(library, plain_name(name));
  kernel.calls = calls;
  const Agents& agents = files_.agents[input_];
  if (!agents.empty() && std::ranges::all_of(agents, [&](const auto& agent) {
        return agent.second.name == agents.begin()->second.name;
      }))
    set_device(kernel, agents.begin()->second);
  const auto ms_under = [&](std::string_view key) {
    const auto ns = read_localised(cell_at(cells, headings.find({key})), Whole::yes);
    return ns ? std::optional(*ns / 1e6) : std::nullopt;
  };
  records.add(
      kernel,
      {{*total_ns / 1e6 / static_cast<double>(*calls)}, ms_under("minns"), ms_under("maxns")});
  has_statistics_ = true;
}

void Tables::finish(gpu::GpuRecords& records) {
  if (dispatches_.empty() && !has_statistics_ && header_ &&
      header_->table != TableKind::dispatches) {
    return records.pass_over(fmt::format(
        "lists {}, and no kernel; `rocprofv3 --kernel-trace` records those",
        header_->table == TableKind::agents ? "the devices" : "calls of the host or totals"));
  }
  gpu::Capture capture(library, files_.options, records,
                       files_.stands_apart[input_] ? "counters" : "");
  for (const auto& [agent, device] : files_.agents[input_]) capture.describe(agent, device);
  for (auto& [work, counters] : dispatches_) {
    if (!counters.empty()) work.counted = capture.keep(counters.counted(texts_[work.name]));
    work.name = capture.text(texts_[work.name]);
    work.grid = capture.text(texts_[work.grid]);
    capture.add(work);
  }
  capture.finish();
}

}  // namespace perfhost::rocprof
