#include "log_prefix.hpp"

#include <perfhost/text.hpp>

namespace perfhost::tflite {
namespace {

bool is_priority(std::string_view word) { return word.size() == 1 && contains("VDIWEF", word); }

std::string_view next_word(std::string_view& text) {
  consume_while(text, is_space);
  return consume_while(text, [](char c) { return !is_space(c); });
}

/// logcat's formats differ in what precedes the priority: a date, a time, process and thread.
///   threadtime       01-02 03:04:05.006  77  78 I tflite  : text
///   time, brief      01-02 03:04:05.006 I/tflite  (  77): text
///   Android Studio   2024-01-02 03:04:05.006  77-78  tflite  com.app  I  text
std::string_view without_logcat(std::string_view line) {
  constexpr int max_fields = 6;
  std::string_view rest = line;
  int stamps = 0;
  int names = 0;
  for (int field = 0; field < max_fields; ++field) {
    const std::string_view word = next_word(rest);
    if (word.empty()) break;
    if (is_digit(word.front()) && names == 0) {
      ++stamps;
    } else if (stamps > 0 && names == 2 && is_priority(word)) {
      return rest;
    } else if (names == 0 && is_priority(cut(word, '/').before) &&
               (stamps > 0 || word.size() > 1)) {
      const std::size_t colon = line.find(':', static_cast<std::size_t>(word.data() - line.data()));
      return colon == std::string_view::npos ? line : line.substr(colon + 1);
    } else if (stamps == 0 || ++names > 2) {
      break;
    }
  }
  return line;
}

}  // namespace

std::string_view without_log_prefix(std::string_view line) {
  line = trim(without_logcat(line));
  for (const std::string_view level : {"INFO:", "WARN:", "WARNING:", "ERROR:", "VERBOSE:"}) {
    if (consume(line, level)) break;
  }
  return trim(line);
}

}  // namespace perfhost::tflite
