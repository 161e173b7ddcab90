#include "common/devices/bandwidth.hpp"

#include <algorithm>
#include <future>
#include <latch>
#include <vector>

#include "common/devices/processor.hpp"

namespace perfhost::devices {
namespace {

/// One byte of a line fetches all of it. Several streams keep more fetches in flight than one.
void fetch(std::span<const std::byte> memory) {
  constexpr std::size_t streams = 4;
  const std::size_t length = memory.size() / streams;
  const volatile std::byte* const bytes = memory.data();
  for (std::size_t at = 0; at < length; at += cache_line_bytes) {
    for (std::size_t stream = 0; stream < streams; ++stream) {
      [[maybe_unused]] const std::byte fetched = bytes[(stream * length) + at];
    }
  }
}

struct Interval {
  Clock::time_point start;
  Clock::time_point end;
};

/// From when the first thread starts to read until the last is done.
Seconds time_to_fetch(std::vector<std::vector<std::byte>>& buffers, std::size_t bytes) {
  std::latch evicted(std::ssize(buffers));
  const auto take_part = [&](std::size_t thread) {
    std::vector<std::byte>& buffer = buffers[thread];
    buffer.resize(bytes);  // touches the pages here, so that they lie near this thread
    evict(buffer);
    evicted.arrive_and_wait();
    const auto start = Clock::now();
    fetch(buffer);
    return Interval{start, Clock::now()};
  };
  std::vector<std::future<Interval>> others;
  others.reserve(buffers.size());
  try {
    for (std::size_t thread = 1; thread < buffers.size(); ++thread) {
      others.push_back(std::async(std::launch::async, take_part, thread));
    }
  } catch (...) {
    evicted.count_down(std::ssize(buffers) - std::ssize(others));  // frees those that started
    throw;
  }
  Interval all = take_part(0);
  for (std::future<Interval>& other : others) {
    const Interval one = other.get();
    all = {std::min(all.start, one.start), std::max(all.end, one.end)};
  }
  return all.end - all.start;
}

}  // namespace

double measure_bandwidth_gbps(std::size_t threads, std::size_t bytes, Seconds budget) {
  std::vector<std::vector<std::byte>> buffers(threads);
  for (std::vector<std::byte>& buffer : buffers) buffer.reserve(bytes);
  const Seconds time = fastest(budget, [&] { return time_to_fetch(buffers, bytes); });
  return static_cast<double>(threads * bytes) / time.count() / 1e9;
}

}  // namespace perfhost::devices
