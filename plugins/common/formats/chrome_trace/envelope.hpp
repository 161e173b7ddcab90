// Follows the text around a list of events, a character at a time. It checks nothing and keeps
// nothing but the values that are asked for, so metadata may be of any size and be invalid.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace perfhost::trace {

class Envelope {
 public:
  enum class Found {
    nothing,
    events,       ///< the character opens the list named `traceEvents`
    bare_events,  ///< it opens the first event of a list that is the whole document
    metadata,     ///< it ends a value that is asked for: see key() and value()
    stray_event,  ///< it is within an event that is in no list
    end,          ///< it closes the document
  };

  explicit Envelope(std::span<const std::string_view> keys) : keys_(keys) {}

  /// After `events` or `bare_events`, goes on with the character that follows the list.
  Found read(char c);

  std::string_view key() const { return kept_key_; }
  std::string_view value() const { return value_; }

 private:
  void read_in_string(char c);
  Found open(char bracket, char previous);
  Found close();

  std::span<const std::string_view> keys_;
  std::size_t depth_ = 0;
  char previous_ = 0;  // not white space
  bool in_string_ = false;
  bool escaped_ = false;
  std::string last_string_;  // its start only
  bool keeping_ = false;
  std::string kept_key_;
  std::string value_;
};

}  // namespace perfhost::trace
