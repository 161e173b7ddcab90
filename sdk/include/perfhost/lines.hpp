// Lines as a program printed them, whatever terminal or log driver they passed through.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <perfhost/detail/cleaning.hpp>
#include <perfhost/prefix.hpp>
#include <perfhost/text.hpp>
#include <set>
#include <string>
#include <string_view>

namespace perfhost {
namespace detail {

/// Cuts text into lines and cleans them. A carriage return, as progress bars print, also ends a
/// line, but does not advance the line number.
class LineCutter {
 public:
  explicit LineCutter(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  /// The line is valid until the next call.
  bool next(std::string_view& line) {
    if (!pieces_.empty()) [[unlikely]] {
      is_later_piece_ = true;
      return next_piece(line);
    }
    if (at_ == end_) return false;
    return take_clean(find_control(at_, end_), line) || next_unclean(line);
  }

  /// As next(), but only if the line is clean and has `text` at `column`. That text, which holds
  /// no line end, is then compared rather than searched.
  bool next_with(std::string_view text, std::size_t column, std::string_view& line) {
    constexpr std::size_t block = 16;
    if (!pieces_.empty() || static_cast<std::size_t>(end_ - at_) < column + text.size() + block)
      return false;
    const char* const start = at_ + column;
    return std::memcmp(start, text.data(), text.size()) == 0 &&
           find_control<1>(at_, at_ + ((column + block - 1) / block * block)) >= start &&
           take_clean(find_control<1>(start + text.size(), end_), line);
  }

  /// Lines begun so far.
  std::int64_t count() const { return count_; }
  /// Whether the current line needed no cleaning.
  bool is_as_written() const { return count_ != unclean_count_; }
  /// Whether it follows a carriage return.
  bool is_later_piece() const { return !is_as_written() && is_later_piece_; }
  /// Counted from 0: a line that starts as gzip or zstd data do.
  std::optional<std::int64_t> archive_line() const { return archive_line_; }

  /// Removes the prefixes of the current line. A progress bar starts with a carriage return, so
  /// prefixes that stand alone before one hold for the rest of their line.
  Origin strip(std::string_view& line, PrefixRules rules) {
    Origin found = strip_prefixes(line, rules);
    if (is_as_written()) return found;
    if (!is_later_piece_) {
      origin_ = line.empty() ? found.name : "";
    } else if (found.name.empty()) {
      found.name = origin_;
    }
    found.is_partial = (found.is_partial || is_partial_) && pieces_.empty();
    return found;
  }

  /// Whether the text ends within the current line.
  bool lacks_newline() const { return at_ == end_ && pieces_.empty() && !is_line_end(end_[-1]); }

 private:
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

  /// Takes the line if `stop`, its first control character, is its end.
  bool take_clean(const char* stop, std::string_view& line) {
    const char* const newline = stop != end_ && *stop == '\r' ? stop + 1 : stop;
    if (newline == end_ || *newline != '\n' || *at_ == '{' || *at_ == utf8_mark.front())
        [[unlikely]]
      return false;
    // The hardware's prefetcher stops at the end of each page.
#pragma GCC unroll 4
    for (std::ptrdiff_t ahead = 2048; ahead < 2048 + 256; ahead += 64)
      __builtin_prefetch(at_ + ahead, 0, 0);
    line = {at_, static_cast<std::size_t>(stop - at_)};
    at_ = newline + 1;
    ++count_;
    return true;
  }

  [[gnu::noinline]] bool next_unclean(std::string_view& line) {
    unclean_count_ = ++count_;
    is_later_piece_ = false;
    const auto [raw, rest] = cut({at_, static_cast<std::size_t>(end_ - at_)}, '\n');
    at_ = end_ - rest.size();
    if (!archive_line_ && (raw.starts_with("\x1F\x8B\x08") || raw.starts_with("\x28\xB5\x2F\xFD")))
      archive_line_ = count_ - 1;
    is_partial_ = clean(raw, cleaned_);
    pieces_ = cleaned_;
    return next_piece(line);
  }

  bool next_piece(std::string_view& line) {
    const auto is_return = [](char c) { return c == '\r'; };
    consume_while(pieces_, is_return);
    line = consume_while(pieces_, [](char c) { return c != '\r'; });
    consume_while(pieces_, is_return);
    return true;
  }

  const char* at_;
  const char* end_;
  std::int64_t count_ = 0;
  // Of the last line that needed cleaning:
  std::int64_t unclean_count_ = -1;
  std::string cleaned_;
  std::string_view pieces_;
  bool is_later_piece_ = false;
  bool is_partial_ = false;
  std::string origin_;  // for the later pieces
  std::optional<std::int64_t> archive_line_;
};

inline bool names_hosts_here(std::string_view head) {
  constexpr std::size_t max_lines = 1000;
  constexpr std::size_t prefix_bytes = 112;  // enough for a clock and a host
  LineCutter lines(head.substr(0, std::size_t{64} << 10U));
  std::set<std::string, std::less<>> hosts;
  std::size_t seen = 0;
  std::size_t named = 0;
  for (std::string_view line; seen < max_lines && lines.next(line);) {
    if (trim(line).empty() || lines.is_later_piece()) continue;
    Tag host;
    const bool may_name_one = line.ends_with(':') || contains(line.substr(0, prefix_bytes), ": ");
    if (may_name_one && strip_prefixes(line).name.empty() && host_prefix(line, host)) {
      hosts.emplace(host.id);
      ++named;
    }
    if (named > 0) ++seen;
  }
  return 2 * named > seen && 2 * hosts.size() <= named;
}

}  // namespace detail

/// Whether a log's head has lines that start with a host's name, after the first of which most do,
/// with names that repeat.
inline bool names_hosts(std::string_view head) {
  const perfhost_lines* const host = detail::host_lines;
  return host != nullptr ? host->names_hosts(detail::bytes_of(head)) != 0
                         : detail::names_hosts_here(head);
}

/// Calls `visit(line)` for each line of `text`, cleaned and without prefixes as a parser would get
/// it, until that returns true; says whether it did. For score() and for peeking.
bool any_line(std::string_view text, auto visit) {
  const PrefixRules rules{names_hosts(text)};
  detail::LineCutter lines(text);
  std::string joined;
  for (std::string_view line; lines.next(line);) {
    const bool is_partial = lines.strip(line, rules).is_partial;
    if (is_partial || !joined.empty()) line = joined += line;
    if (is_partial) continue;
    if (visit(line)) return true;
    joined.clear();
  }
  return !joined.empty() && visit(std::string_view(joined));
}

}  // namespace perfhost
