#include "input/chunks.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "support/failure.hpp"
#include "support/limits.hpp"

namespace perfhost::host {

class Mapping {
 public:
  explicit Mapping(std::string_view bytes) : bytes_(bytes) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

  std::string_view bytes() const { return bytes_; }

  /// On the whole pages within `part`. It is only advice, so a failure does not matter.
  void advise(std::string_view part, int advice) const {
    static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const auto start = static_cast<std::size_t>(part.data() - bytes_.data());
    const std::size_t first = (start + page - 1) / page * page;
    const std::size_t last = (start + part.size()) / page * page;
    if (first < last) madvise(const_cast<char*>(bytes_.data()) + first, last - first, advice);
  }

 private:
  std::string_view bytes_;
};

namespace {

/// Where the chunk that starts `text` ends, or nothing if that takes more text to tell.
std::optional<std::size_t> chunk_end(std::string_view text, bool text_ends,
                                     const Chunking& chunking, std::int64_t offset) {
  if (text.size() <= chunking.bytes) return text_ends ? std::optional(text.size()) : std::nullopt;
  if (!chunking.whole_lines) return chunking.bytes;
  if (const void* last = memrchr(text.data(), '\n', chunking.bytes)) {
    return static_cast<const char*>(last) - text.data() + 1;
  }
  const std::size_t first = text.substr(0, limits::line_bytes).find('\n', chunking.bytes);
  if (first != std::string_view::npos) return first + 1;
  if (text.size() > limits::line_bytes) {
    throw InputFailure(
        fmt::format("the line at byte {} is longer than the limit of {} MiB; is this a log?",
                    offset, limits::line_bytes >> 20U));
  }
  return text_ends ? std::optional(text.size()) : std::nullopt;
}

class MappedChunker final : public Chunker {
 public:
  MappedChunker(std::string_view bytes, const Chunking& chunking)
      : mapping_(std::make_shared<Mapping>(bytes)), chunking_(chunking) {}

  Chunk next() override {
    const std::string_view rest = mapping_->bytes().substr(offset_);
    // Chunks are smaller near the start, where headers make guesses fail, and near the end, so that
    // the threads finish together.
    Chunking now = chunking_;
    now.bytes = std::clamp(std::min<std::size_t>(offset_, rest.size()) / 4, now.bytes,
                           now.bytes * now.mapped_factor);
    const std::string_view bytes = rest.substr(0, *chunk_end(rest, true, now, offset_));
    Chunk chunk{bytes, offset_, std::ssize(bytes), bytes.size() == rest.size(), mapping_};
    offset_ += std::ssize(bytes);
    return chunk;
  }

 private:
  std::shared_ptr<const Mapping> mapping_;
  Chunking chunking_;
  std::int64_t offset_ = 0;
};

class StreamChunker final : public Chunker {
 public:
  StreamChunker(StreamPtr stream, const Chunking& chunking)
      : stream_(std::move(stream)), chunking_(chunking) {}

  Chunk next() override {
    std::size_t wanted = std::max(chunking_.bytes + 1, carry_.size());
    auto buffer = std::make_unique_for_overwrite<char[]>(wanted);
    std::size_t filled = carry_.copy(buffer.get(), carry_.size());
    std::optional<std::size_t> end;
    if (chunking_.follows) end = read_for_a_while(buffer.get(), filled, wanted);
    while (!end) {
      if (!ended_) filled += stream_->read(buffer.get() + filled, wanted - filled);
      ended_ = ended_ || filled < wanted;
      end = chunk_end({buffer.get(), filled}, ended_, chunking_, offset_);
      if (end) break;
      wanted = std::min(2 * wanted, limits::line_bytes + 1);
      auto larger = std::make_unique_for_overwrite<char[]>(wanted);
      std::copy_n(buffer.get(), filled, larger.get());
      buffer = std::move(larger);
    }
    carry_.assign(buffer.get() + *end, filled - *end);
    Chunk chunk{
        {buffer.get(), *end}, offset_, stream_->consumed() - consumed_, ended_ && carry_.empty()};
    chunk.buffer = std::move(buffer);
    offset_ += static_cast<std::int64_t>(*end);
    consumed_ += chunk.consumed;
    return chunk;
  }

 private:
  /// The end of the last whole line, if the stream is too slow to fill the buffer.
  std::optional<std::size_t> read_for_a_while(char* buffer, std::size_t& filled, std::size_t size) {
    std::optional<Stream::Deadline> deadline;
    while (!ended_ && filled < size) {
      if (deadline &&
          (Stream::Deadline::clock::now() > *deadline || !stream_->is_ready_by(*deadline)))
        return std::string_view(buffer, filled).rfind('\n') + 1;
      const std::size_t got = stream_->read_some(buffer + filled, size - filled);
      ended_ = got == 0;
      if (!deadline && std::memchr(buffer + filled, '\n', got) != nullptr)
        deadline = Stream::Deadline::clock::now() + follow_patience;
      filled += got;
    }
    return std::nullopt;
  }

  StreamPtr stream_;
  Chunking chunking_;
  std::string carry_;  // read, but past the last chunk's end
  bool ended_ = false;
  std::int64_t offset_ = 0;
  std::int64_t consumed_ = 0;
};

}  // namespace

void Chunk::fetch_pages() const {
  if (mapping) mapping->advise(bytes, MADV_POPULATE_READ);
}

void Chunk::drop_pages() const {
  if (mapping) mapping->advise(bytes, MADV_DONTNEED);
}

std::unique_ptr<Chunker> chunk_stream(StreamPtr stream, const Chunking& chunking) {
  return std::make_unique<StreamChunker>(std::move(stream), chunking);
}

std::unique_ptr<Chunker> chunk_mapped(const File& file, std::size_t size,
                                      const Chunking& chunking) {
  const void* data = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.get(), 0);
  if (data == MAP_FAILED) return nullptr;
  return std::make_unique<MappedChunker>(std::string_view(static_cast<const char*>(data), size),
                                         chunking);
}

}  // namespace perfhost::host
