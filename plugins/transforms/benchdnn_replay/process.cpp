#include "process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <perfhost/error.hpp>
#include <perfhost/text.hpp>
#include <system_error>

namespace perfhost::benchdnn {
namespace {

bool can_run(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), X_OK) == 0;
}

std::vector<char*> quiet_environment() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = cut(*entry, '=').before;
    if (name != "ONEDNN_VERBOSE" && name != "DNNL_VERBOSE" && name != "MKLDNN_VERBOSE") {
      kept.push_back(*entry);
    }
  }
  kept.push_back(nullptr);
  return kept;
}

/// After fork() in a program with threads, so it makes system calls only.
[[noreturn]] void become(char* const* arguments, char* const* environment, int output) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  signal(SIGPIPE, SIG_DFL);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);  // ours may be the log
  execve(arguments[0], arguments, environment);
  _exit(127);
}

/// A process in a group of its own, which ends with this object.
class Child {
 public:
  explicit Child(std::vector<std::string> words) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    const std::vector<char*> environment = quiet_environment();

    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(words[0], errno);
    pid_ = fork();
    if (pid_ == 0) become(arguments.data(), environment.data(), ends[1]);
    const int error = errno;
    close(ends[1]);
    output_ = ends[0];
    if (pid_ < 0) {
      close(output_);
      fail(words[0], error);
    }
    setpgid(pid_, pid_);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    kill(-pid_, SIGKILL);
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) continue;
    close(output_);
  }

  /// Waits up to `wait_ms` for output, and says whether there was some.
  bool read_into(std::string& text, int wait_ms) {
    constexpr std::size_t max_bytes = 65536;
    pollfd watched{is_open_ ? output_ : -1, POLLIN, 0};
    if (poll(&watched, 1, is_open_ ? wait_ms : std::min(wait_ms, 1)) <= 0) return false;
    std::array<char, 16384> buffer{};
    const ssize_t size = read(output_, buffer.data(), buffer.size());
    if (size == 0) is_open_ = false;
    if (size <= 0) return false;
    text.append(buffer.data(), static_cast<std::size_t>(size));
    if (text.size() > 2 * max_bytes) text.erase(0, text.size() - max_bytes);
    return true;
  }

  /// It is not reaped here, so that its id still names its group in the destructor.
  bool has_ended(Ending& ending) const {
    siginfo_t info{};
    if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) {
      return false;
    }
    ending.how = info.si_code == CLD_EXITED ? Ending::How::exited : Ending::How::killed;
    ending.code = info.si_status;
    kill(-pid_, SIGKILL);
    return true;
  }

 private:
  [[noreturn]] static void fail(const std::string& program, int error) {
    throw Error(fmt::format("cannot start {}: {}", in_quotes(program),
                            std::generic_category().message(error)));
  }

  pid_t pid_ = -1;
  int output_ = -1;
  bool is_open_ = true;
};

}  // namespace

std::string find_program(const std::string& name) {
  if (contains(name, "/")) return can_run(name) ? name : "";
  const char* const path = std::getenv("PATH");
  for (const std::string_view folder : split(path != nullptr ? path : "", ':')) {
    std::string candidate = std::string(folder).append("/").append(name);
    if (!folder.empty() && can_run(candidate)) return candidate;
  }
  return {};
}

Ending run_program(const std::vector<std::string>& words, double timeout_s,
                   const std::function<void()>& tick) {
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  Child child(words);
  Ending ending;
  while (!child.has_ended(ending)) {
    if (std::chrono::duration<double>(Clock::now() - start).count() > timeout_s) {
      ending.how = Ending::How::timed_out;
      return ending;
    }
    tick();
    child.read_into(ending.output, 50);
  }
  constexpr int max_reads = 128;  // more than a pipe holds
  for (int i = 0; i < max_reads && child.read_into(ending.output, 0); ++i) continue;
  return ending;
}

}  // namespace perfhost::benchdnn
