// Reads a trace as a stream, holding one event at a time. An event that is not valid JSON is
// reported, and reading goes on at the next. Where the input is cut into pieces makes no
// difference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/formats/chrome_trace/decoder.hpp"
#include "common/formats/chrome_trace/envelope.hpp"
#include "common/formats/chrome_trace/event.hpp"
#include "common/formats/chrome_trace/open_events.hpp"

namespace perfhost::trace {

class Reader {
 public:
  /// Both must outlive the reader.
  Reader(const Keys& keys, Listener& listener);

  void read(std::string_view piece);
  void finish();

 private:
  enum class State { envelope, events, broken_event };

  void drain();
  // Each takes some of `text` and returns true, or returns false to wait for more.
  bool read_envelope(std::string_view& text);
  bool read_event(std::string_view& text);
  bool read_event_carefully(std::string_view& text);
  bool seek_event(std::string_view& text);

  void deliver(Decoder::Verdict verdict, const char* at);
  void end_events();
  void end_trace(bool is_cut);
  /// `at` never goes back.
  std::int64_t line_at(const char* at);

  Listener& listener_;
  Envelope envelope_;
  Decoder decoder_;
  OpenEvents open_events_;
  Event event_;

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
