#include "common/formats/chrome_trace/forms.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <perfhost/hash.hpp>
#include <perfhost/text.hpp>

#include "common/base/text.hpp"
#include "common/formats/chrome_trace/boundary.hpp"

namespace perfhost::trace {
namespace {

constexpr std::size_t max_outlined_bytes = 65536;

// The compiler's own vectors: SSE2 on x86-64, and NEON on Arm.
using Block = unsigned char __attribute__((vector_size(16)));

template <class T>
T load(const void* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

auto digits_in(Block block) { return block - '0' < 10; }

/// A bit for each byte that passed a comparison.
std::uint64_t bits_of(auto passed) {
#ifdef __SSE2__
  return static_cast<std::uint64_t>(_mm_movemask_epi8(std::bit_cast<__m128i>(passed)));
#else
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < sizeof passed; ++i) bits |= std::uint64_t{passed[i] != 0} << i;
  return bits;
#endif
}

/// Of 64 bytes: the colons that a number follows, and the last of each run of closing braces.
std::uint64_t stops_at(const char* at) {
  std::uint64_t stops = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 64; i += sizeof(Block)) {
    const auto own = load<Block>(at + i);
    const auto next = load<Block>(at + i + 1);
    const auto has_number = digits_in(next) | ((next == ' ') & digits_in(load<Block>(at + i + 2)));
    stops |= bits_of(((own == ':') & has_number) | ((own == '}') & (next != '}'))) << i;
  }
  return stops;
}

/// Up to 32 digits and points.
std::string_view number_at(const char* at) {
  const auto within = [](Block block) { return bits_of(digits_in(block) | (block == '.')); };
  const std::uint64_t bits = within(load<Block>(at)) | (within(load<Block>(at + 16)) << 16U);
  return {at, static_cast<std::size_t>(std::countr_one(bits))};
}

/// As hash(), but with no branch for the last bytes, after which it may read on.
std::uint64_t add_to_digest(std::uint64_t digest, const char* at, const char* end) {
  using Word = std::uint64_t;
  static constexpr std::array<Word, 4> ones_then_zeros{~Word{0}, ~Word{0}, 0, 0};
  for (; end - at > 16; at += 16) digest = mix(digest ^ load<Word>(at), load<Word>(at + 8));
  const char* const mask = reinterpret_cast<const char*>(ones_then_zeros.data()) + 16 - (end - at);
  return mix(digest ^ (load<Word>(at) & load<Word>(mask)),
             load<Word>(at + 8) & load<Word>(mask + 8)) +
         (end - at);
}

}  // namespace

[[gnu::flatten]] Outline outline_of(std::string_view text, std::vector<std::string_view>& numbers) {
  constexpr std::size_t prefetch_distance = 2048;
  const char* const end = text.data() + std::min(text.size(), max_outlined_bytes);
  const char* undigested = text.data();
  std::uint64_t digest = 0;
  for (const char* block = text.data() + 1; block < end; block += 64) {
    __builtin_prefetch(block + std::min<std::size_t>(prefetch_distance, end - block));
    for (std::uint64_t stops = stops_at(block); stops != 0; stops &= stops - 1) {
      const char* const stop = block + std::countr_zero(stops);
      if (stop >= end) return {};
      if (*stop == '}') {
        if (stop[-1] == ']' || !precedes_object({stop + 1, end})) continue;
        return {static_cast<std::size_t>(stop + 1 - text.data()),
                add_to_digest(digest, undigested, stop)};
      }
      if (stop[-1] != '"') continue;
      digest = add_to_digest(digest, undigested, stop);
      undigested = numbers.emplace_back(number_at(stop + (stop[1] == ' ' ? 2 : 1))).end();
    }
  }
  return {};
}

std::unique_ptr<const Form> Form::of(std::string_view json, Fields fields,
                                     std::span<const std::string_view> numbers, const Keys& keys) {
  auto form = std::make_unique<Form>();
  form->newlines_ = count_newlines(json);
  form->fields_.resize(fields.size());
  std::size_t size = 0;
  for (const std::string_view text : fields) size += text.size();
  form->text_.reserve(size);
  for (std::size_t index = 0; index < fields.size(); ++index) {
    const std::string_view text = fields[index];
    if (text.empty()) continue;
    if (!lies_within(text, json)) return nullptr;
    const auto number = std::ranges::find_if(numbers, [&](std::string_view each) {
      return each.begin() < text.end() && text.begin() < each.end();
    });
    if (number == numbers.end()) {
      form->fields_[index] =
          std::string_view(form->text_ += text).substr(form->text_.size() - text.size());
      continue;
    }
    if (number->data() != text.data() || number->size() != text.size()) return nullptr;
    const bool counts = index >= field::arguments && index < field::arguments + keys.counters;
    form->blanks_.push_back({index, static_cast<std::size_t>(number - numbers.begin()),
                             !counts && index != field::start && index != field::duration});
  }
  return form;
}

std::uint64_t Form::identity(std::uint64_t digest, const std::string_view* numbers) const {
  for (const Blank& blank : blanks_) {
    if (blank.identifies) digest = hash(numbers[blank.number], digest);
  }
  return digest;
}

}  // namespace perfhost::trace
