// What the Vulkan backend prints under GGML_VK_PERF_LOGGER=1: a block for each run of a graph.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/interner.hpp"
#include "operation.hpp"

namespace perfhost::ggml {

class VulkanLog {
 public:
  /// Whether the line is its own. Throws Malformed.
  bool read(std::string_view line, Operations& records);
  void finish(bool keeps_warmup, Operations& records);

 private:
  struct Named {
    Operation operation;
    Id form;                  ///< its name without the sizes that follow the length of the context
    std::int64_t tokens = 0;  ///< of a product with the model's weights
  };

  struct Row {
    Id name;
    std::int64_t calls;
    double mean_ms;
    std::int64_t line;
  };

  struct Block {
    std::vector<Row> rows;
    bool is_closed = false;
  };

  void read_row(std::string_view line, Operations& records);
  Named describe(std::string_view name, Operations& records);
  /// The blocks of each graph, in the order of their first.
  std::vector<std::vector<const Block*>> graphs() const;
  std::int64_t tokens_of(const Block& block) const;
  void add(const std::vector<const Block*>& blocks, const std::string& scope, Operations& records);

  std::vector<std::string> devices_;
  Interner<Named> names_;
  Interner<std::string> forms_;
  std::vector<Block> blocks_;
  bool prints_totals_ = false;
};

}  // namespace perfhost::ggml
