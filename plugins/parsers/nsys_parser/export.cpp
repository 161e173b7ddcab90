#include "export.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "common/base/text.hpp"
#include "common/formats/sqlite/database.hpp"

namespace perfhost::nsys {
namespace {

using sqlite::Database;
using sqlite::Statement;

enum class WorkKind : std::uint8_t { kernel, copy, fill, graph };

struct WorkTable {
  WorkKind kind;
  const char* name;
  const char* subject;  ///< the column that says what ran
};

constexpr std::array work_tables{
    WorkTable{WorkKind::kernel, "CUPTI_ACTIVITY_KIND_KERNEL", "demangledName"},
    WorkTable{WorkKind::copy, "CUPTI_ACTIVITY_KIND_MEMCPY", "copyKind"},
    WorkTable{WorkKind::fill, "CUPTI_ACTIVITY_KIND_MEMSET", ""},
    WorkTable{WorkKind::graph, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "graphId"}};
constexpr const char* calls_table = "CUPTI_ACTIVITY_KIND_RUNTIME";

/// A global id holds a machine, a process and a thread; the last in its low 24 bits.
std::int64_t process_of(std::int64_t global_id) { return global_id >> 24; }
gpu::Thread thread_of(std::int64_t global_id) {
  return {process_of(global_id), global_id & 0xFFFFFF};
}

/// As `nsys stats` names them, by CUpti_ActivityMemcpyKind.
std::string copy_named(std::int64_t kind) {
  constexpr std::array names{"Unknown",
                             "Host-to-Device",
                             "Device-to-Host",
                             "Host-to-Array",
                             "Array-to-Host",
                             "Array-to-Array",
                             "Array-to-Device",
                             "Device-to-Array",
                             "Device-to-Device",
                             "Host-to-Host",
                             "Peer-to-Peer",
                             "Unified Host-to-Device",
                             "Unified Device-to-Host",
                             "Unified Device-to-Device"};
  return fmt::format("[CUDA memcpy {}]", names[kind > 0 && kind < std::ssize(names) ? kind : 0]);
}

class Export {
 public:
  Export(const std::string& path, const gpu::TraceOptions& options, gpu::GpuRecords& records)
      : database_(path, Database::Access::untrusted),
        tables_(database_.tables()),
        records_(records),
        capture_(library, options, records) {}

  void read() {
    if (!has("StringIds"))
      return records_.pass_over("is an SQLite database, but no export of Nsight Systems");
    const Database::Columns strings(database_, "StringIds");
    strings_.emplace(
        database_.prepare(fmt::format("SELECT {} FROM StringIds WHERE {} = ?",
                                      strings.required("value"), strings.required("id"))));
    std::vector<Cursor> cursors;
    for (const WorkTable& table : work_tables) {
      if (!has(table.name)) continue;
      expect_devices(table);
      if (Cursor cursor = cursor_of(table); cursor.advance()) cursors.push_back(std::move(cursor));
    }
    if (cursors.empty()) return records_.pass_over(explain_no_work());
    warn_of_graphs(cursors);
    describe_devices();
    read_ranges();
    if (capture_.needs_calls()) read_calls();
    read_work(cursors);
    capture_.finish();
  }

 private:
  /// The rows of one table of work.
  struct Cursor {
    enum Column : std::uint8_t {
      row,
      start,
      end,
      device,
      stream,
      process,
      subject,
      correlation,
      bytes,
      grid
    };

    WorkKind kind;
    Statement rows;
    std::int64_t start_ns = 0;
    std::unordered_map<std::int64_t, Id> names = {};  // by subject

    bool advance() {
      if (!rows.next()) return false;
      start_ns = rows.integer(start);
      return true;
    }
  };

  bool has(std::string_view table) const { return is_among(table, tables_); }

  std::string string_at(std::int64_t id) {
    strings_->reset();
    strings_->bind(0, Value(id));
    return strings_->next() ? strings_->text(0) : fmt::format("(string {})", id);
  }

