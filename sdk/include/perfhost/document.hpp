// A table or JSON document that was printed to a console, and so has colours or a prefix on each
// line.
#pragma once

#include <cstddef>
#include <optional>
#include <perfhost/error.hpp>
#include <perfhost/lines.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace perfhost {
namespace detail {

/// Gives the lines of the first process that it meets, and empty ones for those of others.
class Undecorator {
 public:
  static constexpr std::size_t head_bytes = 4096;

  /// Nothing unless every line of the head is decorated. Some of a document's own may look so.
  static std::optional<Undecorator> if_needed(std::string_view head) {
    head = head.substr(0, head_bytes);
    if (head.size() == head_bytes) head = cut_last(head, '\n').before;
    if (trim(head).empty()) return std::nullopt;
    const bool has_hosts = names_hosts(head);
    Undecorator trial(has_hosts);
    for (Halves rest{{}, head}; !rest.after.empty();) {
      rest = cut(rest.after, '\n');
      const std::string_view raw = trim(rest.before);
      if (!raw.empty() && trim(trial.plain(rest.before)) == raw) return std::nullopt;
      // The rows of `name | time` look like the lines of several containers.
      if (trial.has_met_others_ && contains(raw, " | ")) return std::nullopt;
    }
    return Undecorator(has_hosts);
  }

  /// The lines that end in `piece`.
  std::string read(std::string_view piece) {
    std::string lines;
    for (std::size_t end = 0; (end = piece.find('\n')) != std::string_view::npos;) {
      unfinished_ += piece.substr(0, end);
      (lines += finish()) += '\n';
      piece.remove_prefix(end + 1);
    }
    unfinished_ += piece;
    return lines;
  }

  /// A last line that has no end.
  std::string finish() { return plain(std::exchange(unfinished_, {})); }

  /// Throws if what has been read is not one whole document.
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
  explicit Undecorator(bool has_hosts) : has_hosts_(has_hosts) {}

  std::string plain(std::string_view line) {
    std::string text;
    LineCutter pieces(line);
    for (std::string_view piece; pieces.next(piece);) {
      const std::string origin = strip_prefixes(piece, has_hosts_).name();
      if (origin_.empty()) origin_ = origin;
      if (origin.empty() || origin == origin_) {
        text += piece;
      } else {
        has_met_others_ = true;
      }
    }
    return text;
  }

  bool has_hosts_;
  bool has_met_others_ = false;
  std::string origin_;
  std::string unfinished_;
};

}  // namespace detail

/// The head of an input as a parser's bytes() would get it. For peeking.
inline std::string undecorated(std::string_view head) {
  auto undecorator = detail::Undecorator::if_needed(head);
  if (!undecorator) return std::string(head);
  std::string lines = undecorator->read(head);
  lines += undecorator->finish();
  return lines;
}

}  // namespace perfhost
