#include "cli/signals.hpp"

#include <unistd.h>

#include <array>
#include <charconv>
#include <csignal>
#include <string_view>

#include "support/activity.hpp"
#include "support/failure.hpp"
#include "support/temporary.hpp"

namespace perfhost::host {
namespace {

// Only what is safe in a signal handler: no allocation, no stdio.

void put(std::string_view text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

void put(std::int64_t number) {
  std::array<char, 20> digits{};
  put({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
}

void on_interruption(int signal) {
  Temporary::remove_all();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_crash(int signal, siginfo_t* cause, void* /*context*/) {
  Temporary::remove_all();
  const Activity& now = current_activity;
  put("error: ");
  if (signal == SIGBUS && cause->si_code == BUS_ADRERR && now.input != nullptr) {
    put(now.input);
    put(" was truncated while it was read; run again on a copy\n");
    _exit(exit_failed);
  }
  put(now.stage != nullptr ? now.stage : "perfhost");
  put(now.stage != nullptr ? ": the plugin crashed with signal " : " crashed with signal ");
  put(signal);
  if (now.input != nullptr) {
    put(" (reading ");
    put(now.input);
    put(", from byte ");
    put(now.offset);
    put(")");
  }
  put("; no file was written\n");
  _exit(exit_failed);
}

}  // namespace

void install_signal_handlers() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // One that the parent ignores, as nohup does, stays ignored.
    if (std::signal(signal, on_interruption) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  // A handler rather than SIG_IGN, which the programs that plugins start would inherit.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int /*signal*/) {});

  struct sigaction crash{};
  crash.sa_sigaction = on_crash;
  crash.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP})
    sigaction(signal, &crash, nullptr);
}

}  // namespace perfhost::host
