#include "rocpd.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "common/base/text.hpp"
#include "common/formats/sqlite/database.hpp"
#include "counters.hpp"
#include "files.hpp"

namespace perfhost::rocprof {
namespace {

using sqlite::Database;
using sqlite::Statement;

/// The tables of one process, whose names all end alike.
class Session {
 public:
  Session(const Database& database, const std::vector<std::string>& tables, std::string suffix,
          gpu::Capture& capture)
      : database_(database), tables_(tables), suffix_(std::move(suffix)), capture_(capture) {}

  void read_ranges() {
    for_rows("rocpd_info_agent", {"id", "product_name", "name", "type", "extdata"},
             [&](const Statement& row) {
               if (row.text(3) == "GPU")
                 capture_.describe(row.integer(0),
                                   {.name = device_name(row.text(1), row.text(2)),
                                    .cores = to_int(member_of(row.text(4), "cu_count"))});
             });
    for_rows("rocpd_event", {"id", "stack_id", "category_id", "extdata"},
             [&](const Statement& row) {
               Event& event = events_[row.integer(0)] = {row.integer(1)};
               if (string_at(row.integer(2)).starts_with("MARKER"))
                 event.message = member_of(row.text(3), "message");
             });
    read_regions(true);
  }

  void read_calls() { read_regions(false); }

  /// Gives how many rows there are.
  std::size_t read_work() {
    std::unordered_map<std::int64_t, std::string> kernels, counter_names;
    std::unordered_map<std::int64_t, Counters> counters;  // by event
    for_rows("rocpd_info_kernel_symbol", {"id", "display_name"},
             [&](const Statement& row) { kernels[row.integer(0)] = plain_name(row.text(1)); });
    for_rows("rocpd_info_pmc", {"id", "name"},
             [&](const Statement& row) { counter_names[row.integer(0)] = row.text(1); });
    for_rows("rocpd_pmc_event", {"event_id", "pmc_id", "value"}, [&](const Statement& row) {
      counters[row.integer(0)].add(counter_names[row.integer(1)], row.real(2));
    });
    std::size_t count = 0;
    for_rows("rocpd_kernel_dispatch",
             {"id", "start", "end", "pid", "queue_id", "event_id", "agent_id", "kernel_id",
              "grid_size_x", "grid_size_y", "grid_size_z", "workgroup_size_x", "workgroup_size_y",
              "workgroup_size_z"},
             [&](const Statement& row) {
               const std::string& name = kernels[row.integer(7)];
               gpu::Work work = work_at(row, name, row.integer(6));
               const auto blocks = [&](int axis) {
                 return row.integer(8 + axis) / std::max<std::int64_t>(row.integer(11 + axis), 1);
               };
               work.grid =
                   capture_.text(fmt::format("{}x{}x{}:{}x{}x{}", blocks(0), blocks(1), blocks(2),
                                             row.integer(11), row.integer(12), row.integer(13)));
               if (const auto found = counters.find(row.integer(5)); found != counters.end())
                 work.counted = capture_.keep(found->second.counted(name));
               capture_.add(work);
               ++count;
             });
    for_rows("rocpd_memory_copy",
             {"id", "start", "end", "pid", "stream_id", "event_id", "src_agent_id", "dst_agent_id",
              "name_id", "size"},
             [&](const Statement& row) {
               const std::string& name = string_at(row.integer(8));
               gpu::Work work = work_at(row, name, row.integer(contains(name, "HOST_TO") ? 7 : 6));
               work.bytes = row.optional_integer(9);
               capture_.add(work);
               ++count;
             });
    return count;
  }

  /// rocmProfileData has one table for all work.
  std::size_t read_operations() {
    std::size_t count = 0;
    for_rows("rocpd_op", {"id", "start", "end", "gpuId", "queueId", "description_id", "opType_id"},
             [&](const Statement& row) {
               const std::string& description = string_at(row.integer(5));
               const auto interval = gpu::interval_between(row.integer(1), row.integer(2));
               capture_.add({.start_ns = row.integer(1),
                             .duration_ns = interval ? interval->length_ns() : -1,
                             .name = capture_.text(description.empty() ? string_at(row.integer(6))
                                                                       : plain_name(description)),
                             .device = row.integer(3),
                             .stream = row.integer(4),
                             .line = row.integer(0)});
               ++count;
             });
    return count;
  }

