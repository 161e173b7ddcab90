// What an event log has said about itself so far, such as the library's version.
#pragma once

#include <perfhost/text.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perfhost {

/// A few named texts. The SDK carries them from chunk to chunk. A change costs parallelism, so
/// keep in it only what changes rarely.
class Header {
 public:
  /// Empty if it was never set.
  std::string_view get(std::string_view name) const {
    for (const auto& [known, value] : values_) {
      if (known == name) return value;
    }
    return {};
  }

  /// Neither text may hold a newline.
  void set(std::string_view name, std::string_view value) {
    for (auto& [known, old] : values_) {
      if (known != name) continue;
      old = value;
      return;
    }
    values_.emplace_back(name, value);
  }

  // ---- For the SDK; not promised.

  std::string to_bytes() const {
    std::string bytes;
    for (const auto& [name, value] : values_) bytes.append(name).append("\n").append(value) += '\n';
    return bytes;
  }

  static Header from_bytes(std::string_view bytes) {
    Header header;
    const auto parts = split(bytes, '\n');
    for (std::size_t i = 0; i + 1 < parts.size(); i += 2) header.set(parts[i], parts[i + 1]);
    return header;
  }

 private:
  std::vector<std::pair<std::string, std::string>> values_;
};

}  // namespace perfhost
