#include "output/compression.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include <cerrno>
#include <memory>
#include <vector>

namespace perfhost::host {
namespace {

/// libarchive's name, or null.
const char* filter_for(std::string_view path) {
  for (const auto& [ending, filter] :
       {std::pair{".gz", "gzip"}, {".zst", "zstd"}, {".xz", "xz"}, {".bz2", "bzip2"}}) {
    if (path.ends_with(ending)) return filter;
  }
  return nullptr;
}

}  // namespace

bool names_compressed_file(std::string_view path) { return filter_for(path) != nullptr; }

bool compress(const std::string& plain, const File& packed, std::string_view path) {
  const File from(::open(plain.c_str(), O_RDONLY | O_CLOEXEC));
  const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(),
                                                                       archive_write_free);
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                            archive_entry_free);
  if (!from || !writer || !entry) return false;
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  archive_write_add_filter_by_name(writer.get(), filter_for(path));
  if (path.ends_with(".gz"))
    archive_write_set_filter_option(writer.get(), "gzip", "timestamp", nullptr);
  archive_write_set_format_raw(writer.get());
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  bool is_well = archive_write_open_fd(writer.get(), packed.get()) == ARCHIVE_OK &&
                 archive_write_header(writer.get(), entry.get()) == ARCHIVE_OK;
  std::vector<char> piece(std::size_t{1} << 20U);
  for (ssize_t got = 0; is_well && (got = ::read(from.get(), piece.data(), piece.size())) != 0;) {
    if (got < 0) return false;
    is_well = archive_write_data(writer.get(), piece.data(), static_cast<std::size_t>(got)) == got;
  }
  if (is_well && archive_write_close(writer.get()) == ARCHIVE_OK) return true;
  errno = archive_errno(writer.get());
  return false;
}

}  // namespace perfhost::host