  Cursor cursor_of(const WorkTable& table) const {
    const Database::Columns columns(database_, table.name);
    std::string list = join({"rowid", columns.required("start"), columns.required("end"),
                             columns.required("deviceId"), columns.optional("streamId"),
                             columns.optional("globalPid"),
                             table.kind == WorkKind::kernel ? columns.required(table.subject)
                                                            : columns.optional(table.subject),
                             columns.optional("correlationId"), columns.optional("bytes")});
    if (table.kind == WorkKind::kernel && wants_grid_) {
      for (const char* name : {"gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ"})
        append_item(list, ", ", columns.optional(name));
    }
    return {table.kind, database_.prepare(fmt::format("SELECT {} FROM {}", list, table.name))};
  }

  void expect_devices(const WorkTable& table) {
    const Database::Columns columns(database_, table.name);
    std::optional<std::pair<std::int64_t, std::int64_t>> last;
    for (Statement rows =
             database_.prepare(fmt::format("SELECT {}, {} FROM {}", columns.optional("globalPid"),
                                           columns.required("deviceId"), table.name));
         rows.next();) {
      const std::pair place(process_of(rows.integer(0)), rows.integer(1));
      if (std::exchange(last, place) != place) capture_.expect(place.first, place.second);
    }
  }

  bool launches_graphs() const {
    if (!has(calls_table)) return false;
    const std::string ids = "SELECT id FROM StringIds WHERE value GLOB 'cu*GraphLaunch*'";
    return database_.prepare(ids).next() &&
           database_
               .prepare(fmt::format("SELECT 1 FROM {} WHERE {} IN ({})", calls_table,
                                    Database::Columns(database_, calls_table).required("nameId"),
                                    ids))
               .next();
  }

  std::string explain_no_work() const {
    if (launches_graphs())
      return "launches CUDA graphs, but has no kernel of theirs; record it with "
             "--cuda-graph-trace=node";
    return has(calls_table) ? "has calls of CUDA, but no kernel, copy or fill; record a part of "
                              "the program that runs some"
                            : "has no trace of CUDA; record it with `nsys profile -t cuda,nvtx`";
  }

  void warn_of_graphs(const std::vector<Cursor>& cursors) const {
    if (!launches_graphs()) return;
    const char* const kernels = work_tables[0].name;
    if (has(kernels) &&
        database_
            .prepare(fmt::format("SELECT 1 FROM {} WHERE {} > 0", kernels,
                                 Database::Columns(database_, kernels).optional("graphNodeId")))
            .next())
      return;
    records_.warn_at(0, fmt::format("{}; to see their kernels, record with --cuda-graph-trace=node",
                                    cursors.back().kind == WorkKind::graph
                                        ? "each replay of a CUDA graph is one record"
                                        : "the work of its CUDA graphs is missing"));
  }

  /// A kernel's device may be the `id` or the `cuDevice`, so it is named only if both are alike.
  void describe_devices() {
    if (!has("TARGET_INFO_GPU")) return;
    const Database::Columns columns(database_, "TARGET_INFO_GPU");
    std::map<std::int64_t, gpu::Device> by_id;
    std::map<std::int64_t, std::string> by_ordinal;
    const std::string list =
        join({fmt::format("coalesce({}, {})", columns.optional("id"), columns.optional("deviceId")),
              columns.optional("cuDevice"), columns.optional("name"),
              columns.optional("computeMajor") + " || '.' || " + columns.optional("computeMinor"),
              columns.optional("smCount"), columns.optional("totalMemory")});
    for (Statement rows = database_.prepare(fmt::format("SELECT {} FROM TARGET_INFO_GPU", list));
         rows.next();) {
      by_id[rows.integer(0)] = {rows.text(2), rows.text(3), rows.optional_integer(4),
                                rows.optional_integer(5)};
      if (const auto ordinal = rows.optional_integer(1)) by_ordinal[*ordinal] = rows.text(2);
    }
    for (const auto& [id, device] : by_id) {
      if (by_ordinal.try_emplace(id, device.name).first->second == device.name)
        capture_.describe(id, device);
    }
  }

