// What launchers, containers and CI put in front of each line of a program's output.
#pragma once

#include <perfhost/detail/host_lines.hpp>
#include <perfhost/detail/known_prefixes.hpp>
#include <perfhost/origin.hpp>
#include <string_view>

namespace perfhost {

/// Removes from `line` the prefixes that the host knows, and says who printed it.
inline Origin strip_prefixes(std::string_view& line, PrefixRules rules = {}) {
  const perfhost_lines* const host = detail::host_lines;
  if (host == nullptr) return detail::strip_prefixes_here(line, rules);
  perfhost_line found{};
  found.struct_size = sizeof found;
  detail::check_memory(host->strip_prefixes(detail::bytes_of(line), rules.has_hosts ? 1 : 0,
                                            rules.most_prefixes, &found));
  line = {found.text.data, found.text.size};
  return {{found.origin.data, found.origin.size},
          found.prefixes,
          found.is_partial != 0,
          found.is_repeated != 0};
}

}  // namespace perfhost
