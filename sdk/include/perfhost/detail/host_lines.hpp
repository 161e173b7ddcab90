// The host's cleaning of lines, where a host has offered it.
#pragma once

#include <perfhost/ext/lines.h>

#include <atomic>
#include <new>
#include <string_view>

namespace perfhost::detail {

/// Null in a host of release 1, in the host itself, and in a program that only uses the SDK.
inline std::atomic<const perfhost_lines*> host_lines = nullptr;

inline void connect_to_host(const void* (*extension)(const char* name)) {
  host_lines = static_cast<const perfhost_lines*>(extension(PERFHOST_EXT_LINES));
}

inline perfhost_bytes bytes_of(std::string_view text) { return {text.data(), text.size()}; }

inline void check_memory(perfhost_status status) {
  if (status != PERFHOST_OK) throw std::bad_alloc();
}

}  // namespace perfhost::detail