  void read_ranges() {
    if (!has("NVTX_EVENTS")) return;
    const Database::Columns columns(database_, "NVTX_EVENTS");
    const std::string list =
        join({"rowid", columns.required("start"), columns.required("end"),
              columns.optional("globalTid"), columns.optional("textId"), columns.optional("text")});
    gpu::HostEvents& host = capture_.host();
    // 59 is push and pop, and 60 start and end; 70 and 71 are the same from a file of NVTXT.
    for (Statement rows = database_.prepare(
             fmt::format("SELECT {} FROM NVTX_EVENTS WHERE {} IN (59, 60, 70, 71)", list,
                         columns.required("eventType")));
         rows.next();) {
      const auto interval =
          gpu::interval_between(rows.optional_integer(1), rows.optional_integer(2));
      if (!interval) continue;  // it was still open when the capture ended
      const auto id = rows.optional_integer(4);
      host.add(thread_of(rows.integer(3)),
               {.interval = *interval,
                .line = rows.integer(0),
                .name = host.range_named(id ? string_at(*id) : rows.text(5))});
    }
  }

  void read_calls() {
    if (!has(calls_table)) return;
    const Database::Columns columns(database_, calls_table);
    const std::string list = join({"rowid", columns.required("start"), columns.required("end"),
                                   columns.optional("globalTid"), columns.required("nameId"),
                                   columns.optional("correlationId")});
    gpu::HostEvents& host = capture_.host();
    std::unordered_map<std::int64_t, Id> names;
    for (Statement rows = database_.prepare(fmt::format("SELECT {} FROM {}", list, calls_table));
         rows.next();) {
      const auto interval =
          gpu::interval_between(rows.optional_integer(1), rows.optional_integer(2));
      if (!interval) continue;
      const auto [name, is_new] = names.try_emplace(rows.integer(4));
      if (is_new) name->second = host.call_named(string_at(name->first));
      host.add(thread_of(rows.integer(3)),
               {*interval, rows.integer(5), rows.integer(0), name->second});
    }
  }

  std::string name_of(WorkKind kind, std::int64_t subject) {
    if (kind == WorkKind::kernel) return string_at(subject);
    if (kind == WorkKind::copy) return copy_named(subject);
    return kind == WorkKind::fill ? "[CUDA memset]" : fmt::format("cuda_graph (graph {})", subject);
  }

  gpu::Work work_at(Cursor& cursor) {
    const Statement& rows = cursor.rows;
    const auto [name, is_new] = cursor.names.try_emplace(rows.integer(Cursor::subject));
    if (is_new) name->second = capture_.text(name_of(cursor.kind, name->first));
    const auto interval = gpu::interval_between(cursor.start_ns, rows.integer(Cursor::end));
    gpu::Work work{.start_ns = cursor.start_ns,
                   .duration_ns = interval ? interval->length_ns() : -1,
                   .name = name->second,
                   .process = process_of(rows.integer(Cursor::process)),
                   .device = rows.integer(Cursor::device),
                   .stream = rows.integer(Cursor::stream),
                   .correlation = rows.integer(Cursor::correlation),
                   .line = rows.integer(Cursor::row)};
    if (cursor.kind != WorkKind::kernel) {
      work.bytes = rows.optional_integer(Cursor::bytes);
    } else if (wants_grid_ && rows.integer(Cursor::grid) > 0) {
      const auto size = [&](int axis) { return rows.integer(Cursor::grid + axis); };
      work.grid = capture_.text(
          fmt::format("{}x{}x{}:{}x{}x{}", size(0), size(1), size(2), size(3), size(4), size(5)));
    }
    return work;
  }

  /// Each table is in the order of time, or nearly so, and so is their merger.
  void read_work(std::vector<Cursor>& cursors) {
    while (!cursors.empty()) {
      const auto earliest = std::ranges::min_element(cursors, {}, &Cursor::start_ns);
      capture_.add(work_at(*earliest));
      if (!earliest->advance()) cursors.erase(earliest);
    }
  }

  Database database_;
  std::vector<std::string> tables_;
  gpu::GpuRecords& records_;
  gpu::Capture capture_;
  bool wants_grid_ = records_.is_wanted("grid");
  std::optional<Statement> strings_;
};

}  // namespace

void read_export(const std::string& path, const gpu::TraceOptions& options,
                 gpu::GpuRecords& records) {
  Export(path, options, records).read();
}

}  // namespace perfhost::nsys
