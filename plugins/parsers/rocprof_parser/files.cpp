#include "files.hpp"

#include <algorithm>

#include "common/base/files.hpp"
#include "common/libraries/gpu/forms.hpp"
#include "tables.hpp"

namespace perfhost::rocprof {
namespace {

std::optional<gpu::Form> form_of(std::size_t /*input*/, std::string_view path) {
  static const std::pair<std::string_view, gpu::Form> endings[]{
      {"results.db", {{}, 3, true, true}},
      {"kernel_trace.csv", {{}, 2}},
      {"kernel_stats.csv", {{}, 1}},
      {"memory_copy_trace.csv", {{}, 2, false, true}},
      {"memory_copy_stats.csv", {{}, 1, false, true}},
      // rocprofiler-compute joins its passes in the first of these.
      {"pmc_perf.csv", {{}, 3}},
      {"timestamps.csv", {{}, 2}},
      // Version 1:
      {".stats.csv", {{}, 1}},
      {".csv", {{}, 2}}};
  const std::string_view name = file_name(path);
  for (const std::string_view pass : {"pmc_perf_", "SQ_", "pmc_dispatch_info"}) {
    if (name.starts_with(pass)) return gpu::Form{std::string(folder_of(path)), 1};
  }
  for (const auto& [ending, form] : endings) {
    if (consume_suffix(path, ending))
      return gpu::Form{std::string(path), form.detail, form.has_kernels, form.has_copies};
  }
  return std::nullopt;
}

Agents agents_in(std::string_view text) {
  Agents agents;
  std::optional<CsvHeader> header;
  for (const std::string_view line : split(text, '\n')) {
    if (!header) {
      header = CsvHeader::of(trim(line));
      continue;
    }
    const auto cells = cells::split(trim(line), header->separator);
    const auto cell = [&](std::string_view key) {
      return cells::cell_at(cells, header->headings.find({key}));
    };
    if (const auto id = to_int(cell("logicalnodeid")); id && cell("agenttype") == "GPU")
      agents[*id] = {.name = device_name(cell("productname"), cell("name")),
                     .cores = to_int(cell("cucount"))};
  }
  return agents;
}

Agents agents_beside(const Binder& binder, std::size_t input) {
  const std::string path = binder.input_name(input);
  for (const char* kind : {"kernel_trace.csv", "kernel_stats.csv", "counter_collection.csv",
                           "memory_copy_trace.csv", "memory_copy_stats.csv"}) {
    std::string_view prefix = file_name(unpacked_name(path));
    if (!consume_suffix(prefix, kind)) continue;
    if (const auto file = binder.file_beside(input, std::string(prefix) + "agent_info.csv"))
      return agents_in(to_utf8(content_of(*file)));
  }
  return {};
}

}  // namespace

std::string device_name(const std::string& product, const std::string& architecture) {
  return product.empty() || product == "AMD Radeon Graphics" ? architecture : product;
}

Files::Files(gpu::TraceOptions given, const Binder& binder)
    : options(std::move(given)), better(gpu::better_forms(binder, form_of)) {
  bool has_trace = false;
  for (std::size_t input = 0; input < binder.input_count(); ++input) {
    agents.push_back(agents_beside(binder, input));
    const auto header = CsvHeader::of(cut(binder.peek(input, 65536), '\n').before);
    stands_apart.push_back(header && header->has_counters());
    const bool times_kernels =
        !header || header->table == TableKind::dispatches ||
        (header->table == TableKind::statistics && names_kernels(binder.input_name(input)));
    has_trace = has_trace || (times_kernels && !stands_apart.back() && better[input].empty());
  }
  if (!has_trace) stands_apart.assign(stands_apart.size(), false);
}

}  // namespace perfhost::rocprof
