// Runs one function on several threads.
#pragma once

#include <cstddef>
#include <system_error>
#include <thread>
#include <vector>

#include "support/signal_stack.hpp"

namespace perfhost::host {

/// The calling thread is one of them. `work` throws nothing, and must also finish on fewer threads.
void run_on_threads(std::size_t threads, const auto& work) {
  const auto with_stack = [&] {
    const SignalStack signal_stack;
    work();
  };
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 < threads) helpers.emplace_back(with_stack);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do too
  }
  with_stack();
}

}  // namespace perfhost::host
