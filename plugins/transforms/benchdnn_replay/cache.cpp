#include "cache.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <perfhost/error.hpp>
#include <perfhost/number.hpp>

namespace perfhost::benchdnn {
namespace {

constexpr std::string_view cache_heading = "# benchdnn_replay cache";

}  // namespace

Times read_cache(const std::string& path) {
  Times times;
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) return times;
  if (trim(line) != cache_heading) {
    throw OptionError(
        "cache",
        fmt::format("{} exists and is not a cache of replays; name another file", in_quotes(path)));
  }
  while (std::getline(file, line) && !file.eof()) {  // a last line without its end was cut
    const auto [time, arguments] = cut(trim(line), '\t');
    const auto time_ms = to_double(time);
    if (time_ms > 0 && std::isfinite(*time_ms)) times[std::string(arguments)] = time_ms;
  }
  return times;
}

void append_to_cache(const std::string& path, const std::string& line, double time_ms) {
  std::error_code ignored;  // opening the file tells
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  std::ofstream file(path, std::ios::app | std::ios::ate);
  std::string text = file.tellp() == 0 ? std::string(cache_heading) + '\n' : "";
  append_number(text, time_ms);
  text.append("\t").append(line) += '\n';
  if (!(file << text << std::flush)) {
    throw Error(fmt::format("cannot write the cache {}: {}", in_quotes(path),
                            std::generic_category().message(errno)));
  }
}

}  // namespace perfhost::benchdnn
