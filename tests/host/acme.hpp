// Logs for acme_parser, the SDK's example, so that the host's tests need no shipped parser.
#pragma once

#include <string>

#include "support/run.hpp"

namespace perfhost::test {

inline std::string acme_call(const std::string& op, const std::string& time) {
  return "acme,run," + op + ",f32,4x8:8x2," + time + '\n';
}

/// Two matmuls of 1 and 2 ms and a reorder of 4 ms, on lines 2 to 4.
inline std::string acme_log() {
  return "acme,device,avx2,2\n" + acme_call("matmul", "1") + acme_call("matmul", "2") +
         acme_call("reorder", "4");
}

inline std::string csv_sink(const std::string& columns, const std::string& keys = {}) {
  return stage("csv_sink", "columns = [" + columns + "]\n" + keys);
}

/// A folder with a.log, which is acme_log(), and p.toml.
class Bench : public Folder {
 public:
  explicit Bench(const std::string& pipeline = stage("acme_parser") + csv_sink("'op', 'time_ms'")) {
    write("a.log", acme_log());
    write("p.toml", pipeline);
  }

  /// `perfhost run p.toml WORDS`.
  Result run(Words words = {"a.log"}, std::string_view input = {},
             const Words& environment = {}) const {
    words.insert(words.begin(), {"run", "p.toml"});
    return perfhost(words, input, environment);
  }
};

inline constexpr const char* acme_table = "op,time_ms\nmatmul,1\nmatmul,2\nreorder,4\n";

/// Checks the exit status, and that standard error holds each of the texts.
inline void expect_said(const Result& result, int status, const Words& texts) {
  EXPECT_EQ(result.status, status) << result.err;
  for (const std::string& text : texts) EXPECT_THAT(result.err, HasSubstr(text));
}

}  // namespace perfhost::test
