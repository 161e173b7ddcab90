#include "library/channel.hpp"

#include <algorithm>
#include <perfhost/text.hpp>

#include "support/failure.hpp"

namespace perfhost::host {
namespace {

constexpr std::size_t max_queued_rows = 65536;
constexpr std::chrono::milliseconds interruption_period{50};

/// Messages quote logs, and the caller may show them on a terminal.
std::string inert(std::string_view message) {
  Names lines;
  for (const std::string_view line : split(message, '\n')) lines.push_back(printable(line));
  return join(lines, "\n");
}

Batch take_front(std::deque<Batch>& batches) {
  Batch batch = std::move(batches.front());
  batches.pop_front();
  return batch;
}

}  // namespace

void Channel::tell(const Diagnostic& diagnostic) {
  std::string text = inert(diagnostic.text);
  const std::scoped_lock lock(mutex_);
  if (told_texts_.contains(text)) return;
  StoredReport& told = told_.emplace_back(StoredReport{std::move(text)});
  told.report = {.struct_size = sizeof told.report,
                 .message = told.text.c_str(),
                 .severity = static_cast<std::int32_t>(diagnostic.severity)};
  told_texts_.insert(told.text);
}

bool Channel::is_cancelled() const {
  const std::scoped_lock lock(mutex_);
  return !is_running();
}

void Channel::set_schema(const Schema& schema) {
  const auto is_same = [](const Field& a, const Field& b) {
    return a.name == b.name && a.type == b.type;
  };
  const std::scoped_lock lock(mutex_);
  if (schema_ && !std::ranges::equal(*schema_, schema, is_same)) {
    throw Error("under for_each, this input gives other columns than the last; run them apart");
  }
  schema_ = schema;
}

void Channel::set_survey(std::unique_ptr<Survey> survey) {
  const std::scoped_lock lock(mutex_);
  survey_ = std::move(survey);
}

bool Channel::is_full() const { return is_bounded_ && queued_rows_ >= max_queued_rows; }

void Channel::push(Batch batch) {
  std::unique_lock lock(mutex_);
  if (is_full()) {
    has_paused_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return !is_full() || !is_running(); });
  }
  if (!is_running()) throw Error(error_);
  queued_rows_ += batch.rows();
  queue_.push_back(std::move(batch));
  changed_.notify_all();
}

void Channel::end(perfhost_state state, const std::string& error) {
  const std::scoped_lock lock(mutex_);
  if (!is_running()) return;
  state_ = state;
  changed_.notify_all();
  if (state == PERFHOST_STATE_DONE) return;
  queue_.clear();
  error_ = inert(error);
}

std::unique_lock<std::mutex> Channel::lock_when(const std::function<bool()>& is_met) {
  while (true) {
    if (!is_cancelled() && is_interrupted_()) cancel();
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, interruption_period, [&] { return !is_running() || is_met(); }))
      return lock;
  }
}

perfhost_state Channel::wait(std::int32_t until) {
  std::unique_lock lock(mutex_);
  if (until == PERFHOST_WAIT_NONE) return state_;
  if (until == PERFHOST_WAIT_END) is_bounded_ = false;
  changed_.notify_all();
  lock.unlock();
  lock = lock_when([&] { return until == PERFHOST_WAIT_READY && has_paused_; });
  return state_;
}

std::optional<Channel::Ticket> Channel::admit() {
  const std::scoped_lock lock(mutex_);
  if (has_reader_ || has_been_read_) return std::nullopt;
  if (state_ == PERFHOST_STATE_DONE) return Ticket{queue_};
  has_reader_ = true;
  return Ticket{};
}

std::optional<Batch> Channel::next(Ticket& ticket) {
  if (ticket.copy) {
    return ticket.copy->empty() ? std::nullopt : std::optional(take_front(*ticket.copy));
  }
  const auto lock = lock_when([&] { return !queue_.empty(); });
  if (queue_.empty()) return std::nullopt;
  has_been_read_ = true;
  queued_rows_ -= queue_.front().rows();
  changed_.notify_all();
  return take_front(queue_);
}

void Channel::dismiss(const Ticket& ticket) {
  if (ticket.copy) return;
  std::unique_lock lock(mutex_);
  has_reader_ = false;
  if (!has_been_read_) return;
  queue_.clear();
  lock.unlock();
  cancel();
}

Schema Channel::schema() const {
  const std::scoped_lock lock(mutex_);
  return schema_.value_or(Schema());
}

const char* Channel::error() const {
  const std::scoped_lock lock(mutex_);
  return is_running() || state_ == PERFHOST_STATE_DONE ? nullptr : error_.c_str();
}

const perfhost_report* Channel::report(std::size_t index) const {
  const std::scoped_lock lock(mutex_);
  return index < told_.size() ? &told_[index].report : nullptr;
}

const perfhost_survey* Channel::survey() const {
  const std::scoped_lock lock(mutex_);
  return state_ == PERFHOST_STATE_DONE && survey_ ? survey_->abi() : nullptr;
}

}  // namespace perfhost::host