 private:
  struct Event {
    std::int64_t correlation = 0;             ///< a call shares it with the work that it started
    std::optional<std::string> message = {};  ///< of a range
  };

  void for_rows(std::string_view stem, std::initializer_list<std::string_view> names,
                const std::function<void(const Statement&)>& visit) const {
    const std::string table = std::string(stem) + suffix_;
    if (!is_among(table, tables_)) return;
    const Database::Columns columns(database_, table);
    std::string list;
    for (const std::string_view name : names)
      append_item(
          list, ", ",
          name == "start" || name == "end" ? columns.required(name) : columns.optional(name));
    for (Statement rows =
             database_.prepare(fmt::format("SELECT {} FROM {}", list, sqlite::identifier(table)));
         rows.next();)
      visit(rows);
  }

  const std::string& string_at(std::int64_t id) {
    const auto [known, is_new] = strings_.try_emplace(id);
    if (const std::string table = "rocpd_string" + suffix_; is_new && is_among(table, tables_)) {
      const Database::Columns columns(database_, table);
      Statement row = database_.prepare(
          fmt::format("SELECT {} FROM {} WHERE {} = {}", columns.required("string"),
                      sqlite::identifier(table), columns.required("id"), id));
      if (row.next()) known->second = row.text(0);
    }
    return known->second;
  }

  std::string member_of(const std::string& json, std::string_view key) {
    member_.reset();
    member_.bind(0, Value(json));
    member_.bind(1, Value(key));
    return member_.next() ? member_.text(0) : "";
  }

  void read_regions(bool ranges) {
    gpu::HostEvents& host = capture_.host();
    for_rows("rocpd_region", {"id", "start", "end", "pid", "tid", "event_id", "name_id"},
             [&](const Statement& row) {
               const Event& event = events_[row.integer(5)];
               const auto interval = gpu::interval_between(row.integer(1), row.integer(2));
               if (!interval || event.message.has_value() != ranges) return;
               const std::string& name =
                   ranges && !event.message->empty() ? *event.message : string_at(row.integer(6));
               host.add({row.integer(3), row.integer(4)},
                        {*interval, ranges ? 0 : event.correlation, row.integer(0),
                         ranges ? host.range_named(name) : host.call_named(name)});
             });
  }

  /// For a row that starts with its id, start, end, process, queue and event.
  gpu::Work work_at(const Statement& row, std::string_view name, std::int64_t agent) {
    const auto interval = gpu::interval_between(row.integer(1), row.integer(2));
    return {.start_ns = row.integer(1),
            .duration_ns = interval ? interval->length_ns() : -1,
            .name = capture_.text(name),
            .process = row.integer(3),
            .device = agent,
            .stream = row.integer(4),
            .correlation = events_[row.integer(5)].correlation,
            .line = row.integer(0)};
  }

  const Database& database_;
  const std::vector<std::string>& tables_;
  std::string suffix_;
  gpu::Capture& capture_;
  Statement member_ = database_.prepare("SELECT json_extract(?1, '$.' || ?2) WHERE json_valid(?1)");
  std::unordered_map<std::int64_t, std::string> strings_;
  std::unordered_map<std::int64_t, Event> events_;
};

}  // namespace

void read_database(const std::string& path, const gpu::TraceOptions& options,
                   gpu::GpuRecords& records) {
  const Database database(path, Database::Access::untrusted);
  const std::vector<std::string> tables = database.tables();
  gpu::Capture capture(library, options, records);
  std::deque<Session> sessions;
  for (std::string_view suffix : tables) {
    if (consume(suffix, "rocpd_kernel_dispatch"))
      sessions.emplace_back(database, tables, std::string(suffix), capture).read_ranges();
  }
  if (sessions.empty() && !is_among("rocpd_op", tables))
    throw Error("is no database of rocprofv3: it has no table rocpd_kernel_dispatch");
  std::size_t count =
      sessions.empty() ? Session(database, tables, "", capture).read_operations() : 0;
  if (capture.needs_calls()) std::ranges::for_each(sessions, &Session::read_calls);
  for (Session& session : sessions) count += session.read_work();
  if (count == 0)
    return records.pass_over("has no kernel or copy; record it with `rocprofv3 --kernel-trace`");
  capture.finish();
}

}  // namespace perfhost::rocprof
