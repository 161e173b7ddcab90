// What the step annotations of vLLM and SGLang say about the requests in a step.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace perfhost::pytorch {

/// Sums over requests, each with Sq new tokens and Sk tokens in all.
struct Requests {
  std::int64_t count = 0;
  std::int64_t sq = 0;
  std::optional<std::int64_t> sk = {}, sq_sq = {}, sq_sk = {};
};

struct ServingBatch {
  Requests prefill, decode;

  /// Nothing unless it is a name such as `step[DECODE bs=32]`, `step[EXTEND bs=2 toks=90]`,
  /// `execute_context_1(888_788544)_generation_0(0)` or
  /// `execute_5_context_0(sq0sk0sqsq0sqsk0)_generation_5(sq5sk900sqsq5sqsk900)`.
  static std::optional<ServingBatch> named(std::string_view annotation);

  std::int64_t tokens() const { return prefill.sq + decode.sq; }
  /// Of two annotations of one step, the one with the greater detail says more.
  int detail() const { return int{prefill.sk.has_value()} + int{prefill.sq_sq.has_value()}; }
};

}  // namespace perfhost::pytorch
