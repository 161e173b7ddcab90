// Reads the JSON text of one event.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "common/formats/chrome_trace/event.hpp"

namespace perfhost::trace {

/// The content of each string and the JSON text of each other value, in this order. The arguments
/// that are asked for come last. An event that is not valid has no fields.
using Fields = std::span<const std::string_view>;

namespace field {
enum : std::uint8_t {
  phase,
  category,
  name,
  process,
  thread,
  start,
  duration,
  name_argument,
  arguments
};
}

enum class Verdict : std::uint8_t { complete, begin, end, thread_name, marker, invalid, untimed };

/// All of an event but its text.
struct Numbers {
  Verdict verdict = Verdict::invalid;
  std::int64_t start_ns = 0;
  std::int64_t duration_ns = 0;
  Counters counters{};
};

Numbers numbers_of(Fields fields, const Keys& keys);

class Decoder {
 public:
  /// Bytes that must be readable after the text of an event.
  static constexpr std::size_t padding = 128;

  explicit Decoder(std::span<const std::string_view> arguments);
  ~Decoder();

  /// The fields lie in `json`, or else last until the next call. Values that are not asked for are
  /// passed over unchecked, so a kernel is not lost to an `inf` among its statistics.
  Fields decode(std::string_view json);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace perfhost::trace
