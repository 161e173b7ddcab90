// What a reader of Chrome's trace event format gives to the parser of one profiler.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

namespace perfhost::trace {

/// The only keys whose values leave the reader. Others may hold anything, passwords included.
struct Keys {
  std::span<const std::string_view> arguments;  ///< of an event's `args`
  std::span<const std::string_view> metadata;   ///< beside `traceEvents`; arrays and objects only
  /// How many of the arguments, from the first, number the calls and so differ from each to the
  /// next. At most 4.
  std::size_t counters = 0;
};

/// A start and a duration below these add up without overflow.
inline constexpr std::int64_t max_start_us = 4'000'000'000'000'000;  // the year 2096, from 1970
inline constexpr std::int64_t max_duration_us = 1'000'000'000'000;   // 11 days

/// The first arguments as whole numbers, and `no_counter` for one that is none.
using Counters = std::array<std::int64_t, 4>;
inline constexpr std::int64_t no_counter = std::numeric_limits<std::int64_t>::min();

/// An event whose `ph` is `X`, or a `B` with its `E`. Text that is absent is empty.
struct Event {
  std::string_view category;
  std::string_view name;
  std::string_view process;
  std::string_view thread;
  std::int64_t start_ns = 0;
  std::int64_t duration_ns = 0;
  std::int64_t line = 0;
  /// In the order of Keys::arguments: the content of a string, and else JSON text.
  std::span<const std::string_view> arguments;
  Counters counters{no_counter, no_counter, no_counter, no_counter};
  /// Events with the same digest differ only in their times, lines and counters. Alike events may
  /// also have different digests, or none, which is 0.
  std::uint64_t digest = 0;
};

/// Text that it is given lasts until the call returns.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void event(const Event& event) = 0;
  virtual void thread_name(std::string_view process, std::string_view thread,
                           std::string_view name) = 0;
  /// An event that is no interval itself: a name, an end, a flow, an instant or a counter.
  virtual void marker() = 0;
  /// `reason` is a fixed phrase, and so never repeats the input.
  virtual void invalid(std::int64_t line, const char* reason) = 0;
  virtual void metadata(std::string_view key, std::string_view json) = 0;
  /// Ends a trace, of which an input may hold several.
  virtual void end(bool is_cut) = 0;
};

}  // namespace perfhost::trace
