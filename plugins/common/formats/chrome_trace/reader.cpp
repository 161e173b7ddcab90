#include "common/formats/chrome_trace/reader.hpp"

#include <algorithm>
#include <deque>
#include <perfhost/error.hpp>
#include <perfhost/text.hpp>
#include <utility>

#include "common/formats/chrome_trace/boundary.hpp"

namespace perfhost::trace {
namespace {

/// Small enough to stay in the cache, and large enough to be worth a task.
constexpr std::size_t slice_bytes = 131072;
constexpr std::size_t max_slices_ahead = 16;
constexpr std::size_t max_bytes_before_events = std::size_t{64} << 20U;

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
    : keys_(keys),
      listener_(listener),
      envelope_(keys.metadata),
      decoder_(keys.arguments),
      open_events_(listener),
      slices_(keys),
      fields_(field::arguments + keys.arguments.size()) {}

void Reader::read(std::string_view piece, const Tasks& tasks) {
  struct Ahead {
    Ahead(SliceDecoder& decoder, const Tasks& tasks, std::string_view text, std::size_t size)
        : start(text.data()),
          task(tasks, [=, this, &decoder] { slice = decoder.decode(text, size); }) {}
    const char* start;
    Slice slice;
    Task task;
  };
  slices_.forget_if_full();
  const std::string_view text =
      piece.substr(0, piece.size() - std::min(piece.size(), Decoder::padding));
  const char* unread = piece.data();
  std::deque<Ahead> ahead;
  for (std::size_t next = guess_start(text, 0); next < text.size() || !ahead.empty();
       ahead.pop_front()) {
    while (next < text.size() && ahead.size() < max_slices_ahead) {
      const std::size_t start =
          std::exchange(next, std::min(guess_start(text, next + slice_bytes), text.size()));
      ahead.emplace_back(slices_, tasks, text.substr(start), next - start);
    }
    Ahead& first = ahead.front();
    if (unread > first.start) continue;
    read_in_turn({std::exchange(unread, first.start), first.start});
    if (!is_between_events()) continue;
    first.task.wait();
    take(first.slice);
    unread += first.slice.size;
  }
  read_in_turn({unread, piece.end()});
}

bool Reader::is_between_events() {
  if (pending_.size() < slice_bytes) drain();
  return pending_.empty() && state_ == State::events;
}

void Reader::take(const Slice& slice) {
  for (const auto& [form, first_text, newlines, digest, numbers] : slice.entries) {
    const std::string_view* const texts = slice.texts.data() + first_text;
    if (form != nullptr) form->fill(texts, fields_);
    deliver({form != nullptr ? fields_.data() : texts, fields_.size()}, numbers, line_ + newlines,
            digest);
  }
  line_ += slice.newlines;
}

void Reader::read_in_turn(std::string_view text) {
  while (!text.empty()) {
    const std::string_view slice = text.substr(0, slice_bytes);
    text.remove_prefix(slice.size());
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
  consume_while(text, is_separator);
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
  const Fields fields = size ? decoder_.decode(text.substr(0, *size)) : Fields();
  const Numbers numbers = numbers_of(fields, keys_);
  if (numbers.verdict == Verdict::invalid) return read_event_carefully(text);
  deliver(fields, numbers, line_at(text.data()));
  text.remove_prefix(*size);
  return true;
}

bool Reader::read_event_carefully(std::string_view& text) {
  const Extent extent = measure(text);
  if (extent.kind == Extent::Kind::whole) {
    const Fields fields = decoder_.decode(text.substr(0, extent.size));
    deliver(fields, numbers_of(fields, keys_), line_at(text.data()));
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

void Reader::deliver(Fields fields, const Numbers& numbers, std::int64_t line,
                     std::uint64_t digest) {
  has_delivered_ = true;
  const auto event = [&] {
    return Event{fields[field::category],
                 fields[field::name],
                 fields[field::process],
                 fields[field::thread],
                 numbers.start_ns,
                 numbers.duration_ns,
                 line,
                 fields.subspan(field::arguments),
                 numbers.counters,
                 digest};
  };
  switch (numbers.verdict) {
    case Verdict::complete: listener_.event(event()); break;
    case Verdict::begin: open_events_.begin(event()); break;
    case Verdict::end: open_events_.end(event()); break;
    case Verdict::thread_name:
      listener_.thread_name(fields[field::process], fields[field::thread],
                            fields[field::name_argument]);
      [[fallthrough]];
    case Verdict::marker: listener_.marker(); break;
    case Verdict::invalid: listener_.invalid(line, "invalid JSON"); break;
    case Verdict::untimed: listener_.invalid(line, "impossible ts or dur"); break;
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
