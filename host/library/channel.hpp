// All that passes from the threads of a run to those that read it.
#pragma once

#include <perfhost/libperfhost.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <perfhost/batch.hpp>

#include "engine/diagnostics.hpp"
#include "library/survey.hpp"

namespace perfhost::host {

/// A bounded queue of flat batches, and how the run went. Any thread may call any function.
class Channel final : public Listener {
 public:
  explicit Channel(std::function<bool()> is_interrupted)
      : is_interrupted_(std::move(is_interrupted)) {}

  // ---- The run's side

  void tell(const Diagnostic& diagnostic) override;
  bool is_cancelled() const override;
  /// Once for each pass. Throws if the passes disagree.
  void set_schema(const Schema& schema);
  void set_survey(std::unique_ptr<Survey> survey);
  /// Waits for room. Throws once the run is cancelled.
  void push(Batch batch);
  /// Only the first call counts.
  void end(perfhost_state state, const std::string& error = {});

  // ---- The readers' side

  perfhost_state wait(std::int32_t until);
  void cancel() { end(PERFHOST_STATE_CANCELLED, "the run was cancelled"); }

  /// A reader's right to the records.
  struct Ticket {
    std::optional<std::deque<Batch>> copy;  ///< of a whole result; else it reads the queue
  };
  /// Nothing if another reader has, or has had, the queue.
  std::optional<Ticket> admit();
  /// Nothing at the end of the records, and once the run has failed.
  std::optional<Batch> next(Ticket& ticket);
  void dismiss(const Ticket& ticket);

  Schema schema() const;
  // Null if there is none; else valid as long as the channel.
  const char* error() const;
  const perfhost_report* report(std::size_t index) const;
  const perfhost_survey* survey() const;

 private:
  struct StoredReport {
    std::string text;
    perfhost_report report{};
  };

  bool is_running() const { return state_ == PERFHOST_STATE_RUNNING; }
  bool is_full() const;
  /// Also returns when the run ends, which an interruption makes it do.
  std::unique_lock<std::mutex> lock_when(const std::function<bool()>& is_met);

  const std::function<bool()> is_interrupted_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;

  perfhost_state state_ = PERFHOST_STATE_RUNNING;
  std::string error_;
  std::deque<StoredReport> told_;
  std::set<std::string_view> told_texts_;
  std::optional<Schema> schema_;
  std::unique_ptr<Survey> survey_;

  std::deque<Batch> queue_;
  std::size_t queued_rows_ = 0;
  bool is_bounded_ = true;
  bool has_paused_ = false;
  bool has_reader_ = false;
  bool has_been_read_ = false;
};

}  // namespace perfhost::host
