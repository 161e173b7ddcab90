// Room for a signal handler on a thread whose own stack has overflowed.
#pragma once

#include <csignal>
#include <memory>

namespace perfhost::host {

/// For the calling thread, until the end of the scope. One that the thread already has is kept.
class SignalStack {
 public:
  SignalStack() {
    stack_t old{};
    if (sigaltstack(nullptr, &old) != 0 || (old.ss_flags & SS_DISABLE) == 0) return;
    constexpr std::size_t size = 65536;
    memory_ = std::make_unique_for_overwrite<char[]>(size);
    const stack_t stack{memory_.get(), 0, size};
    sigaltstack(&stack, nullptr);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() {
    const stack_t none{nullptr, SS_DISABLE, 0};
    if (memory_) sigaltstack(&none, nullptr);
  }

 private:
  std::unique_ptr<char[]> memory_;
};

}  // namespace perfhost::host
