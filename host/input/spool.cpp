#include "input/spool.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "support/failure.hpp"
#include "support/limits.hpp"

namespace perfhost::host {

Spool::Spool(Stream& stream, std::size_t most) {
  const char* chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  const auto fail = [&] {
    throw InputFailure(fmt::format(
        "cannot be unpacked into {}: {}; set TMPDIR to a folder with room", folder, last_error()));
  };
  std::string name = folder + "/perfhost-XXXXXX";
  File file(mkostemp(name.data(), O_CLOEXEC));
  if (!file) fail();
  temporary_.emplace(name);
  std::vector<char> piece(std::size_t{1} << 20U);
  while (const std::size_t size = stream.read(piece.data(), piece.size())) {
    if (size > most) {
      throw InputFailure(
          fmt::format("unpacks to over {} GiB, which is the limit; unpack it yourself",
                      limits::archive_bytes >> 30U));
    }
    most -= size;
    for (std::size_t done = 0; done < size;) {
      const ssize_t written = ::write(file.get(), piece.data() + done, size - done);
      if (written < 0 && errno != EINTR) fail();
      done += static_cast<std::size_t>(std::max<ssize_t>(written, 0));
    }
  }
  if (!file.close()) fail();
}

}  // namespace perfhost::host
