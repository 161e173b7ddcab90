#include "common/formats/chrome_trace/threads.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/formats/chrome_trace/json.hpp"

namespace perfhost::trace {
namespace {

std::string name_key(std::string_view process, std::string_view thread) {
  return fmt::format("{}\n{}", process, thread);
}

}  // namespace

Id Threads::id_of(std::string_view process, std::string_view thread) {
  return threads_.intern({process, thread}, [&] {
    return Thread{std::string(process), std::string(thread), to_whole(thread)};
  });
}

void Threads::set_name(std::string_view process, std::string_view thread, std::string_view name) {
  names_[names_.intern(name_key(process, thread))] = trim(name);
}

std::vector<std::string> Threads::tracks() const {
  const bool has_one_process = std::ranges::all_of(
      threads_, [&](const Thread& each) { return each.process == threads_[0].process; });
  std::vector<std::string> tracks;
  for (const auto& [process, thread, number] : threads_) {
    std::string track = fmt::format("thread {}", thread);
    const Id named = names_.find(name_key(process, thread));
    if (named != no_id && !names_[named].empty()) {
      // PyTorch's names are tracks already.
      const std::string& name = names_[named];
      track = name.starts_with(track + ' ') ? name : fmt::format("{} ({})", track, name);
    }
    tracks.push_back(has_one_process ? track : fmt::format("process {} {}", process, track));
  }
  return tracks;
}

}  // namespace perfhost::trace
