// Calls that are written out on a line: shell commands, and the flow mappings of profile logs.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/text.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/libraries/rocm/arguments.hpp"

namespace perfhost::rocm {

/// Removes the count that `uniq -c` puts first, and gives it, or else 1. A number that is not
/// padded as `uniq` pads counts only if `marker` is in the word after it and after a launcher's
/// prefix.
std::int64_t consume_count(std::string_view& line, std::string_view marker);

/// What follows each `marker`, up to the next one; there are several where a newline was lost.
std::vector<std::string_view> pieces_after(std::string_view line, std::string_view marker);

/// The words that follow each mention of `program`, up to a redirection, pipe or comment. Throws
/// Malformed if a later command has a count of its own.
std::vector<std::vector<std::string_view>> commands_of(std::string_view line,
                                                       std::string_view program);

/// Gives the name under which a flag, without its dashes, is kept.
using FlagName = std::string (*)(std::string_view flag);

/// `--name value`, `--name=value` and `-n value`. A flag with no value is a switch, and is "true".
Arguments parse_flags(const std::vector<std::string_view>& command, FlagName name_of);

/// The pairs of `name: value, ... }`. They need not be valid YAML. Throws Malformed if it is cut.
Arguments parse_mapping(std::string_view text, FlagName name_of);

/// The lines of a shell script: comments are left out, and a backslash continues a command.
class Script {
 public:
  explicit Script(std::string_view program) : program_(program) {}

  /// What there is to read, valid until the next call. Other lines are accounted for.
  std::optional<std::string_view> read(std::string_view line, auto& records) {
    const auto whole = join(line);
    if (whole && !trim(*whole).starts_with('#')) return whole;
    records.skip(whole ? "comment" : "continued");
    return std::nullopt;
  }
  /// The current line has given a call.
  void note_command(std::string_view line, const auto& records) {
    note_repeated_command(records);
    if (!has_late_count(line)) return;
    records.warn_at(records.line(),
                    "the number before this command is not taken as its count, since other text "
                    "precedes it; if it is one, remove that text",
                    "late count");
  }
  void note_repeated_command(const auto& records) { last_command_ = records.line(); }
  /// Accounts for a line that the parser does not know. A console may have wrapped a command.
  void other(std::string_view line, auto& records) const {
    if (!is_wrapped(line, records.line())) {
      records.foreign(line);
      return;
    }
    records.malformed("wrapped command",
                      "the command above was read without these flags; join the lines, or record "
                      "the log again without wrapping");
  }
  /// Whether the next line continues a command.
  bool is_open() const { return is_open_; }
  /// Throws Malformed if the last command was to be continued.
  void finish() const;

 private:
  std::optional<std::string_view> join(std::string_view line);
  bool is_wrapped(std::string_view line, std::int64_t number) const;
  /// Whether a number that is padded as `uniq -c` pads stands between other text and the program.
  bool has_late_count(std::string_view line) const;

  std::string_view program_;
  std::string text_;
  bool is_open_ = false;
  std::optional<std::int64_t> last_command_;  // its line
};

}  // namespace perfhost::rocm
