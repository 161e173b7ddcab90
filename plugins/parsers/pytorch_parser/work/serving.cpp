#include "serving.hpp"

#include <perfhost/number.hpp>
#include <perfhost/text.hpp>

#include "common/model/keyed.hpp"
#include "common/timeline/names.hpp"

namespace perfhost::pytorch {
namespace {

/// Small enough for sums of a few not to overflow.
std::optional<std::int64_t> plausible(std::optional<std::int64_t> count) {
  return count >= 0 && count < std::int64_t{1} << 56U ? count : std::nullopt;
}

std::optional<std::int64_t> count_after(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(at + key.size());
  return plausible(to_int(consume_while(text, is_digit)));
}

/// `context_2(...)` or `generation_2(...)`.
Requests requests_after(std::string_view name, std::string_view key) {
  Requests requests{count_after(name, key).value_or(0)};
  const std::string_view sums = cut(cut(name.substr(name.find(key)), '(').after, ')').before;
  if (const auto keyed = model::Keyed::parse(sums)) {
    const auto sum = [&](std::string_view letters) { return plausible(keyed->find(letters)); };
    return {requests.count, sum("sq").value_or(0), sum("sk"), sum("sqsq"), sum("sqsk")};
  }
  const auto [tokens, squares] = cut(sums, '_');
  requests.sq = plausible(to_int(tokens)).value_or(0);
  requests.sq_sq = plausible(to_int(squares));
  return requests;
}

}  // namespace

std::optional<ServingBatch> ServingBatch::named(std::string_view annotation) {
  if (timeline::marks_sglang_step(annotation)) {
    const std::int64_t count = count_after(annotation, "bs=").value_or(0);
    if (annotation.starts_with("step[DECODE")) return ServingBatch{{}, {count, count}};
    return ServingBatch{{count, count_after(annotation, "toks=").value_or(0)}, {}};
  }
  if (!timeline::marks_vllm_step(annotation)) return std::nullopt;
  return ServingBatch{requests_after(annotation, "context_"),
                      requests_after(annotation, "_generation_")};
}

}  // namespace perfhost::pytorch
