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

  /// Nothing unless the head is decorated throughout, but for a few lines of plain words. Some of a
  /// document's own lines may look decorated.
  static std::optional<Undecorator> if_needed(std::string_view head) {
    head = head.substr(0, head_bytes);
    if (head.size() == head_bytes) head = cut_last(head, '\n').before;
    const bool has_hosts = names_hosts(head);
    Undecorator trial(has_hosts);
    int majority = 0;
    for (Halves rest{{}, head}; !rest.after.empty();) {
      rest = cut(rest.after, '\n');
      std::string raw(trim(rest.before));
      std::erase(raw, '\r');
      if (raw.empty()) continue;
      const bool is_decorated = trim(trial.plain(rest.before)) != raw;
      if (!is_decorated && raw.find_first_of(",;|\t{}[]\"") != std::string::npos)
        return std::nullopt;
      // The rows of `name | time` look like the lines of several containers.
      if (trial.has_met_others_ && contains(raw, " | ")) return std::nullopt;
      majority += is_decorated ? 1 : -1;
    }
    return majority > 0 ? std::optional(Undecorator(has_hosts)) : std::nullopt;
  }

  /// The lines that end in `piece`.
  std::string read(std::string_view piece) {
    std::string lines;
    for (std::size_t end = 0; (end = piece.find('\n')) != std::string_view::npos;) {
      unfinished_ += piece.substr(0, end);
      lines += finish();
      if (!is_partial_) lines += '\n';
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
    is_partial_ = false;
    LineCutter pieces(line);
    for (std::string_view piece; pieces.next(piece);) {
      const Origin origin = pieces.strip(piece, has_hosts_);
      is_partial_ = origin.is_partial;
      if (origin_.empty()) origin_ = origin.name;
      if (origin.name.empty() || origin.name == origin_) {
        text += piece;
      } else {
        has_met_others_ = true;
      }
    }
    return text;
  }

  bool has_hosts_;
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
  std::string lines = undecorator->read(head);
  lines += undecorator->finish();
  return lines;
}

}  // namespace perfhost
