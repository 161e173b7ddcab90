#include <fmt/format.h>

#include <perfhost/transform.hpp>

#include "cache.hpp"
#include "common/libraries/benchdnn/command.hpp"
#include "process.hpp"

namespace perfhost::benchdnn {
namespace {

/// The mean in `total perf: min(ms):X avg(ms):Y`, which every version prints. A problem that was
/// skipped shows 0 there.
std::optional<double> mean_ms_in(std::string_view output) {
  const std::size_t total = output.rfind("total perf:");
  const std::size_t mean = output.find("avg(ms):", total);
  if (mean == std::string_view::npos) return std::nullopt;
  std::string_view rest = cut(output.substr(mean), ':').after;
  const auto time_ms = to_double(consume_while(rest, [](char c) { return !is_space(c); }));
  return time_ms > 0 && std::isfinite(*time_ms) ? time_ms : std::nullopt;
}

/// Empty if the problem ran.
std::string_view fault_of(const Ending& ending) {
  if (ending.how == Ending::How::timed_out) return "timed out";
  if (ending.how == Ending::How::killed) return "crashed";
  if (ending.code != 0 || contains(ending.output, ":FAILED")) return "failed";
  if (contains(ending.output, ":SKIPPED") || contains(ending.output, ":UNIMPLEMENTED")) {
    return "skipped";
  }
  return mean_ms_in(ending.output) ? "" : "gave no time";
}

}  // namespace

class Replay {
 public:
  static constexpr About about{
      "benchdnn_replay", "Runs each oneDNN problem again in benchdnn, and adds its time",
      R"(benchdnn runs once for each distinct problem among the executions, one at a time, with no
shell. It takes about three seconds for each unless `budget_ms` says otherwise. A problem that it
skips, fails or does not finish gets null, and is counted. Without a benchdnn on PATH only the cache
gives times.

The cache is keyed by the arguments alone, so keep one for each machine and build of oneDNN.
A pipeline that names a `program` runs it.)"};

  struct Options {
    std::optional<std::string> program;
    double timeout_s = 60;
    std::optional<Path> cache;
    std::optional<std::int64_t> budget_ms;
    std::optional<std::string> engine;
    std::optional<std::string> version = "3.11";
    void declare(auto& option) {
      option("program", program, "the benchdnn to run; by default the one on PATH");
      option("timeout_s", timeout_s, "seconds after which a problem is given up");
      option("cache", cache, "file that keeps measured times for later runs");
      option("budget_ms", budget_ms, "how long benchdnn repeats each problem; 10 or more");
      option("engine", engine, "where to run; by default where the record ran")
          .choices({"cpu", "gpu"});
      option("version", version, "the program's version; 3.11 also suits later ones");
    }
  };

  struct Out {
    std::optional<double> replay_ms;
    void declare(auto& column) {
      column("replay_ms", replay_ms, "mean time of one call in benchdnn", Fold::mean);
    }
  };

  Replay(Options options, Binder& binder)
      : options_(std::move(options)),
        stage_(binder.stage()),
        commands_(binder, {read_version_option(options_.version), options_.engine}),
        event_(binder.read("event")) {
    if (!(options_.timeout_s > 0)) throw OptionError("timeout_s", "timeout_s must be above 0");
    if (options_.budget_ms.value_or(10) < 10)
      throw OptionError("budget_ms", "budget_ms must be 10 or more");
    find_benchdnn(binder);
    if (options_.cache) times_ = read_cache(options_.cache->value);
    const auto earlier = find_column(binder.pass_through(), "replay_ms");
    replay_ms_ = earlier ? *earlier : binder.add<Out>();
  }

  void consume(const Batch& batch) {
    if (!stage_.is_wanted(replay_ms_)) return stage_.emit(batch);
    commands_.load(batch);
    std::vector<const std::optional<double>*> by_command(commands_.size());
    std::vector<const std::optional<double>*> by_row(batch.rows());
    std::vector<Times::value_type*> pending;
    const Cells events = batch[event_];
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (events.is_null(row) || events.text(row) != "exec") continue;
      if (commands_[row].driver.empty()) {
        refusals_.add(commands_[row].refusal);
        continue;
      }
      const auto*& time = by_command[commands_.index_of(row)];
      if (time == nullptr) {
        const auto [entry, is_new] = times_.try_emplace(commands_[row].line());
        if (is_new) pending.push_back(&*entry);
        time = &entry->second;
      }
      by_row[row] = time;
    }

    problems_ += pending.size();
    for (Times::value_type* entry : pending) entry->second = measure(entry->first);

    ColumnBuilder column(Type::real);
    for (const auto* time : by_row) column.append(time != nullptr ? Value(*time) : Value());
    Batch replayed = batch;
    replayed.set(replay_ms_, column.finish());
    stage_.emit(replayed);
  }

  void finish() const {
    if (program_.empty()) {
      if (problems_ == 0) return;
      stage_.warn(
          "benchdnn is not on PATH, so its times are empty; build it with oneDNN "
          "(tests/benchdnn), then put it on PATH or give its path");
      return;
    }
    if (faults_.total() > 0) {
      stage_.warn(fmt::format("{} of {} problems have no time ({}); the first: {}", faults_.total(),
                              problems_, faults_.text(), first_fault_));
    }
    if (refusals_.total() > 0)
      stage_.note(fmt::format("records not replayed: {}", refusals_.text()));
  }

 private:
  void find_benchdnn(const Binder& binder) {
    std::string name = options_.program.value_or("benchdnn");
    if (contains(name, "/")) name = binder.resolve_path("program", name);
    program_ = find_program(name);
    if (program_.empty() && options_.program) {
      throw OptionError(
          "program",
          fmt::format("cannot run {}; give the path of the benchdnn program, or leave it out",
                      in_quotes(name)));
    }
  }

  std::optional<double> measure(const std::string& line) {
    if (program_.empty()) return std::nullopt;
    const auto [driver, arguments] = cut(line, ' ');
    std::vector<std::string> command{program_, std::string(driver), "--mode=P"};
    if (options_.budget_ms)
      command.push_back("--max-ms-per-prb=" + std::to_string(*options_.budget_ms));
    for (const std::string_view word : split(arguments, ' ')) command.emplace_back(word);
    const Ending ending =
        run_program(command, options_.timeout_s, [&] { stage_.progress(done_, problems_); });
    stage_.progress(++done_, problems_);

    if (const std::string fault(fault_of(ending)); !fault.empty()) {
      faults_.add(fault);
      if (!first_fault_.empty()) return std::nullopt;
      first_fault_ = fmt::format("benchdnn {} {}", line, fault);
      const std::string_view said = cut(trim(ending.output), '\n').before;
      if (!said.empty()) first_fault_ += fmt::format(", saying {}", in_quotes(said));
      return std::nullopt;
    }
    const auto time_ms = mean_ms_in(ending.output);
    if (options_.cache) append_to_cache(options_.cache->value, line, *time_ms);
    return time_ms;
  }

  Options options_;
  Stage& stage_;
  Commands commands_;
  std::size_t event_;
  std::size_t replay_ms_ = no_column;
  std::string program_;
  Times times_;
  std::size_t problems_ = 0;  // that the cache did not have
  std::size_t done_ = 0;
  Tally faults_;
  Tally refusals_;
  std::string first_fault_;
};

}  // namespace perfhost::benchdnn

PERFHOST_TRANSFORM(perfhost::benchdnn::Replay)
