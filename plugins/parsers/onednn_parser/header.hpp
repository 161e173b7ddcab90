// What the `info` lines say about the library and the machine.
#pragma once

#include <optional>
#include <perfhost/header.hpp>
#include <perfhost/record.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "split.hpp"

namespace perfhost::onednn {

struct HeaderLine {
  std::vector<std::pair<std::string, std::string_view>> facts;  ///< for the Header
  std::string warning;
};

/// `text` follows `info,`, and `earlier` is what the lines before it said.
HeaderLine read_header_line(std::string_view text, Dialect dialect, const Header& earlier);

/// Sets the library's version and the machine, for a kernel on `engine` such as `gpu:1`.
void apply_header(const Header& header, Dialect dialect, std::string_view engine, Kernel& kernel);

}  // namespace perfhost::onednn
