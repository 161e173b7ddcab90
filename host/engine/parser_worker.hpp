// One worker of a parser plugin, whose results are collected until the host commits them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "pipeline/plan.hpp"

namespace perfhost::host {

struct Parsed {
  std::vector<Batch> batches;  ///< with the parser's own columns
  std::vector<PluginReport> reports;
  Tally malformed;  ///< of those beyond the first few reports
  ParserNotes notes;
  std::int64_t lines = 0;

  void add(PluginReport report);
};

class ParserWorker {
 public:
  ParserWorker(const Instance& instance, const std::string& data_directory, TaskQueue& tasks);
  ParserWorker(const ParserWorker&) = delete;
  ParserWorker& operator=(const ParserWorker&) = delete;
  ~ParserWorker();

  Parsed parse(std::string_view bytes, std::string_view state, std::int64_t first_line,
               std::int32_t input);
  /// What was held back may be large, so each batch goes to `take` at once.
  Parsed finish(const std::function<void(Batch)>& take);

 private:
  const perfhost_parser& parser_;
  Port port_;
  Parsed parsed_;
  void* self_ = nullptr;
};

}  // namespace perfhost::host
