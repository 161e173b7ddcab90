// The phases of a chunk, in an OrderedQueue:
//
//   read      in order
//   guess     in parallel: parse, on the guess that the latest known state still holds
//   settle    in order: parse again if the guess was wrong (a serial parser parses here)
//   spread    in parallel: the row transforms
//   commit    in order: diagnostics, stateful transforms and sinks
#include "engine/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "engine/intake.hpp"
#include "engine/ledger.hpp"
#include "engine/ordered_queue.hpp"
#include "support/threads.hpp"

namespace perfhost::host {
namespace {

class StageReader {
 public:
  StageReader(const Plan& plan, std::size_t index, Flow& flow, const PlanContext& context,
              const Tuning& tuning)
      : node_(plan.nodes[index]), index_(index), flow_(flow), context_(context), tuning_(tuning) {
    for (const Reading& reading : node_.readings)
      total_bytes_ += reading.source->size().value_or(0);
    if (node_.stage.start_after) start_after_ = node_.stage.start_after->texts().front();
  }

  Account read() {
    const std::size_t threads = useful_threads();
    Queue queue([this] { return next_task(); },
                {phase(false, &StageReader::guess), phase(true, &StageReader::settle),
                 phase(false, &StageReader::spread), phase(true, &StageReader::commit)},
                threads + 4, flow_.tasks());
    run_on_threads(threads, [&] {
      ThreadState thread;
      queue.work(thread);
    });
    queue.rethrow_failure();
    if (account_.records == 0) {
      left_out_.insert(left_out_.end(), passed_over_.begin(), passed_over_.end());
      throw NothingToRead(join(left_out_, "\n"));
    }
    for (const std::string& reason : passed_over_)
      context_.diagnostics.tell(Severity::note, reason);
    for (const std::string& fault : left_out_) {
      context_.diagnostics.tell(Severity::warning,
                                fmt::format("{}; the run goes on without it", fault));
    }
    return account_;
  }

 private:
  /// One input while its chunks are under way.
  struct Progress {
    Progress(const Node& node, const Reading& of, const PlanContext& context)
        : reading(of), instance(node.instances[of.parser]), ledger(node, of, context) {}

    bool is_parallel() const { return instance.plugin.has_flag(PERFHOST_PARALLEL); }
    bool takes_file() const { return instance.takes_file(reading.index); }
    bool reads_lines() const {
      return !takes_file() && !instance.plugin.has_flag(PERFHOST_RAW_BYTES);
    }

    const Reading& reading;
    const Instance& instance;
    // For `settle`:
    std::string state;  // also read for guesses, under guess_mutex_
    std::int64_t lines = 0;
    std::int64_t dropped_lines = 0;
    std::string unsearched;  // the end of the last chunk, for a start_after that spans two
    bool is_in_line = false;
    std::unique_ptr<ParserWorker> serial_worker;
    std::exception_ptr failure;
    // For `commit`:
    Ledger ledger;
  };

  struct Task {
    std::shared_ptr<Progress> input;
    Chunk chunk;
    std::optional<std::string> guess;  // the state in which `parsed` was made
    std::int64_t newlines = 0;         // for a serial parser, which does not count them
    Parsed parsed;
    IntakeRules rules;
    PendingOutput pending;
    std::int64_t records = 0;
    std::exception_ptr failure;  // raised in its turn, so that the first in the input wins
  };

  /// What a thread keeps from chunk to chunk.
  using ThreadState = std::map<const Instance*, std::unique_ptr<ParserWorker>>;
  using Queue = OrderedQueue<Task, ThreadState>;

  Queue::Phase phase(bool is_ordered, void (StageReader::*run)(Task&, ThreadState&)) {
    return {is_ordered, [this, run](Task& task, ThreadState& thread) {
              const ActivityScope activity(task.input->reading.source->name().c_str(),
                                           task.chunk.offset);
              try {
                (this->*run)(task, thread);
              } catch (...) {
                for (const Reading& reading : node_.readings) reading.source->abandon();
                throw;
              }
            }};
  }

