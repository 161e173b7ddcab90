// gzip, zstd and UTF-16, as streams.
#include <fmt/core.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <perfhost/text.hpp>
#include <span>
#include <utility>

#include "input/archive.hpp"
#include "input/stream.hpp"
#include "support/failure.hpp"
#include "support/limits.hpp"

namespace perfhost::host {
namespace {

/// A stream that converts another, piece by piece.
class Converter : public Stream {
 public:
  std::int64_t consumed() const final { return source_->consumed(); }

  std::size_t read_some(char* into, std::size_t size) final {
    while (true) {
      const std::size_t had = pending_.size();
      const std::size_t made = convert(pending_, {into, size});
      if (made > 0) return made;
      if (pending_.size() == had && !refill()) break;
    }
    if (!pending_.empty() || !is_complete()) {
      throw InputFailure(fmt::format("the {} data is cut short after {} bytes; copy the file again",
                                     format_, consumed()));
    }
    return 0;
  }

 protected:
  Converter(const char* format, StreamPtr source) : format_(format), source_(std::move(source)) {}

  /// Consumes from `in` and gives the bytes it made. Doing neither asks for more input.
  virtual std::size_t convert(std::string_view& in, std::span<char> out) = 0;
  /// Whether the data may end here.
  virtual bool is_complete() const = 0;

  [[noreturn]] void fail(std::string_view reason) const {
    throw InputFailure(fmt::format("the {} data is damaged near byte {}: {}", format_,
                                   consumed() - std::ssize(pending_), reason));
  }

 private:
  bool refill() {
    constexpr std::size_t piece = std::size_t{128} << 10U;
    buffer_.erase(0, buffer_.size() - pending_.size());
    const std::size_t had = buffer_.size();
    buffer_.resize(had + piece);
    buffer_.resize(had + source_->read_some(buffer_.data() + had, piece));
    pending_ = buffer_;
    return buffer_.size() > had;
  }

  const char* format_;
  StreamPtr source_;
  std::string buffer_;
  std::string_view pending_;
};

class GzipStream final : public Converter {
 public:
  GzipStream(StreamPtr source, std::atomic<bool>* has_trailer)
      : Converter("gzip", std::move(source)), has_trailer_(has_trailer) {
    begin_member();
  }

 private:
  void begin_member() {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    header_ = isal_gzip_header{};
  }

  /// Left to itself, isal_inflate 2.30 reads a header's name through an uninitialised pointer.
  int inflate() {
    if (header_) {
      if (const int status = isal_read_gzip_header(&state_, &*header_); status != ISAL_DECOMP_OK)
        return status;
      header_.reset();
    }
    return isal_inflate(&state_);
  }

  std::size_t convert(std::string_view& in, std::span<char> out) override {
    if (between_members_) {
      in.remove_prefix(std::min(in.find_first_not_of('\0'), in.size()));  // tape padding
      if (in.empty()) return 0;
      is_in_trailer_ = is_in_trailer_ || !std::string_view("\x1F\x8B").starts_with(in.substr(0, 2));
      if (is_in_trailer_) {
        if (has_trailer_ != nullptr) *has_trailer_ = true;
        in = {};
        return 0;
      }
      begin_member();
    }
    const auto room = static_cast<std::uint32_t>(std::min<std::size_t>(out.size(), 1U << 30U));
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(in.data()));
    state_.avail_in = static_cast<std::uint32_t>(in.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state_.avail_out = room;
    const int status = inflate();
    in.remove_prefix(in.size() - state_.avail_in);
    if (status < ISAL_DECOMP_OK)
      fail(status == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong" : "it cannot be decoded");
    between_members_ = state_.block_state == ISAL_BLOCK_FINISH;
    return room - state_.avail_out;
  }
  bool is_complete() const override { return between_members_; }

  inflate_state state_{};
  std::optional<isal_gzip_header> header_;  // while it is being read
  bool between_members_ = false;
  bool is_in_trailer_ = false;
  std::atomic<bool>* has_trailer_;
};

class ZstdStream final : public Converter {
 public:
  explicit ZstdStream(StreamPtr source) : Converter("zstd", std::move(source)) {
    if (zstd_ == nullptr) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(zstd_.get(), ZSTD_d_windowLogMax, limits::zstd_window_log);
  }

 private:
  std::size_t convert(std::string_view& in, std::span<char> out) override {
    if (between_frames_ && in.empty()) return 0;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(zstd_.get(), &to, &from);
    if (ZSTD_isError(status) != 0) fail(ZSTD_getErrorName(status));
    in.remove_prefix(from.pos);
    between_frames_ = status == 0;
    return to.pos;
  }
  bool is_complete() const override { return between_frames_; }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool between_frames_ = true;
};

class Utf16Stream final : public Converter {
 public:
  Utf16Stream(const char* encoding, StreamPtr source)
      : Converter("UTF-16", std::move(source)), iconv_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<std::intptr_t>(iconv_) == -1) fail("this system cannot convert it");
  }
  ~Utf16Stream() override { iconv_close(iconv_); }

