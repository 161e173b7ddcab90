// Decodes slices of a trace ahead of the reader, on any thread. A slice starts where an event only
// seems to, so the reader takes its events only if it arrives at exactly that place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/chrome_trace/forms.hpp"

namespace perfhost::trace {

/// Valid events that follow each other.
struct Slice {
  struct Entry {
    const Form* form;        ///< null if it has none
    std::size_t first_text;  ///< of its numbers; without a form, of its fields
    std::int64_t newlines;   ///< before it, in the slice
    std::uint64_t digest;
    Numbers numbers;
  };

  std::vector<Entry> entries;
  std::vector<std::string_view> texts;
  std::deque<std::string> unescaped;  ///< those of the texts that are not in the trace
  std::size_t size = 0;               ///< up to the end of the last event, and any comma after it
  std::int64_t newlines = 0;
};

class SliceDecoder {
 public:
  /// `keys` must outlive it.
  explicit SliceDecoder(const Keys& keys);
  ~SliceDecoder();

  /// Any thread: the events that start in the first `size` bytes of `text`, up to the first that is
  /// not whole and valid. Decoder::padding bytes after `text` must be readable.
  Slice decode(std::string_view text, std::size_t size);

  /// Makes room for new forms. No slice may be in use.
  void forget_if_full();

 private:
  class Worker;

  const Keys& keys_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;  // as many as have ever worked at once
};

}  // namespace perfhost::trace
