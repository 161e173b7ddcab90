// A table or JSON document that was printed to a console, and so has colours or a prefix on each
// line.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <perfhost/error.hpp>
#include <perfhost/lines.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace perfhost {
namespace detail {

/// Gives the lines of the process that prints the document.
class Undecorator {
 public:
  static constexpr std::size_t head_bytes = 4096;

  /// What to do at a line of another process's document.
  enum class Others : std::uint8_t { skip, stop };

  /// Some of a document's own lines may look decorated, so this gives nothing unless all of the
  /// head's do. Among prefixes that name a process, the launcher may have a few lines of prose.
  static std::optional<Undecorator> if_needed(std::string_view head) {
    head = head.substr(0, head_bytes);
    if (head.size() == head_bytes) head = cut_last(head, '\n').before;
    Undecorator trial({names_hosts(head)});
    int decorated = 0;
    int plain = 0;
    for (Halves rest{{}, head}; !rest.after.empty();) {
      rest = cut(rest.after, '\n');
      std::string raw(trim(rest.before));
      std::erase(raw, '\r');
      if (raw.empty()) continue;
      const bool is_decorated = trim(trial.undecorate(rest.before)) != raw;
      if (!is_decorated && !is_prose(raw)) return std::nullopt;
      ++(is_decorated ? decorated : plain);
    }
    // The rows of `name | time` look like lines of prose from several containers.
    const bool may_be_own_text = plain > 0 || contains(head, " | ");
    if (decorated <= plain || (may_be_own_text && trial.origin_.empty())) return std::nullopt;
    if (trial.has_met_others_ && contains(head, " | ") && !contains(head, "{")) return std::nullopt;
    // What only some lines have beyond that is the text of their first cell.
    return Undecorator({trial.rules_.has_hosts, trial.min_prefixes_});
  }

  /// The lines that end in `piece`.
  std::string read(std::string_view piece, Others others) {
    std::string lines;
    for (std::size_t end = 0; (end = piece.find('\n')) != std::string_view::npos;) {
      unfinished_ += piece.substr(0, end);
      const std::string line = finish();
      if (has_met_others_ && others == Others::stop) return lines;
      lines.append(line).append(is_partial_ ? "" : "\n");
      piece.remove_prefix(end + 1);
    }
    unfinished_ += piece;
    return lines;
  }

  /// A last line that has no end.
  std::string finish() { return undecorate(std::exchange(unfinished_, {})); }

  /// Throws if the document cannot be read any further.
  void check() const {
    if (has_met_others_) {
      throw Error("line prefixes name other ranks than " + in_quotes(origin_) +
                  ", but a table or trace is that of one; split the input by rank");
    }
    if (unfinished_.size() > std::size_t{64} << 20U) {
      throw Error("a line with colour codes or a prefix is longer than 64 MiB; remove them first");
    }
  }

 private:
  explicit Undecorator(PrefixRules rules) : rules_(rules) {}

  static bool is_prose(std::string_view line) {
    return line.find_first_of(",;|\t{}[]\"") == std::string_view::npos;
  }

  std::string undecorate(std::string_view line) {
    std::string text;
    is_partial_ = false;
    LineCutter pieces(line);
    for (std::string_view piece; pieces.next(piece);) {
      const Origin origin = pieces.strip(piece, rules_);
      is_partial_ = origin.is_partial;
      if (origin.prefixes > 0 || !is_prose(piece))
        min_prefixes_ = std::min(min_prefixes_, origin.prefixes);
      if (origin_.empty() && !is_prose(piece)) origin_ = origin.name;
      if (origin.name.empty() || origin_.empty() || origin.name == origin_) {
        text += piece;
      } else if (!is_prose(piece)) {
        has_met_others_ = true;
      }
    }
    return text;
  }

  PrefixRules rules_;
  int min_prefixes_ = rules_.most_prefixes;
  bool has_met_others_ = false;
  bool is_partial_ = false;  // the last line
  std::string origin_;
  std::string unfinished_;
};

}  // namespace detail

/// The head of an input as a parser's bytes() would get it. For peeking.
inline std::string undecorated(std::string_view head) {
  auto undecorator = detail::Undecorator::if_needed(head);
  if (!undecorator) return std::string(head);
  std::string lines = undecorator->read(head, detail::Undecorator::Others::skip);
  lines += undecorator->finish();
  return lines;
}

}  // namespace perfhost
