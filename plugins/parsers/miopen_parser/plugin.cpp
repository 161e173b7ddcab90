#include <fmt/format.h>

#include <perfhost/parser.hpp>

#include "command.hpp"
#include "common/base/numbers.hpp"
#include "common/libraries/rocm/commands.hpp"
#include "common/libraries/rocm/line_cache.hpp"
#include "common/libraries/rocm/reading.hpp"

namespace perfhost::rocm::miopen {
namespace {

constexpr std::string_view program = "MIOpenDriver";

/// The driver's commands in a line. Each starts with an operation and a flag.
std::vector<std::vector<std::string_view>> driver_commands(std::string_view line) {
  auto commands = commands_of(line, program);
  std::erase_if(commands, [](const std::vector<std::string_view>& words) {
    return words.size() < 2 || !is_letter(words[0].front()) || !words[1].starts_with('-');
  });
  return commands;
}

bool is_timing(std::string_view line) {
  return contains(line, "Elapsed:") && contains(line, "GPU") && contains(line, "Kernel");
}

std::int64_t repeats_of(std::string_view line) { return consume_count(line, program); }

double elapsed_ms(std::string_view line) {
  const auto after = words(pieces_after(line, "Elapsed:").front());
  const auto time_ms = read_printed_real(after.empty() ? "" : after[0]);
  if (!time_ms || after.size() < 2 || !after[1].starts_with("ms")) throw Malformed("bad time");
  if (*time_ms == 0) throw Malformed("failed run", "a time of 0 ms is no measurement");
  return *time_ms;
}

}  // namespace

class MiopenParser {
 public:
  static constexpr About about{
      "miopen_parser", "Reads MIOpen's command log and MIOpenDriver's output",
      "A command gives a record without a time for each direction that it runs. The searches that "
      "`Find` lines log are not calls. In the driver's output the shape comes from the echoed "
      "command and the time from `Elapsed:`; the `stats:` rows are not read, since some versions "
      "print their values under the wrong headings.\n\n"
      "Convolutions, 2-D pooling, normalisation, activation and softmax get a shape. Other "
      "operations are counted without one."};

  using Options = ReadOption;

  struct Setup : Reading {
    Setup(const Options& options, Binder& binder) : Reading(options, binder, has_results) {}
  };

  static int score(std::string_view head) {
    if (!contains(head, program)) return 0;
    return any_line(head, [](std::string_view line) { return !driver_commands(line).empty(); }) ? 86
                                                                                                : 0;
  }

  MiopenParser(const Setup& setup, const Input& input)
      : reading_(setup), takes_results_(setup.takes_results(input.index)) {}

  void line(std::string_view text, Records<>& records) {
    if (auto* known = script_.is_open() ? nullptr : calls_.find(text)) {
      script_.note_repeated_command(records);
      add_calls(*known, records);
      return;
    }
    const auto whole = script_.read(text, records);
    if (!whole) return;
    if (is_timing(*whole)) {
      read_timing_among_others(*whole, records);
    } else if (const auto commands = driver_commands(*whole); !commands.empty()) {
      script_.note_command(*whole, records);
      read_commands(*whole, commands, records);
    } else if (read_remark(trim(text), records)) {
      records.skip("driver's remark");
    } else {
      script_.other(text, records);
    }
  }

  void finish(Records<>& /*records*/) const { script_.finish(); }

 private:
  struct KnownCall {
    Kernel kernel;
    KernelSlot slot;
  };

  static bool has_results(std::string_view head) {
    return contains(head, "Elapsed:") && any_line(head, is_timing);
  }

  static void add_calls(std::vector<KnownCall>& calls, Records<>& records) {
    for (KnownCall& call : calls) records.add(call.kernel, call.slot, {});
  }

  void read_commands(std::string_view text,
                     const std::vector<std::vector<std::string_view>>& commands,
                     Records<>& records) {
    std::vector<KnownCall> calls;
    const char* previous_end = text.data();
    for (const auto& words : commands) {
      // Up to this command's first word, from that of the one before.
      const std::string_view prefix(std::exchange(previous_end, words.front().data()),
                                    words.front().data());
      if (contains(prefix, "CmdFind") || contains(prefix, "miopenFind")) {
        records.skip("algorithm search");
      } else if (takes_results_) {
        echo_.reset();  // the times below a command that cannot be read are not the last one's
        echo_ = describe_command(words, prefix);
        solution_.clear();
        records.skip("echoed command");
      } else {
        const Command command = describe_command(words, prefix);
        for (const std::string& direction : command.directions) {
          Kernel& kernel = calls.emplace_back(KnownCall{command.kernel, {}}).kernel;
          kernel.direction = direction;
          kernel.calls = repeats_of(text);
        }
      }
    }
    if (!calls.empty()) add_calls(calls_.insert(text, std::move(calls)), records);
  }

  /// Where a newline was lost, a remark or a command stands before or after the timing.
  void read_timing_among_others(std::string_view text, Records<>& records) {
    const std::size_t label = text.find("Elapsed:");
    if (label != text.rfind("Elapsed:")) throw Malformed("two times on one line");
    const std::size_t begin = std::min(text.rfind("GPU", label), label);
    const std::size_t end = std::min(text.find("MIOpen", label), text.size());
    const auto read_other = [&](std::string_view other) {
      read_commands(other, driver_commands(other), records);
      read_remark(trim(other), records);
    };
    read_other(text.substr(0, begin));
    read_timing(text.substr(begin, end - begin), records);
    read_other(text.substr(end));
  }

  void read_timing(std::string_view text, Records<>& records) {
    if (!takes_results_) {
      reading_.skip_result(records);
      return;
    }
    if (!echo_) {
      throw Malformed("time without a command",
                      "the shape is in the `MIOpenDriver ...` line that the driver prints first");
    }
    // Batch normalisation prints its least time, and the mean too if it ran more than once.
    if (contains(text, "Bias") || (contains(text, "Min Time") && !echo_->is_timed_once)) {
      records.skip("other timing");
      return;
    }
    Kernel kernel = echo_->kernel;
    kernel.direction = direction_in(text);
    kernel.impl = std::exchange(solution_, {});
    kernel.device_name = device_name_;
    records.add(kernel, {.time_ms = elapsed_ms(text)});
  }

  bool read_remark(std::string_view text, const Records<>& records) {
    if (const auto models = pieces_after(text, "GPU Model:"); !models.empty()) {
      std::string_view name = trim(cut(models.front(), ';').before);
      if (!consume_while(name, is_digit).empty()) consume(name, " x ");
      device_name_ = name;
    } else if (contains(text, "MIOpen ") && contains(text, "Algorithm:")) {
      solution_ = contains(text, "Solution:") ? cut_last(text, '/').after : "";
    } else if (echo_ && contains(text, "FAILED")) {
      records.warn_at(records.line(), fmt::format("a kernel failed: {}", in_quotes(text)),
                      "verification");
    } else {
      return text.starts_with("stats:") || text.starts_with("Wall-clock Time") ||
             contains(text, "Verifies OK");
    }
    return true;
  }

  const Reading& reading_;
  bool takes_results_;
  Script script_{program};
  LineCache<std::vector<KnownCall>> calls_;
  std::optional<Command> echo_;
  std::string solution_;
  std::string device_name_;
};

}  // namespace perfhost::rocm::miopen

PERFHOST_PARSER(perfhost::rocm::miopen::MiopenParser)