  std::size_t useful_threads() const {
    const auto has_size = [&](const Reading& reading) {
      return reading.source->size().has_value();
    };
    const bool is_small = std::all_of(node_.readings.begin(), node_.readings.end(), has_size) &&
                          total_bytes_ < static_cast<std::int64_t>(tuning_.chunking.bytes / 16);
    return is_small ? 1 : tuning_.threads;
  }

  static void attempt(Task& task, auto&& step) {
    try {
      if (!task.failure) step();
    } catch (...) {
      task.failure = std::current_exception();
    }
  }

  std::optional<Task> next_task() {
    if (!chunker_ && next_reading_ == node_.readings.size()) return std::nullopt;
    if (!chunker_) {
      current_ = std::make_shared<Progress>(node_, node_.readings[next_reading_++], context_);
      if (!start_after_.empty()) current_->dropped_lines = IntakeRules::all_lines;
    }
    Task task{current_};
    Source& source = *current_->reading.source;
    if (current_->takes_file()) {
      task.chunk = {.bytes = "", .consumed = source.size().value_or(0), .is_last = true};
      return task;
    }
    const ActivityScope activity(source.name().c_str(), 0);
    try {
      Chunking chunking = tuning_.chunking;
      chunking.whole_lines = current_->reads_lines();
      if (!current_->is_parallel()) chunking.mapped_factor = 1;
      if (!chunker_) chunker_ = source.open(chunking);
      task.chunk = chunker_->next();
    } catch (const InputFailure& fault) {
      task.failure =
          std::make_exception_ptr(InputFailure(fmt::format("{}: {}", source.name(), fault.what())));
      task.chunk.is_last = true;
    }
    if (task.chunk.is_last) chunker_.reset();
    return task;
  }

  Parsed parse_in_parallel(const Task& task, std::string_view state, ThreadState& thread) {
    const Instance& instance = task.input->instance;
    std::unique_ptr<ParserWorker> worker = std::move(thread[&instance]);  // lost if it fails
    if (!worker)
      worker = std::make_unique<ParserWorker>(instance, context_.data_directory, flow_.tasks());
    Parsed parsed = worker->parse(task.chunk.bytes, state, 1, task.input->reading.index);
    thread[&instance] = std::move(worker);
    return parsed;
  }

  void guess(Task& task, ThreadState& thread) {
    task.chunk.fetch_pages();
    if (!task.input->is_parallel()) task.newlines = count_newlines(task.chunk.bytes);
    if (!task.input->is_parallel() || task.chunk.bytes.empty()) return;
    std::unique_lock lock(guess_mutex_);
    std::string state = task.input->state;
    lock.unlock();
    try {
      task.parsed = parse_in_parallel(task, state, thread);
      task.guess = std::move(state);
    } catch (const Failure&) {
      task.guess.reset();  // settle() meets the fault again if it is real
    }
  }

  void settle(Task& task, ThreadState& thread) {
    if (!task.failure)
      task.failure = task.input->failure;  // a parser that failed is not called again
    attempt(task, [&] { parse_for_good(task, thread); });
    task.input->failure = task.failure;
  }

  void parse_for_good(Task& task, ThreadState& thread) {
    Progress& input = *task.input;
    const std::string_view bytes = task.chunk.bytes;
    if (input.dropped_lines == IntakeRules::all_lines) find_start(input, bytes);
    task.rules = {input.is_parallel() ? input.lines : 0, input.dropped_lines};
    if (bytes.empty() && !input.takes_file()) return;
    if (input.is_parallel()) {
      if (task.guess != input.state) task.parsed = parse_in_parallel(task, input.state, thread);
    } else {
      if (!input.serial_worker) {
        input.serial_worker =
            std::make_unique<ParserWorker>(input.instance, context_.data_directory, flow_.tasks());
      }
      task.parsed =
          input.serial_worker->parse(bytes, input.state, input.lines + 1, input.reading.index);
      task.parsed.lines =
          task.newlines + (task.chunk.is_last && !bytes.empty() && !bytes.ends_with('\n') ? 1 : 0);
    }
    input.lines += task.parsed.lines;
    input.is_in_line = !bytes.ends_with('\n');
    const std::scoped_lock lock(guess_mutex_);
    if (task.parsed.notes.state) input.state = *task.parsed.notes.state;
  }