 private:
  // Through a buffer of its own, since `out` may have no room for a whole character.
  std::size_t convert(std::string_view& in, std::span<char> out) override {
    if (given_ == text_.size() && !in.empty()) {
      text_.resize(2 * in.size());
      char* from = const_cast<char*>(in.data());
      char* to = text_.data();
      std::size_t from_left = in.size();
      std::size_t to_left = text_.size();
      const bool stopped = iconv(iconv_, &from, &from_left, &to, &to_left) == std::size_t(-1);
      in.remove_prefix(in.size() - from_left);
      if (stopped && errno == EILSEQ) fail("half of a surrogate pair");
      text_.resize(text_.size() - to_left);
      given_ = 0;
    }
    const std::size_t copied = text_.copy(out.data(), out.size(), given_);
    given_ += copied;
    return copied;
  }
  bool is_complete() const override { return true; }

  iconv_t iconv_;
  std::string text_;
  std::size_t given_ = 0;
};

constexpr std::size_t sniff_size = 16;
constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

bool is_gzip(std::string_view start) { return start.starts_with("\x1F\x8B"); }

/// A frame, or a skippable frame as pzstd writes first (RFC 8878, section 3.1).
bool is_zstd(std::string_view start) {
  return start.starts_with("\x28\xB5\x2F\xFD") ||
         (start.size() >= 4 && (start[0] & 0xF0) == 0x50 && start.substr(1, 3) == "\x2A\x4D\x18");
}

/// By its mark, or by ASCII characters that alternate with zeros. Null if it is not UTF-16.
const char* utf16_encoding(std::string_view start) {
  const auto alternates = [&](std::size_t zero) {
    for (std::size_t i = 0; i < sniff_size; i += 2) {
      if (start[i + zero] != '\0' || start[i + 1 - zero] < '\t') return false;
    }
    return true;
  };
  const bool long_enough = start.size() >= sniff_size;
  if (start.starts_with("\xFF\xFE") || (long_enough && alternates(1))) return "UTF-16LE";
  if (start.starts_with("\xFE\xFF") || (long_enough && alternates(0))) return "UTF-16BE";
  return nullptr;
}

/// Binary data may start as UTF-16 does. A log has much ASCII, and hardly any control characters.
bool is_utf16_text(std::string_view start, bool is_big_endian) {
  constexpr std::size_t min_units = 64;
  const std::size_t units = start.size() / 2;
  std::string ascii;
  std::size_t controls = 0;
  for (std::size_t i = 0; i < units; ++i) {
    const char low = start[(2 * i) + (is_big_endian ? 1 : 0)];
    if (start[(2 * i) + (is_big_endian ? 0 : 1)] != '\0' || !is_ascii({&low, 1})) continue;
    ascii += low;
    if (low < ' ' && !is_space(low) && low != '\x1b' && low != '\b') ++controls;
  }
  return 20 * controls <= units && (units < min_units || 4 * ascii.size() >= units);
}

}  // namespace

bool is_packed(std::string_view start) {
  return is_gzip(start) || is_zstd(start) || is_xz_or_bzip2(start);
}

bool needs_decoding(std::string_view start) {
  return is_packed(start) || utf16_encoding(start) != nullptr || start.starts_with(utf8_mark);
}

StreamPtr transcode(StreamPtr unpacked) {
  std::string start;
  unpacked->extend(start, sniff_size);
  const char* const encoding = utf16_encoding(start);
  if (encoding != nullptr) unpacked->extend(start, 1024);
  if (encoding != nullptr && is_utf16_text(start, std::string_view(encoding).ends_with("BE"))) {
    unpacked = std::make_unique<Utf16Stream>(encoding, prepend(start, std::move(unpacked)));
    start.clear();
    unpacked->extend(start, utf8_mark.size());
  }
  if (start.starts_with(utf8_mark)) start.erase(0, utf8_mark.size());
  return prepend(std::move(start), std::move(unpacked));
}

StreamPtr unpack(StreamPtr raw, std::atomic<bool>* has_trailer) {
  for (std::size_t layers = 0; layers <= limits::nested_archives; ++layers) {
    std::string start;
    raw->extend(start, sniff_size);
    raw = prepend(start, std::move(raw));
    if (is_gzip(start)) {
      raw = std::make_unique<GzipStream>(std::move(raw), has_trailer);
    } else if (is_zstd(start)) {
      raw = std::make_unique<ZstdStream>(std::move(raw));
    } else if (is_xz_or_bzip2(start)) {
      raw = unpack_xz_or_bzip2(std::move(raw));
    } else {
      return raw;
    }
  }
  throw InputFailure(
      fmt::format("is packed in over {} layers; unpack it first", limits::nested_archives));
}

}  // namespace perfhost::host
