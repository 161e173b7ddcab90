// Files and folders that must not outlive a failed run, not even one that a signal ends.
#pragma once

#include <string>

namespace perfhost::host {

/// Removes a file, or an empty folder, unless told to keep it.
class Temporary {
 public:
  explicit Temporary(const std::string& path);
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  const std::string& path() const { return path_; }
  void keep();

  /// Removes all that are not kept, newest first. Safe in a signal handler.
  static void remove_all() noexcept;

  struct Entry;

 private:
  std::string path_;
  Entry* entry_;
};

}  // namespace perfhost::host
