// The parts of the manual's pages that tests run or follow.
#pragma once

#include <perfhost/text.hpp>
#include <string>
#include <string_view>

#include "support/run.hpp"

namespace perfhost::test {

struct Page {
  struct Block {
    std::string language;
    std::string text;
  };

  /// `relative` starts at the repository's root.
  explicit Page(std::string_view relative) {
    const std::string text = read_file(source_path(relative));
    bool is_in_block = false;
    for (const std::string_view line : split(text, '\n')) {
      if (std::string_view fence = trim(line); consume(fence, "```")) {
        is_in_block = !is_in_block;
        if (is_in_block) blocks.push_back({std::string(fence), {}});
      } else {
        (is_in_block ? blocks.back().text : prose).append(line) += '\n';
      }
    }
  }

  Words blocks_in(std::string_view language) const {
    Words texts;
    for (const Block& block : blocks) {
      if (block.language == language) texts.push_back(block.text);
    }
    return texts;
  }

  std::string prose;  ///< all but the fenced blocks
  std::vector<Block> blocks;
};

}  // namespace perfhost::test
