// Where events start and end in text that may not be valid JSON.
#pragma once

#include <cstddef>
#include <optional>
#include <perfhost/text.hpp>
#include <string_view>

namespace perfhost::trace {

inline constexpr std::size_t max_event_bytes = std::size_t{16} << 20U;
inline constexpr std::size_t max_depth = 1024;
/// How much text starts_event() and ends_events() need to decide.
inline constexpr std::size_t lookahead_bytes = 256;

inline bool is_separator(char c) { return is_space(c) || c == ','; }

/// Whether `text` starts with a comma and a brace, as what follows an event of a list does.
bool precedes_object(std::string_view text);

/// The likely size of the object that starts `text`, from the braces alone. It is right if that
/// much parses. Only short objects are guessed, so none of them can pass a limit.
std::optional<std::size_t> guess_size(std::string_view text);

struct Extent {
  enum class Kind { whole, unfinished, broken, too_deep, too_long };
  Kind kind;
  std::size_t size;  ///< up to the end or the fault; at least 1
};

/// Follows the strings and brackets of the object that starts `text`.
Extent measure(std::string_view text);

/// Whether `text` starts with an object whose first key is one that events have.
bool starts_event(std::string_view text);

/// The first place from `at` on where an event seems to follow another, or else npos.
std::size_t guess_start(std::string_view text, std::size_t at);

/// Whether `text`, which follows a closing brace, closes the list of events. A bare list is one
/// with no object around it.
bool ends_events(std::string_view text, bool is_bare);

}  // namespace perfhost::trace
