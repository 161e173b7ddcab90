// Traces repeat: most events equal an earlier one but for their numbers. The form of
//
//   {"ph": "X", "name": "aten::mm", "ts": 812.5, "dur": 7.25, "args": {"External id": 41}}
//
// is that text without 812.5, 7.25 and 41. Digits in place of digits leave JSON as it was, so one
// decoding of a form serves all its events.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/formats/chrome_trace/decoder.hpp"

namespace perfhost::trace {

/// What one pass over an event's text finds, without decoding it.
struct Outline {
  std::size_t size = 0;      ///< a guess as guess_size() makes it; 0 if there is none
  std::uint64_t digest = 0;  ///< of the text between the numbers
};

/// Of the event that starts `text`, after which Decoder::padding bytes are readable. Appends the
/// numbers that follow a key to `numbers`.
Outline outline_of(std::string_view text, std::vector<std::string_view>& numbers);

class Form {
 public:
  /// Null if a field is neither one of the numbers, nor text of `json` that is free of them.
  static std::unique_ptr<const Form> of(std::string_view json, Fields fields,
                                        std::span<const std::string_view> numbers,
                                        const Keys& keys);

  /// The fields of an event of this form. `numbers` starts with its numbers.
  void fill(const std::string_view* numbers, std::vector<std::string_view>& fields) const {
    fields = fields_;
    for (const Blank& blank : blanks_) fields[blank.field] = numbers[blank.number];
  }

  /// Event::digest, from the outline's.
  std::uint64_t identity(std::uint64_t digest, const std::string_view* numbers) const;
  std::int64_t newlines() const { return newlines_; }

 private:
  struct Blank {
    std::size_t field;
    std::size_t number;
    bool identifies;
  };

  std::string text_;
  std::vector<std::string_view> fields_;  // in text_
  std::vector<Blank> blanks_;
  std::int64_t newlines_ = 0;
};

}  // namespace perfhost::trace
