// Reads a trace as a stream, holding few events at a time. An event that is not valid JSON is
// reported, and reading goes on at the next. Where the input is cut into pieces makes no
// difference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <perfhost/tasks.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/chrome_trace/decoder.hpp"
#include "common/formats/chrome_trace/envelope.hpp"
#include "common/formats/chrome_trace/event.hpp"
#include "common/formats/chrome_trace/open_events.hpp"
#include "common/formats/chrome_trace/slices.hpp"

namespace perfhost::trace {

class Reader {
 public:
  /// Both must outlive the reader.
  Reader(const Keys& keys, Listener& listener);

  /// The listener is called on this thread alone.
  void read(std::string_view piece, const Tasks& tasks = {});
  void finish();

 private:
  enum class State { envelope, events, broken_event };

  void read_in_turn(std::string_view text);
  bool is_between_events();
  void take(const Slice& slice);

  void drain();
  // Each takes some of `text` and returns true, or returns false to wait for more.
  bool read_envelope(std::string_view& text);
  bool read_event(std::string_view& text);
  bool read_event_carefully(std::string_view& text);
  bool seek_event(std::string_view& text);

  void deliver(Fields fields, const Numbers& numbers, std::int64_t line, std::uint64_t digest = 0);
  void end_events();
  void end_trace(bool is_cut);
  /// `at` never goes back.
  std::int64_t line_at(const char* at);

  const Keys& keys_;
  Listener& listener_;
  Envelope envelope_;
  Decoder decoder_;
  OpenEvents open_events_;
  SliceDecoder slices_;
  std::vector<std::string_view> fields_;

  std::string pending_;
  std::size_t awaited_bytes_ = 0;
  bool is_finished_ = false;
  const char* counted_ = nullptr;
  std::int64_t line_ = 1;

  State state_ = State::envelope;
  bool has_events_ = false;
  bool has_delivered_ = false;
  std::size_t bytes_before_events_ = 0;
  bool is_bare_ = false;
  char previous_ = 0;  // in a broken event; not white space
};

}  // namespace perfhost::trace
