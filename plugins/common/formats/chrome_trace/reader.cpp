#include "common/formats/chrome_trace/reader.hpp"

#include <algorithm>
#include <perfhost/error.hpp>
#include <perfhost/text.hpp>
#include <utility>

#include "common/formats/chrome_trace/boundary.hpp"

namespace perfhost::trace {
namespace {

/// Small enough to stay in the cache between being copied and being parsed.
constexpr std::size_t slice_bytes = 65536;
constexpr std::size_t max_bytes_before_events = std::size_t{64} << 20U;

std::int64_t count_newlines(std::string_view text) {
  constexpr std::size_t block = 32;  // of a fixed size, so that compilers use vectors
  std::int64_t count = 0;
  for (; text.size() >= block; text.remove_prefix(block)) {
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < block; ++i) in_block += static_cast<std::uint8_t>(text[i] == '\n');
    count += in_block;
  }
  return count + std::ranges::count(text, '\n');
}

const char* reason_for(Extent::Kind fault) {
  switch (fault) {
    case Extent::Kind::unfinished: return "cut event";
    case Extent::Kind::too_deep: return "event nested over 1024 deep";
    case Extent::Kind::too_long: return "event over 16 MiB";
    default: return "invalid JSON";
  }
}

}  // namespace

Reader::Reader(const Keys& keys, Listener& listener)
    : listener_(listener),
      envelope_(keys.metadata),
      decoder_(keys.arguments),
      open_events_(listener) {}

void Reader::read(std::string_view piece) {
  while (!piece.empty()) {
    const std::string_view slice = piece.substr(0, slice_bytes);
    piece.remove_prefix(slice.size());
    pending_ += slice;
    if (pending_.size() >= awaited_bytes_) drain();
    if (!has_delivered_) bytes_before_events_ += slice.size();
    if (bytes_before_events_ > max_bytes_before_events) {
      throw Error("the first 64 MiB hold no trace event; is this a trace?");
    }
  }
}

void Reader::finish() {
  is_finished_ = true;
  drain();
  end_trace(state_ != State::envelope);
}

void Reader::drain() {
  const std::size_t size = pending_.size();
  pending_.append(Decoder::padding, ' ');
  std::string_view text(pending_.data(), size);
  counted_ = text.data();
  for (bool going = true; going && !text.empty();) {
    switch (state_) {
      case State::envelope: going = read_envelope(text); break;
      case State::events: going = read_event(text); break;
      case State::broken_event: going = seek_event(text); break;
    }
  }
  line_at(text.data());
  pending_.resize(size);
  pending_.erase(0, size - text.size());
  // A long event is measured anew each time, so the times must be few.
  awaited_bytes_ = 2 * pending_.size();
}

bool Reader::read_envelope(std::string_view& text) {
  using enum Envelope::Found;
  const Envelope::Found found = envelope_.read(text.front());
  switch (found) {
    case nothing: break;
    case metadata: listener_.metadata(envelope_.key(), envelope_.value()); break;
    case stray_event: listener_.invalid(line_at(text.data()), "event outside the list"); break;
    case end: end_trace(false); break;
    case events:
    case bare_events:
      state_ = State::events;
      has_events_ = true;
      is_bare_ = found == bare_events;
      break;
  }
  if (found != bare_events) text.remove_prefix(1);
  return true;
}

bool Reader::read_event(std::string_view& text) {
  consume_while(text, [](char c) { return is_space(c) || c == ','; });
  if (text.empty()) return false;
  if (text.front() != '{') [[unlikely]] {
    if (text.front() == ']') {
      end_events();
    } else {
      listener_.invalid(line_at(text.data()), "invalid JSON");
      state_ = State::broken_event;
      previous_ = text.front();
    }
    text.remove_prefix(1);
    return true;
  }
  const auto size = guess_size(text);
  const auto verdict =
      size ? decoder_.decode(text.substr(0, *size), event_) : Decoder::Verdict::invalid;
  if (verdict == Decoder::Verdict::invalid) return read_event_carefully(text);
  deliver(verdict, text.data());
  text.remove_prefix(*size);
  return true;
}

bool Reader::read_event_carefully(std::string_view& text) {
  const Extent extent = measure(text);
  if (extent.kind == Extent::Kind::whole) {
    deliver(decoder_.decode(text.substr(0, extent.size), event_), text.data());
  } else {
    // With more text, guess_size() may yet succeed.
    const bool may_change = extent.kind == Extent::Kind::unfinished || text.size() < 2 * max_depth;
    if (may_change && !is_finished_) return false;
    listener_.invalid(line_at(text.data()), reason_for(extent.kind));
    state_ = State::broken_event;
    previous_ = trim(text.substr(0, extent.size)).back();
  }
  text.remove_prefix(extent.size);
  return true;
}

bool Reader::seek_event(std::string_view& text) {
  const char c = text.front();
  if ((c == '{' || c == '}') && text.size() < lookahead_bytes && !is_finished_) return false;
  if (c == '{' && previous_ != ':' && starts_event(text)) {
    state_ = State::events;
    return true;
  }
  text.remove_prefix(1);
  if (c == '}' && ends_events(text, is_bare_)) state_ = State::events;
  if (!is_space(c)) previous_ = c;
  return true;
}

void Reader::deliver(Decoder::Verdict verdict, const char* at) {
  has_delivered_ = true;
  if (verdict <= Decoder::Verdict::end) event_.line = line_at(at);
  switch (verdict) {
    case Decoder::Verdict::complete: listener_.event(event_); break;
    case Decoder::Verdict::begin: open_events_.begin(event_); break;
    case Decoder::Verdict::end: open_events_.end(event_); break;
    case Decoder::Verdict::thread_name:
      listener_.thread_name(event_.process, event_.thread, event_.name);
      [[fallthrough]];
    case Decoder::Verdict::marker: listener_.marker(); break;
    case Decoder::Verdict::invalid: listener_.invalid(line_at(at), "invalid JSON"); break;
    case Decoder::Verdict::untimed: listener_.invalid(line_at(at), "impossible ts or dur"); break;
  }
}

void Reader::end_events() {
  state_ = State::envelope;
  if (is_bare_) end_trace(false);
}

void Reader::end_trace(bool is_cut) {
  if (!std::exchange(has_events_, false)) return;
  open_events_.abandon();
  listener_.end(is_cut);
}

std::int64_t Reader::line_at(const char* at) {
  line_ += count_newlines({std::exchange(counted_, at), at});
  return line_;
}

}  // namespace perfhost::trace
