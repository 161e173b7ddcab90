#include "input/side_files.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <perfhost/text.hpp>

#include "support/failure.hpp"

namespace perfhost::host {

const std::string& SideFiles::unpacked(const std::string& path) {
  // Standard input is for the run's inputs.
  const std::string file = path == "-" ? "./-" : path;
  try {
    return files_.try_emplace(file, file, true).first->second.as_file();
  } catch (const InputFailure& fault) {
    throw Failure(fmt::format("{}: {}", printable(path), fault.what()));
  }
}

std::optional<std::string> SideFiles::find_beside(const Source& input, const std::string& name) {
  if (!input.size()) return std::nullopt;
  const std::string plain = std::filesystem::path(input.path()).replace_filename(name);
  for (const char* ending : {"", ".gz", ".zst", ".xz", ".bz2"}) {
    std::error_code missing;
    if (std::filesystem::is_regular_file(plain + ending, missing)) return plain + ending;
  }
  return std::nullopt;
}

}  // namespace perfhost::host
