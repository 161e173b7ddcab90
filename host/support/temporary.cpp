#include "support/temporary.hpp"

#include <unistd.h>

#include <atomic>

namespace perfhost::host {

/// Entries are never freed, so a handler can walk the list while other threads go on.
struct Temporary::Entry {
  std::string path;
  std::atomic<bool> is_live;
  Entry* older;

  void remove() noexcept {
    if (is_live.exchange(false) && unlink(path.c_str()) != 0) rmdir(path.c_str());
  }
};

namespace {
std::atomic<Temporary::Entry*> newest_temporary;
}

Temporary::Temporary(const std::string& path)
    : path_(path), entry_(new Entry{path, true, newest_temporary.load()}) {
  while (!newest_temporary.compare_exchange_weak(entry_->older, entry_)) {
  }
}

Temporary::~Temporary() { entry_->remove(); }

void Temporary::keep() { entry_->is_live = false; }

void Temporary::remove_all() noexcept {
  for (Entry* entry = newest_temporary; entry != nullptr; entry = entry->older) entry->remove();
}

}  // namespace perfhost::host