  void find_start(Progress& input, std::string_view bytes) const {
    std::string& text = input.unsearched;
    const auto carried = text.size();
    text += bytes;
    if (const std::size_t at = text.find(start_after_); at != std::string::npos) {
      input.dropped_lines =
          input.lines + count_newlines(bytes.substr(0, at - std::min(at, carried))) + 1;
    }
    text.erase(0, text.size() - std::min(text.size(), start_after_.size()));
  }

  void spread(Task& task, ThreadState& /*thread*/) {
    task.chunk.drop_pages();
    attempt(task, [&] {
      for (const Batch& batch : std::exchange(task.parsed.batches, {})) spread_batch(task, batch);
    });
  }

  void spread_batch(Task& task, const Batch& batch) {
    const Batch records = take_in(batch, node_, task.input->reading, task.rules, task.parsed);
    task.records += static_cast<std::int64_t>(records.rows());
    if (records.rows() > 0) flow_.spread(index_, records, task.pending);
  }

  void commit(Task& task, ThreadState& /*thread*/) {
    Progress& input = *task.input;
    try {
      if (task.failure) std::rethrow_exception(task.failure);
      deliver(task);
      if (task.chunk.is_last) finish_input(task);
    } catch (const NothingToRead& fault) {
      if (!context_.policy.may_be_foreign(*input.reading.source)) {
        if (node_.readings.size() == 1) throw;
        throw NothingToRead(std::string(fault.what()) + go_on_hint);
      }
      left_out_.emplace_back(fault.what());
    } catch (const InputFailure& fault) {
      if (!context_.policy.keep_going) {
        if (node_.readings.size() == 1) throw;
        throw InputFailure(std::string(fault.what()) + go_on_hint);
      }
      const std::int64_t records = input.ledger.account().records;
      left_out_.push_back(records > 0 ? fmt::format("{} ({} before that count)", fault.what(),
                                                    counted(records, "record"))
                                      : fault.what());
    }
    if (task.chunk.is_last) {
      input.reading.source->release();
      input.ledger.account().inputs = input.ledger.account().records > 0 ? 1 : 0;
      account_.add(input.ledger.account());
    }
  }

  void deliver(Task& task) {
    Ledger& ledger = task.input->ledger;
    ledger.enter(task.parsed, task.rules.line_base);
    ledger.account().lines += task.parsed.lines;
    ledger.account().bytes +=
        task.input->takes_file() ? task.chunk.consumed : std::ssize(task.chunk.bytes);
    ledger.account().records += std::exchange(task.records, 0);
    task.parsed = {};
    flow_.deliver(std::exchange(task.pending, {}));
    done_bytes_ += std::exchange(task.chunk.consumed, 0);
    context_.diagnostics.listener().progress({}, done_bytes_, total_bytes_);
  }

  void finish_input(Task& task) {
    Progress& input = *task.input;
    task.chunk.bytes = {};
    if (const auto worker = std::move(input.serial_worker)) {
      task.parsed = worker->finish([&](const Batch& batch) {
        spread_batch(task, batch);
        deliver(task);
      });
      deliver(task);
    }
    input.ledger.close(input.reads_lines() && input.is_in_line,
                       input.dropped_lines == IntakeRules::all_lines);
    if (const auto& reason = input.ledger.passed_over()) passed_over_.push_back(*reason);
  }

  static constexpr const char* go_on_hint = "; --keep-going reads the other inputs";

  const Node& node_;
  std::size_t index_;
  Flow& flow_;
  const PlanContext& context_;
  const Tuning& tuning_;
  std::string start_after_;
  std::int64_t total_bytes_ = 0;

  // For `read`:
  std::size_t next_reading_ = 0;

  std::shared_ptr<Progress> current_;
  std::unique_ptr<Chunker> chunker_;

  std::mutex guess_mutex_;

  // For `commit`:
  Account account_;
  Names left_out_;
  Names passed_over_;
  std::int64_t done_bytes_ = 0;
};

}  // namespace

Account read_inputs(const Plan& plan, std::size_t node, Flow& flow, const PlanContext& context,
                    const Tuning& tuning) {
  return StageReader(plan, node, flow, context, tuning).read();
}

}  // namespace perfhost::host
