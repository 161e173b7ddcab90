// Who printed a line, as its prefixes tell.
#pragma once

#include <string>

namespace perfhost {

/// What the prefixes of a line tell.
struct Origin {
  /// The process, as a value of `scope`: "rank 3", "web-1" or "web-1/rank 3". Empty if unknown.
  std::string name;
  int prefixes = 0;
  bool is_partial = false;   ///< a container's runtime has split the line, and more follows
  bool is_repeated = false;  ///< Ray has left out lines like it
};

struct PrefixRules {
  /// Many lines start as a host's name does, so that counts only where names_hosts() holds.
  bool has_hosts = false;
  int most_prefixes = 6;
};

}  // namespace perfhost
