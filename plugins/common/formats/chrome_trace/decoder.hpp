// Reads the JSON text of one event.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "common/formats/chrome_trace/event.hpp"

namespace perfhost::trace {

class Decoder {
 public:
  /// Bytes that must be readable after the text of an event.
  static constexpr std::size_t padding = 64;

  enum class Verdict { complete, begin, end, thread_name, marker, invalid, untimed };

  explicit Decoder(std::span<const std::string_view> arguments);
  ~Decoder();

  /// Fills `event`, but for its line, if the verdict is one of the first four; a thread's name is
  /// then the event's. Values that are not asked for are passed over unchecked, so a kernel is not
  /// lost to an `inf` among its statistics.
  Verdict decode(std::string_view json, Event& event);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace perfhost::trace
