// Ways to write a sample again, as it might reach perfhost.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <perfhost/text.hpp>

#include "support/run.hpp"

namespace perfhost::test {

using Change = std::function<std::string(const std::string&)>;

inline std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string changed;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos;) {
    changed.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return changed.append(text);
}

/// Writes each line as `pattern`, in which {0} stands for the line without its end.
inline Change each_line(const char* pattern) {
  return [=](std::string_view text) {
    std::string changed;
    for (; !text.empty(); text = cut(text, '\n').after) {
      changed += fmt::format(fmt::runtime(pattern), cut(text, '\n').before);
    }
    return changed;
  };
}

/// Pipes the text through a command.
inline Change through(const std::string& command) {
  return [=](const std::string& text) {
    const Folder folder;
    folder.write("in", text);
    return folder.shell("{ " + command + "; } < in").out;
  };
}

}  // namespace perfhost::test
