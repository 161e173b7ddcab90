#include "engine/extensions.hpp"

#include <perfhost/ext/file_input.h>
#include <perfhost/ext/packs.h>
#include <perfhost/ext/side_file.h>
#include <perfhost/ext/tasks.h>

#include <perfhost/lines.hpp>

#include "engine/port.hpp"
#include "support/installation.hpp"

namespace perfhost::host {
namespace {

/// Calls one of a port's hooks, if the plugin may do so now.
template <class Result>
Result call_hook(const perfhost_host* host, const char* function, Result failed, auto Port::* hook,
                 auto&& call) {
  Port& port = Port::of(host);
  return port.guarded<Result>(failed, [&] {
    port.allow(port.*hook != nullptr, function);
    return call(port.*hook);
  });
}

constexpr perfhost_file_input file_input_functions{
    sizeof file_input_functions,
    [](const perfhost_host* host) {
      return call_hook<perfhost_status>(host, "take_files", PERFHOST_FAILED, &Port::on_take_files,
                                        [](const auto& hook) {
                                          hook(std::nullopt);
                                          return PERFHOST_OK;
                                        });
    },
    [](const perfhost_host* host, std::int32_t input) {
      return call_hook<const char*>(host, "path", nullptr, &Port::on_input_path,
                                    [&](const auto& hook) { return hook(input); });
    },
    [](const perfhost_host* host, std::int32_t input) {
      return call_hook<perfhost_status>(host, "take_file", PERFHOST_FAILED, &Port::on_take_files,
                                        [&](const auto& hook) {
                                          hook(input);
                                          return PERFHOST_OK;
                                        });
    }};

constexpr perfhost_side_file side_file_functions{
    sizeof side_file_functions,
    [](const perfhost_host* host, const char* option) {
      return call_hook<const char*>(
          host, "named_by", nullptr, &Port::on_file_named_by,
          [&](const auto& hook) { return hook(option != nullptr ? option : ""); });
    },
    [](const perfhost_host* host, std::int32_t input, const char* name, const char** path) {
      return call_hook<perfhost_status>(host, "beside", PERFHOST_FAILED, &Port::on_file_beside,
                                        [&](const auto& hook) {
                                          *path = hook(input, name != nullptr ? name : "");
                                          return PERFHOST_OK;
                                        });
    }};

constexpr perfhost_packs packs_functions{
    sizeof packs_functions, [](const perfhost_host* host, std::int32_t index) {
      return Port::of(host).guarded<const char*>(nullptr, [&] {
        thread_local Names packs;
        packs = pack_directories(host->data_directory);
        return index >= 0 && index < std::ssize(packs) ? packs[index].c_str() : nullptr;
      });
    }};

std::string_view view_of(perfhost_bytes bytes) { return {bytes.data, bytes.size}; }

/// For the functions that have no port to keep an exception.
template <class Result>
Result or_else(Result failed, auto&& body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return failed;
  }
}

constexpr perfhost_tasks tasks_functions{
    sizeof tasks_functions,
    [](const perfhost_host* host, void (*run)(void*), void* data) {
      return or_else<perfhost_task*>(nullptr, [&]() -> perfhost_task* {
        TaskQueue* const tasks = Port::of(host).tasks;
        if (tasks == nullptr || !tasks->is_parallel()) return nullptr;
        auto task = std::make_unique<TaskQueue::Task>([run, data] { run(data); });
        tasks->start(*task);
        return reinterpret_cast<perfhost_task*>(task.release());
      });
    },
    [](const perfhost_host* host, perfhost_task* given) {
      const std::unique_ptr<TaskQueue::Task> task(reinterpret_cast<TaskQueue::Task*>(given));
      Port::of(host).tasks->wait(*task);
    }};

perfhost_status give(perfhost_line& line, std::string_view text, const Origin& origin) {
  line = {line.struct_size, {text.data(), text.size()}, {origin.name.data(), origin.name.size()},
          origin.prefixes,  origin.is_partial ? 1 : 0,  origin.is_repeated ? 1 : 0};
  return PERFHOST_OK;
}

constexpr perfhost_lines lines_functions{
    sizeof lines_functions,
    [](perfhost_bytes line, perfhost_line* cleaned) {
      return or_else<perfhost_status>(PERFHOST_FAILED, [&] {
        thread_local std::string text;
        static const Origin whole;
        static const Origin partial{.is_partial = true};
        const bool is_partial = detail::clean_here(view_of(line), text);
        return give(*cleaned, text, is_partial ? partial : whole);
      });
    },
    [](perfhost_bytes line, std::int32_t has_hosts, std::int32_t max_prefixes,
       perfhost_line* stripped) {
      return or_else<perfhost_status>(PERFHOST_FAILED, [&] {
        thread_local Origin origin;
        std::string_view text = view_of(line);
        origin = detail::strip_prefixes_here(text, {has_hosts != 0, max_prefixes});
        return give(*stripped, text, origin);
      });
    },
    [](perfhost_bytes head) {
      return or_else<std::int32_t>(0,
                                   [&] { return detail::names_hosts_here(view_of(head)) ? 1 : 0; });
    }};

}  // namespace

const void* find_extension(const char* name) {
  const std::string_view wanted = name != nullptr ? name : "";
  if (wanted == PERFHOST_EXT_FILE_INPUT) return &file_input_functions;
  if (wanted == PERFHOST_EXT_SIDE_FILE) return &side_file_functions;
  if (wanted == PERFHOST_EXT_PACKS) return &packs_functions;
  if (wanted == PERFHOST_EXT_TASKS) return &tasks_functions;
  return wanted == PERFHOST_EXT_LINES ? &lines_functions : nullptr;
}

}  // namespace perfhost::host
