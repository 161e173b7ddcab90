#include "common/formats/chrome_trace/envelope.hpp"

#include <perfhost/text.hpp>
#include <utility>

#include "common/base/text.hpp"

namespace perfhost::trace {
namespace {

constexpr std::size_t max_key_bytes = 64;
constexpr std::size_t max_value_bytes = 65536;

}  // namespace

Envelope::Found Envelope::read(char c) {
  if (keeping_ && value_.size() < max_value_bytes && (in_string_ || !is_space(c))) value_ += c;
  if (in_string_) {
    read_in_string(c);
    return Found::nothing;
  }
  if (is_space(c)) return Found::nothing;
  const char previous = std::exchange(previous_, c);
  switch (c) {
    case '"':
      in_string_ = depth_ > 0;
      last_string_.clear();
      return Found::nothing;
    case ':': return previous == '"' && last_string_ == "ph" ? Found::stray_event : Found::nothing;
    case '{':
    case '[': return open(c, previous);
    case '}':
    case ']': return close();
    default: return Found::nothing;
  }
}

void Envelope::read_in_string(char c) {
  // No string spans lines, so the harm of a stray quote ends with its line.
  in_string_ = c != '\n' && (c != '"' || escaped_);
  escaped_ = c == '\\' && !escaped_;
  if (in_string_ && last_string_.size() < max_key_bytes) last_string_ += c;
}

Envelope::Found Envelope::open(char bracket, char previous) {
  if (depth_ == 0 && bracket == '[') return Found::nothing;  // it may only start "[INFO]"
  if (depth_ == 0 && previous == '[') return Found::bare_events;
  if (previous == ':' && bracket == '[' && last_string_ == "traceEvents") return Found::events;
  if (previous == ':' && depth_ == 1 && is_among(last_string_, keys_)) {
    keeping_ = true;
    kept_key_ = last_string_;
    value_ = bracket;
  }
  ++depth_;
  return Found::nothing;
}

Envelope::Found Envelope::close() {
  if (depth_ == 0) return Found::nothing;
  if (--depth_ == 0) return Found::end;
  return depth_ == 1 && std::exchange(keeping_, false) ? Found::metadata : Found::nothing;
}

}  // namespace perfhost::trace
