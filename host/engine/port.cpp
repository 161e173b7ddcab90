#include "engine/port.hpp"

#include <fmt/core.h>

#include "engine/extensions.hpp"
#include "engine/validate.hpp"
#include "output/outputs.hpp"
#include "support/failure.hpp"
#include "support/wording.hpp"

namespace perfhost::host {

struct Port::Callbacks {
  static OutputFile& file_of(perfhost_output* output) {
    return *reinterpret_cast<OutputFile*>(output);
  }
  static std::string copy(const char* text) { return text != nullptr ? to_utf8(text) : ""; }

  static perfhost_status run(const perfhost_host* host, auto&& body) {
    return Port::of(host).guarded<perfhost_status>(PERFHOST_FAILED, [&] {
      body(Port::of(host));
      return PERFHOST_OK;
    });
  }

  static const void* extension(const perfhost_host* /*host*/, const char* name) {
    return find_extension(name);
  }

  static void report(const perfhost_host* host, const perfhost_report* given) {
    run(host, [&](Port& port) {
      port.allow(given != nullptr && given->severity >= PERFHOST_NOTE, "report without a severity");
      PluginReport copied{Severity{std::min<std::int32_t>(given->severity, PERFHOST_ERROR)},
                          copy(given->message), copy(given->topic), copy(given->option),
                          given->line};
      if (copied.severity == Severity::error) {
        port.errors_.push_back(std::move(copied));
      } else if (port.on_report) {
        port.on_report(std::move(copied));
      }
    });
  }

  static std::int32_t is_wanted(const perfhost_host* host, std::int32_t column) {
    const std::vector<bool>* wanted = Port::of(host).wanted;
    const auto index = static_cast<std::size_t>(column);
    return wanted == nullptr || (index < wanted->size() && (*wanted)[index]) ? 1 : 0;
  }

  static perfhost_status emit(const perfhost_host* host, perfhost_batch* batch) {
    return run(host, [&](Port& port) {
      port.allow(port.on_emit != nullptr, "emit");
      Batch imported;
      try {
        imported = import_checked(batch, *port.emits);
      } catch (const Failure& fault) {
        port.errors_.push_back({Severity::error, fault.what()});
        throw Stopped();
      }
      if (imported.rows() > 0) port.emit(std::move(imported));
    });
  }

  static ParserNotes& notes_of(Port& port, const char* function) {
    port.allow(port.notes != nullptr, function);
    return *port.notes;
  }

  static void skip_lines(const perfhost_host* host, const char* reason, std::int64_t count) {
    run(host, [&](Port& port) { notes_of(port, "skip_lines").skipped.add(copy(reason), count); });
  }

  static void foreign_text(const perfhost_host* host, perfhost_bytes text) {
    run(host,
        [&](Port& port) { notes_of(port, "foreign_text").foreign.append(text.data, text.size); });
  }

  static void set_state(const perfhost_host* host, perfhost_bytes state) {
    run(host,
        [&](Port& port) { notes_of(port, "set_state").state.emplace(state.data, state.size); });
  }

  static perfhost_output* open_output(const perfhost_host* host, const char* path) {
    Port& port = Port::of(host);
    return port.guarded<perfhost_output*>(nullptr, [&] {
      port.allow(port.on_open != nullptr && path != nullptr, "open_output");
      return reinterpret_cast<perfhost_output*>(&port.on_open(path));
    });
  }

  static perfhost_status write_output(const perfhost_host* host, perfhost_output* output,
                                      perfhost_bytes bytes) {
    return run(host, [&](Port& port) {
      OutputFile& file = file_of(output);
      if (port.diagnostics != nullptr && file.terminal_width() > 0) {
        port.diagnostics->listener().yield_terminal();
      }
      if (!file.write({bytes.data, bytes.size}) && port.on_reader_gone) port.on_reader_gone();
    });
  }

  static const char* output_file(const perfhost_host* host, perfhost_output* output) {
    return Port::of(host).guarded<const char*>(nullptr,
                                               [&] { return file_of(output).file_name().c_str(); });
  }

