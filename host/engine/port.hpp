// The host's side of the ABI: a plugin is called through a Port, and calls back into it.
#pragma once

#include <perfhost/abi.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <perfhost/batch.hpp>
#include <string>
#include <vector>

#include "engine/diagnostics.hpp"
#include "engine/task_queue.hpp"
#include "support/activity.hpp"

namespace perfhost::host {

class OutputFile;

/// A plugin's perfhost_report, copied.
struct PluginReport {
  Severity severity = Severity::note;
  std::string message;
  std::string topic;
  std::string option;
  std::int64_t line = 0;
};

/// What a parser has said about a chunk, apart from records and reports.
struct ParserNotes {
  Tally skipped;
  std::string foreign;
  std::optional<std::string> state;
};

class Port {
 public:
  /// `title` leads its failures. It and `data_directory` outlive the port.
  Port(const std::string& title, const std::string& data_directory);
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;

  static Port& of(const perfhost_host* host) { return *static_cast<Port*>(host->context); }
  /// Throws the Failure of a plugin that calls `function` where it may not.
  void allow(bool is_allowed, const char* function) const;

  const perfhost_host* abi() const { return &abi_; }
  const std::string& title() const { return title_; }

  /// Calls into the plugin. `function` says whether that went well; if it did not, or a callback
  /// failed, this throws what the callback threw, or else a Failure with the plugin's errors.
  void call(const std::function<bool()>& function);
  /// As call(), but `on_emit` works on each batch on another thread, while the plugin goes on. Its
  /// next callback waits for that, so all happens in the same order as on one thread.
  void call_overlapping(const std::function<bool()>& function);
  /// As call(), but the plugin's own errors are returned.
  std::vector<PluginReport> try_call(const std::function<bool()>& function);

  /// The bridge that every callback passes: an exception is kept for call(), and gives `failed`.
  template <class Result>
  Result guarded(Result failed, auto&& body) noexcept {
    try {
      const ActivityScope in_host(nullptr);
      await_emitted();
      return body();
    } catch (...) {
      if (!callback_failure_) callback_failure_ = std::current_exception();
      return failed;
    }
  }

  // What the callbacks do. One that is not set is not allowed for this plugin, or not yet.

  std::function<void(PluginReport)> on_report;  ///< all but errors
  std::function<void(Batch)> on_emit;
  const Schema* emits = nullptr;
  const std::vector<bool>* wanted = nullptr;
  ParserNotes* notes = nullptr;
  std::function<OutputFile&(const std::string& path)> on_open;
  std::function<void()> on_reader_gone;
  Diagnostics* diagnostics = nullptr;
  TaskQueue* tasks = nullptr;
  std::function<void(std::optional<std::int32_t> input)> on_take_files;  ///< without one, all
  std::function<const char*(std::int32_t input)> on_input_path;
  std::function<const char*(const std::string& option)> on_file_named_by;
  std::function<const char*(std::int32_t input, const std::string& name)> on_file_beside;

 private:
  struct Callbacks;

  void emit(Batch batch);
  void await_emitted();

  const std::string& title_;
  perfhost_host abi_{};
  std::vector<PluginReport> errors_;
  std::exception_ptr callback_failure_;
  perfhost_report earlier_{};
  bool overlaps_ = false;
  std::unique_ptr<TaskQueue::Task> emitting_;
};

}  // namespace perfhost::host
