#include "input/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <algorithm>
#include <perfhost/text.hpp>
#include <vector>

#include "support/failure.hpp"

namespace perfhost::host {
namespace {

/// Gives the data of its current entry.
class ArchiveReader final : public Stream {
 public:
  explicit ArchiveReader(const std::string& path) {
    for (const auto support : {archive_read_support_format_tar, archive_read_support_format_zip,
                               archive_read_support_filter_gzip, archive_read_support_filter_zstd})
      support(archive_.get());
    check(archive_read_open_filename(archive_.get(), path.c_str(), piece_bytes));
  }

  /// For one compressed stream.
  explicit ArchiveReader(StreamPtr packed) : source_(std::move(packed)), piece_(piece_bytes) {
    archive_read_support_format_raw(archive_.get());
    archive_read_support_format_empty(archive_.get());
    check(archive_read_open(archive_.get(), this, nullptr, read_source, nullptr));
    is_empty_ = next() == nullptr;
  }

  /// Null at the end.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    return check(archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_EOF ? nullptr : entry;
  }

  std::size_t read_some(char* into, std::size_t size) override {
    if (is_empty_) return 0;
    const la_ssize_t got = archive_read_data(archive_.get(), into, size);
    if (got < 0) fail();
    return static_cast<std::size_t>(got);
  }
  std::int64_t consumed() const override { return archive_filter_bytes(archive_.get(), -1); }

 private:
  static constexpr std::size_t piece_bytes = std::size_t{128} << 10U;

  static archive* with_filters() {
    archive* made = archive_read_new();
    if (made == nullptr) throw std::bad_alloc();
    archive_read_support_filter_xz(made);
    archive_read_support_filter_bzip2(made);
    return made;
  }

  static la_ssize_t read_source(archive* /*reader*/, void* given, const void** piece) {
    auto& self = *static_cast<ArchiveReader*>(given);
    try {
      *piece = self.piece_.data();
      return static_cast<la_ssize_t>(self.source_->read_some(self.piece_.data(), piece_bytes));
    } catch (...) {
      self.source_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  int check(int status) const {
    if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY) fail();
    return status;
  }

  [[noreturn]] void fail() const {
    if (source_failure_) std::rethrow_exception(source_failure_);
    const char* reason = archive_error_string(archive_.get());
    throw InputFailure(fmt::format(
        "the archive is cut short, damaged or encrypted{}; copy it again, or unpack it yourself",
        reason != nullptr ? fmt::format(" ({})", printable(trim(reason))) : ""));
  }

  StreamPtr source_;
  std::vector<char> piece_;
  std::exception_ptr source_failure_;
  bool is_empty_ = false;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{with_filters(),
                                                                  archive_read_free};
};

/// Empty for a hidden file.
std::string member_name(archive_entry* entry) {
  const char* path = archive_entry_pathname_utf8(entry);
  if (path == nullptr) path = archive_entry_pathname(entry);
  std::string name;
  for (const std::string_view part : split(path != nullptr ? path : "unnamed", '/')) {
    if (part.empty() || part == "." || part == "..") continue;
    if (part.starts_with('.') || part == "__MACOSX") return {};
    name.append(name.empty() ? "" : "/").append(printable(part));
  }
  return name;
}

}  // namespace

bool holds_files(std::string_view head) {
  constexpr std::size_t tar_magic = 257;
  constexpr std::size_t zip_name = 30;
  if (head.size() > tar_magic && head.substr(tar_magic).starts_with("ustar") &&
      contains(head, {"\0", 1}))
    return true;
  if (!head.starts_with("PK\3\4") || head.size() < zip_name) return false;
  return std::ranges::none_of(
      std::initializer_list<std::string_view>{"[Content_Types]", "_rels/", "docProps/", "xl/",
                                              "mimetype"},
      [&](std::string_view first) { return head.substr(zip_name).starts_with(first); });
}

void for_each_member(const std::string& path,
                     const std::function<void(const std::string&, Stream&)>& visit) {
  ArchiveReader reader(path);
  while (archive_entry* entry = reader.next()) {
    const std::string name = member_name(entry);
    if (archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr &&
        !name.empty())
      visit(name, reader);
  }
}

bool is_xz_or_bzip2(std::string_view start) {
  return start.starts_with("\3757zXZ") ||
         (start.starts_with("BZh") && start.size() >= 10 &&
          (start.substr(4, 6) == "1AY&SY" || start.substr(4, 4) == "\x17rE8"));
}

StreamPtr unpack_xz_or_bzip2(StreamPtr packed) {
  return std::make_unique<ArchiveReader>(std::move(packed));
}

}  // namespace perfhost::host
