#include "common/formats/chrome_trace/slices.hpp"

#include <perfhost/text.hpp>

#include "common/base/hash_index.hpp"
#include "common/base/text.hpp"
#include "common/formats/chrome_trace/boundary.hpp"

namespace perfhost::trace {

class SliceDecoder::Worker {
 public:
  explicit Worker(const Keys& keys) : keys_(keys), decoder_(keys.arguments) {}

  bool is_full() const { return forms_.size() == max_forms; }

  [[gnu::flatten]] Slice decode(std::string_view text, std::size_t size) {
    Slice slice;
    slice.entries.reserve(size / 256);
    slice.texts.reserve(size / 32);
    while (slice.size < size && text[slice.size] == '{' &&
           add_event(text.substr(slice.size), slice)) {
      for (; slice.size < text.size() && is_separator(text[slice.size]); ++slice.size)
        slice.newlines += text[slice.size] == '\n' ? 1 : 0;
    }
    return slice;
  }

 private:
  static constexpr std::size_t max_forms = 16384;

  bool add_event(std::string_view text, Slice& slice) {
    const std::size_t first = slice.texts.size();
    const Outline outline = outline_of(text, slice.texts);
    const Id known = outline.size > 0 ? digests_.find(outline.digest) : no_id;
    if (known == no_id || !forms_[known]) return add_decoded(text, outline, first, slice);
    const Form& form = *forms_[known];
    const std::string_view* const texts = slice.texts.data() + first;
    form.fill(texts, fields_);
    slice.entries.push_back({&form, first, slice.newlines, form.identity(outline.digest, texts),
                             numbers_of(fields_, keys_)});
    slice.size += outline.size;
    slice.newlines += form.newlines();
    return true;
  }

  /// Takes an event exactly as the reader would, or leaves it to the reader.
  [[gnu::noinline]] bool add_decoded(std::string_view text, const Outline& outline,
                                     std::size_t first, Slice& slice) {
    std::string_view json = text.substr(0, guess_size(text).value_or(0));
    Fields fields = json.empty() ? Fields() : decoder_.decode(json);
    if (fields.empty()) {
      const Extent extent = measure(text);
      if (extent.kind != Extent::Kind::whole) return false;
      fields = decoder_.decode(json = text.substr(0, extent.size));
    }
    const Numbers numbers = numbers_of(fields, keys_);
    if (numbers.verdict == Verdict::invalid) return false;
    if (json.size() == outline.size && !is_full() &&
        digests_.intern(outline.digest) == forms_.size())
      forms_.push_back(Form::of(json, fields, std::span(slice.texts).subspan(first), keys_));

    slice.texts.resize(first);
    for (const std::string_view each : fields) {
      const bool lasts = each.empty() || lies_within(each, json);
      slice.texts.push_back(lasts ? each : slice.unescaped.emplace_back(each));
    }
    slice.entries.push_back({nullptr, first, slice.newlines, 0, numbers});
    slice.size += json.size();
    slice.newlines += count_newlines(json);
    return true;
  }

  const Keys& keys_;
  Decoder decoder_;
  DigestIndex digests_;
  std::vector<std::unique_ptr<const Form>> forms_;  // by digest
  std::vector<std::string_view> fields_;
};

SliceDecoder::SliceDecoder(const Keys& keys) : keys_(keys) {}

SliceDecoder::~SliceDecoder() = default;

Slice SliceDecoder::decode(std::string_view text, std::size_t size) {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(std::make_unique<Worker>(keys_));
  // Earlier slices point to its forms, so it comes back also if this one fails.
  const auto give_back = [&](Worker* worker) {
    const std::scoped_lock returning(mutex_);
    idle_.emplace_back(worker);
  };
  const std::unique_ptr<Worker, decltype(give_back)> worker(idle_.back().release(), give_back);
  idle_.pop_back();
  lock.unlock();
  return worker->decode(text, size);
}

void SliceDecoder::forget_if_full() {
  std::erase_if(idle_, [](const auto& worker) { return worker->is_full(); });
}

}  // namespace perfhost::trace
