// Follows the prefixes of one input from line to line.
#pragma once

#include <cstddef>
#include <cstdint>
#include <perfhost/binder.hpp>
#include <perfhost/detail/markers.hpp>
#include <perfhost/lines.hpp>
#include <string>
#include <string_view>

namespace perfhost::detail {

/// What the head of an input tells about the prefixes of its lines.
struct Prefixes {
  PrefixRules rules;
  /// If there is only one origin, its lines need no scope to tell them apart, and so give the same
  /// records as they would without a prefix.
  std::string sole_origin;

  /// What leads the scope of a line's records.
  std::string_view scope_of(const Origin& origin) const {
    return origin.name == sole_origin ? std::string_view() : origin.name;
  }
};

inline bool is_within(std::string_view origin, std::string_view outer) {
  return !outer.empty() && consume(origin, outer) && (origin.empty() || origin.front() == '/');
}

/// Whether a record without a prefix comes before any line that names its origin.
template <class Parser>
bool starts_unprefixed(std::string_view head) {
  if constexpr (requires { Parser::markers; }) {
    LineCutter lines(head);
    for (std::string_view line; lines.next(line);) {
      if (!lines.is_later_piece() && Markers<Parser>::start(line)) return true;
      if (!strip_prefixes(line).name.empty()) break;
    }
  }
  return false;
}

template <class Parser>
Prefixes prefixes_of(const Binder& binder, std::size_t input) {
  constexpr std::size_t first_prefix_within = std::size_t{64} << 10U;
  for (const std::size_t size : {std::size_t{4} << 10U, first_prefix_within}) {
    if (starts_unprefixed<Parser>(binder.peek(input, size))) return {};
  }
  Prefixes found{{names_hosts(binder.peek(input, first_prefix_within))}, {}};
  for (const std::size_t size : {first_prefix_within, std::size_t{1} << 20U}) {
    LineCutter lines(binder.peek(input, size));
    for (std::string_view line; lines.next(line);) {
      const std::string name = strip_prefixes(line, found.rules).name;
      // Some of a process's own lines look as if they had a further prefix.
      if (name.empty() || is_within(name, found.sole_origin)) continue;
      if (!found.sole_origin.empty() && !is_within(found.sole_origin, name))
        return {found.rules, {}};
      found.sole_origin = name;
    }
    if (found.sole_origin.empty()) break;
  }
  return found;
}

inline void warn_of_repeats(const auto& records) {
  records.warn_at(records.line(),
                  "Ray has left out repeated lines, so calls may be missing; record with "
                  "RAY_DEDUP_LOGS=0",
                  "repeated lines");
}

inline void warn_of_archive(const auto& records, const LineCutter& lines, std::int64_t first_line) {
  if (!lines.archive_line()) return;
  records.warn_at(
      first_line + *lines.archive_line(),
      "an archive starts here, within plain text, and is not read; give each file as an "
      "input of its own",
      "archive");
}

}  // namespace perfhost::detail