  static std::int32_t terminal_width(const perfhost_host* /*host*/, perfhost_output* output) {
    return file_of(output).terminal_width();
  }

  static perfhost_status progress(const perfhost_host* host, std::int64_t done,
                                  std::int64_t total) {
    return run(host, [&](Port& port) {
      if (port.diagnostics == nullptr) return;
      Listener& listener = port.diagnostics->listener();
      if (listener.is_cancelled()) throw Failure("the run was cancelled");
      listener.progress(port.title_, done, total);
    });
  }

  static const perfhost_report* earlier_report(const perfhost_host* host, std::int32_t index) {
    Port& port = Port::of(host);
    const bool exists = port.guarded(false, [&] {
      return port.diagnostics != nullptr && index >= 0 &&
             index < std::ssize(port.diagnostics->told());
    });
    if (!exists) return nullptr;
    const Diagnostic& told = port.diagnostics->told()[index];
    port.earlier_ = {sizeof port.earlier_,
                     told.text.c_str(),
                     nullptr,
                     nullptr,
                     0,
                     static_cast<std::int32_t>(told.severity)};
    return &port.earlier_;
  }
};

Port::Port(const std::string& title, const std::string& data_directory)
    : title_(title),
      abi_{sizeof abi_,
           this,
           data_directory.c_str(),
           Callbacks::extension,
           Callbacks::report,
           Callbacks::is_wanted,
           Callbacks::emit,
           Callbacks::skip_lines,
           Callbacks::foreign_text,
           Callbacks::set_state,
           Callbacks::open_output,
           Callbacks::write_output,
           Callbacks::output_file,
           Callbacks::terminal_width,
           Callbacks::progress,
           Callbacks::earlier_report} {}

void Port::allow(bool is_allowed, const char* function) const {
  if (is_allowed) return;
  throw Failure(
      fmt::format("{}: the plugin called {} where the ABI does not allow it", title_, function));
}

std::vector<PluginReport> Port::try_call(const std::function<bool()>& function) {
  bool went_well = false;
  try {
    const ActivityScope in_plugin(title_.c_str());
    went_well = function();
  } catch (const std::exception& escaped) {
    errors_.push_back(
        {Severity::error, fmt::format("the plugin let an exception escape: {}", escaped.what())});
  } catch (...) {
    errors_.push_back({Severity::error, "the plugin let an exception escape"});
  }
  went_well = guarded(false, [&] { return went_well; });  // a last batch may be under way
  overlaps_ = false;
  std::vector<PluginReport> errors = std::exchange(errors_, {});
  try {
    if (callback_failure_) std::rethrow_exception(std::exchange(callback_failure_, nullptr));
  } catch (const Stopped&) {
    went_well = false;  // the callback has added its own error
  }
  if (!went_well && errors.empty()) {
    errors.push_back({Severity::error, "the plugin failed without saying why"});
  }
  return errors;
}

void Port::emit(Batch batch) {
  if (!overlaps_) return on_emit(std::move(batch));
  auto task = std::make_unique<TaskQueue::Task>(
      [this, batch = std::move(batch)]() mutable { on_emit(std::move(batch)); });
  tasks->start(*task);
  emitting_ = std::move(task);
}

void Port::await_emitted() {
  if (const auto task = std::move(emitting_)) tasks->wait(*task);
}

void Port::call_overlapping(const std::function<bool()>& function) {
  overlaps_ = tasks != nullptr && tasks->is_parallel();
  call(function);
}

void Port::call(const std::function<bool()>& function) {
  Names lines;
  for (const PluginReport& error : try_call(function)) {
    std::string place;
    if (const Activity& now = current_activity; now.input != nullptr) {
      place = fmt::format(" (reading {}, from byte {})", now.input, now.offset);
    }
    lines.push_back(fmt::format("{}{}: {}", title_, place, indent_following_lines(error.message)));
  }
  if (!lines.empty()) throw Failure(join(lines, "\n"));
}

}  // namespace perfhost::host
