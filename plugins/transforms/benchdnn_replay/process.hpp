// Running one program, without a shell and within a time limit.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace perfhost::benchdnn {

struct Ending {
  enum class How { exited, killed, timed_out };

  How how = How::exited;
  int code = 0;        ///< the exit status or the signal
  std::string output;  ///< the end of what it wrote to standard output and error
};

/// `name` itself if it has a slash, else its first match on PATH. Empty if that cannot be run.
std::string find_program(const std::string& name);

/// `words` starts with the program's path. `tick` is called several times a second and may throw.
/// The program and all that it started have ended when this returns. oneDNN's verbose switches are
/// left out of its environment, since printing would be timed too.
Ending run_program(const std::vector<std::string>& words, double timeout_s,
                   const std::function<void()>& tick);

}  // namespace perfhost::benchdnn
