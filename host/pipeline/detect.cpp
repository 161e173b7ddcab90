#include "pipeline/detect.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "support/failure.hpp"
#include "support/limits.hpp"
#include "support/threads.hpp"

namespace perfhost::host {
namespace {

constexpr std::size_t first_head_bytes = 4096;
/// A claim this weak stands only if this much of the input brings no better one.
constexpr int weak_score = 10;
constexpr std::size_t weak_head_bytes = std::size_t{16} << 20U;
constexpr int plausible_score = 50;

struct BestScore {
  int score = 0;
  Names parsers;
};

BestScore best_claim(std::string_view head, const std::vector<const Plugin*>& parsers) {
  BestScore best;
  for (const bool fallbacks : {false, true}) {
    if (best.score > weak_score) break;
    for (const Plugin* parser : parsers) {
      if (parser->has_flag(PERFHOST_FALLBACK) != fallbacks) continue;
      const int score = parser->score(head);
      if (score > best.score) best = {score, {}};
      if (score > 0 && score == best.score) best.parsers.push_back(parser->name);
    }
  }
  return best;
}

/// Null if the first look leaves a doubt, or meets a fault.
const Plugin* sure_parser(Source& source, const std::vector<const Plugin*>& parsers) noexcept {
  try {
    if (!source.size()) return nullptr;
    const BestScore best = best_claim(source.peek(first_head_bytes), parsers);
    if (best.score <= weak_score || best.parsers.size() > 1) return nullptr;
    return *std::ranges::find(parsers, best.parsers.front(), &Plugin::name);
  } catch (...) {
    return nullptr;
  }
}

bool is_endless_line(std::string_view head) {
  return head.size() == limits::line_bytes && !contains(head, "\n");
}

}  // namespace

std::vector<const Plugin*> detect_plain_files(const Sources& sources, Catalog& catalog,
                                              std::size_t threads) {
  constexpr std::size_t min_per_thread = 32;
  std::vector<const Plugin*> found(sources.size());
  threads = std::min(threads, sources.size() / min_per_thread);
  if (threads < 2) return found;
  const std::vector<const Plugin*> parsers = catalog.parsers();
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < sources.size(); i = next++) {
      found[i] = sure_parser(*sources[i], parsers);
    }
  };
  run_on_threads(threads, work);
  return found;
}

const Plugin& detect_parser(Source& source, Catalog& catalog) {
  const std::vector<const Plugin*> parsers = catalog.parsers();
  BestScore best;
  bool has_more = false;
  for (std::size_t size = first_head_bytes; size <= limits::head_bytes; size *= 4) {
    std::string_view head = source.peek(size);
    best = best_claim(head, parsers);
    while (best.score <= weak_score && head.size() < size && source.wait_for_more())
      best = best_claim(head = source.peek(size), parsers);
    has_more = head.size() == size;
    const bool is_settled = best.score > weak_score || (best.score > 0 && size >= weak_head_bytes);
    if (is_settled || head.size() < size) break;
  }
  const std::string start(source.peek(first_head_bytes));
  if (best.score <= weak_score && (start.empty() || is_binary(start))) {
    throw NothingToRead(fmt::format("{}, so it gives no records", characterise(start)));
  }
  if (best.parsers.empty() && is_endless_line(source.peek(limits::line_bytes))) {
    throw InputFailure(
        fmt::format("its first line is longer than the limit of {} MiB; is this a log?",
                    limits::line_bytes >> 20U));
  }
  if (best.parsers.empty()) {
    if (has_more) {
      throw NothingToRead(
          fmt::format("{}; no parser finds a record in its first {} MiB, so cut off the start, or "
                      "name the parser in a pipeline",
                      characterise(start), limits::head_bytes >> 20U));
    }
    throw NothingToRead(
        fmt::format("{}; no parser knows its format (`perfhost list` shows them), but regex_parser "
                    "reads lines by a pattern, "
                    "and csv_parser a table with the headings name and time_ms",
                    characterise(start)));
  }
  if (best.parsers.size() > 1) {
    throw InputFailure(
        fmt::format("is claimed equally by {}; name one in the pipeline in place of auto",
                    join(best.parsers, " and ")));
  }
  source.forget_head();
  return catalog.get(best.parsers.front());
}

Names other_parsers_for(std::string_view text, const Plugin& chosen, Catalog& catalog) {
  std::vector<const Plugin*> others = catalog.parsers();
  std::erase_if(others, [&](const Plugin* other) {
    return other == &chosen || other->has_flag(PERFHOST_FALLBACK);
  });
  const BestScore best = best_claim(text, others);
  return best.score >= plausible_score ? best.parsers : Names{};
}

}  // namespace perfhost::host
