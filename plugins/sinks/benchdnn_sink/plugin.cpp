#include <fmt/format.h>

#include <algorithm>
#include <perfhost/sink.hpp>

#include "common/base/interner.hpp"
#include "common/libraries/benchdnn/command.hpp"

namespace perfhost::benchdnn {

class Sink {
 public:
  static constexpr About about{
      "benchdnn_sink", "Writes the benchdnn arguments that reproduce each oneDNN record",
      R"(One line for each record, with its data types, layouts, strides, flags and attributes. To
time one, put `--mode=P` after its first word. Records that benchdnn cannot repeat are counted by
reason: kinds without a driver, sizes given at run time, unknown post-ops.

Values that a log does not hold are invented: scale 0.5, zero point 1, dropout probability 0.5.
0.x logs name no types, so f32 is assumed unless the implementation says otherwise. Logs older than
2.0 are written for benchdnn 2.0, and logs that name no version for 3.11. The `sdpa` driver needs
benchdnn 3.13.)"};

  struct Options {
    OutputPath path{"-"};
    bool split = false;
    bool unique = false;
    bool batch = false;
    std::optional<std::string> version;
    void declare(auto& option) {
      option("path", path, "file to write; - is standard output");
      option("split", split, "group lines under their driver, in the files PATH.DRIVER");
      option("unique", unique, "write each problem once, that with most execution time first");
      option("batch", batch, "as split, in the form that `benchdnn --DRIVER --batch=` reads");
      option("version", version, version_help);
    }
  };

  struct Weight {
    std::optional<std::string_view> event;
    std::optional<double> time_ms, calls;
    void declare(auto& column) {
      column("event", event, if_present);
      column("time_ms", time_ms, if_present);
      column("calls", calls, if_present);
    }
  };

  Sink(Options options, Binder& binder)
      : options_(std::move(options)),
        stage_(binder.stage()),
        commands_(binder, {.version = read_version_option(options_.version)}),
        weights_(binder.reader<Weight>()) {
    binder.read("mds");  // without oneDNN's columns there would be nothing to write
    if (!is_grouped()) stage_.output(options_.path);
  }

  void consume(const Batch& batch) {
    commands_.load(batch);
    std::vector<std::size_t> places(commands_.size(), unplaced);
    std::size_t row = 0;
    weights_.for_each(batch, [&](const Weight& weight) {
      const Command& command = commands_[row];
      std::size_t& place = places[commands_.index_of(row++)];
      if (command.driver.empty()) return refusals_.add(command.refusal);
      if (!options_.unique) return write(command);
      if (place == unplaced) place = place_of(command);
      if (weight.event == "create") return;
      distinct_[static_cast<Id>(place)].total_ms +=
          weight.time_ms.value_or(0) * weight.calls.value_or(1);
    });
  }

  void finish() {
    auto problems = distinct_.release();
    std::ranges::stable_sort(problems, std::greater{}, &Distinct::total_ms);
    for (const Distinct& problem : problems) write(problem.command);
    for (const Group& group : groups_) {
      if (group.file == nullptr) stage_.output(options_.path) << group.text;
    }
    if (options_.batch && !groups_.empty()) advise_on_batches();
    if (refusals_.total() > 0)
      stage_.warn(fmt::format("records without a benchdnn line: {}", refusals_.text()));
  }

 private:
  static constexpr std::size_t unplaced = no_column;

  struct Distinct {
    Command command;
    double total_ms = 0;
  };

  /// The lines of one driver go to its file, or wait for their turn on standard output.
  struct Group {
    std::string_view driver;
    Output* file = nullptr;
    std::string text;

    void add(const std::string& line) {
      if (file != nullptr) {
        *file << line << '\n';
      } else {
        text.append(line) += '\n';
      }
    }
  };

  bool is_grouped() const { return options_.split || options_.batch; }

  Id place_of(const Command& command) {
    return distinct_.intern(command.line(), [&] { return Distinct{command}; });
  }

  Group& group_of(std::string_view driver) {
    const auto known = std::ranges::find(groups_, driver, &Group::driver);
    if (known != groups_.end()) return *known;
    Group& group = groups_.emplace_back(Group{driver});
    if (options_.path.value != "-") {
      group.file = &stage_.output({(options_.path.value + '.').append(driver)});
    }
    // benchdnn refuses a driver's name within a batch file.
    if (!options_.batch) group.add(std::string("--").append(driver));
    if (options_.batch && group.file == nullptr) group.add(std::string("# ").append(driver));
    return group;
  }

  void write(const Command& command) {
    if (is_grouped()) return group_of(command.driver).add(command.arguments);
    stage_.output(options_.path) << "--" << command.driver << ' ' << command.arguments << '\n';
  }

  void advise_on_batches() const {
    const Group& first = groups_.front();
    if (first.file != nullptr) {
      stage_.note(
          fmt::format("run each file under its driver, as in: benchdnn --{} --mode=P --batch={}",
                      first.driver, first.file->path()));
    } else if (groups_.size() > 1) {
      stage_.warn(
          "a batch file holds one driver's problems; name an output to get a file for each");
    }
  }

  Options options_;
  Stage& stage_;
  Commands commands_;
  Reader<Weight> weights_;
  Interner<Distinct> distinct_;  // by line
  std::vector<Group> groups_;
  Tally refusals_;
};

}  // namespace perfhost::benchdnn

PERFHOST_SINK(perfhost::benchdnn::Sink)
