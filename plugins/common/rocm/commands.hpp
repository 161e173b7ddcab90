// Calls that are written out on a line: shell commands, and the flow mappings of profile logs.
#pragma once

#include <cstdint>
#include <optional>
#include <perfhost/text.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/rocm/arguments.hpp"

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
    const bool is_comment = whole && trim(*whole).starts_with('#');
    if (whole && !is_comment && is_wrapped(*whole)) {
      records.malformed("wrapped command",
                        "the command above was read without these flags; join the lines, or record "
                        "the log again without wrapping");
      return std::nullopt;
    }
    if (whole && !is_comment) return whole;
    records.skip(whole ? "comment" : "continued");
    return std::nullopt;
  }
  /// Whether the next line continues a command.
  bool is_open() const { return is_open_; }
  /// Throws Malformed if the last command was to be continued.
  void finish() const;

 private:
  std::optional<std::string_view> join(std::string_view line);
  /// Whether the line has the flags that a console has moved off the command above.
  bool is_wrapped(std::string_view line);

  std::string_view program_;
  std::string text_;
  bool is_open_ = false;
  bool follows_command_ = false;
};

}  // namespace perfhost::rocm
