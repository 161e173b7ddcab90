#include <fmt/core.h>
#include <simdjson.h>

#include <cmath>
#include <perfhost/parser.hpp>

#include "common/base/text.hpp"
#include "common/formats/snapshot/layout.hpp"
#include "common/timeline/step_parts.hpp"

namespace perfhost::snapshot {
namespace {

using Json = simdjson::dom::element;

struct StoredKernel : Kernel {
  std::string problem, category, module, module_type, annotation, training_pass, snapshot_log;
  std::optional<std::int64_t> batch, m, n, k, rank, position, snapshot_row, snapshot_samples;
  std::optional<double> coverage_pct;
  std::optional<bool> is_searched, is_cut;

  void declare(auto& column) {
    Kernel::declare(column);
    column("problem", problem, "the problem as the log spells it");
    column("batch", batch);
    column("m", m);
    column("n", n);
    column("k", k);
    column("category", category);
    column("rank", rank);
    column("module", module);
    column("module_type", module_type);
    column("annotation", annotation);
    column("training_pass", training_pass);
    column("position", position);
    column("coverage_pct", coverage_pct, "share of the wall time that the log's records fill");
    column("is_searched", is_searched, "only a search for repeats told the iterations");
    column("is_cut", is_cut, "the log ended within an iteration");
    column("snapshot_log", snapshot_log, "the log that the layer was taken from");
    column("snapshot_row", snapshot_row, "the layer's number in the snapshot, from 1");
    column("snapshot_samples", snapshot_samples, "the records that it stands for");
  }
};

struct StoredCall : Call {
  std::optional<double> min_ms, median_ms, other_half_ms, runner_up_ms;

  void declare(auto& column) {
    Call::declare(column);
    column("min_ms", min_ms);
    column("median_ms", median_ms, "median time of a call");
    column("other_half_ms", other_half_ms,
           "the worse of the minima of the odd and of the even samples");
    column("runner_up_ms", runner_up_ms, "the third-best sample; of under five, the second");
  }
};

[[noreturn]] void damaged(std::string_view why) {
  throw Error(fmt::format("the snapshot is damaged ({}); make it again from its log", why));
}

/// Null and what is absent give nothing.
template <class Type>
std::optional<Type> optional_of(simdjson::simdjson_result<Json> value, std::string_view what) {
  if (value.error() == simdjson::NO_SUCH_FIELD || value.error() == simdjson::INDEX_OUT_OF_BOUNDS ||
      value.is_null())
    return std::nullopt;
  Type result{};
  if (value.get(result) != simdjson::SUCCESS) damaged(fmt::format("{} is of the wrong type", what));
  if constexpr (std::is_arithmetic_v<Type> && !std::is_same_v<Type, bool>) {
    if (result < 0) damaged(fmt::format("{} is negative", what));
  }
  return result;
}

template <class Type>
Type required(simdjson::simdjson_result<Json> value, std::string_view what) {
  const std::optional<Type> result = optional_of<Type>(value, what);
  if (!result) damaged(fmt::format("{} is missing", what));
  return *result;
}

std::vector<Json> items_of(Json object, std::string_view key) {
  std::vector<Json> items;
  for (const Json item : required<simdjson::dom::array>(object[key], key)) items.push_back(item);
  return items;
}

void read_members(StoredKernel& stored, Json object, std::span<const std::string_view> keys) {
  const auto read = [&]<class Member>(std::string_view key, Member& member,
                                      const auto&... /*help*/) {
    if (!is_among(key, keys)) return;
    if constexpr (std::is_same_v<Member, std::string>) {
      member = optional_of<std::string_view>(object[key], key).value_or("");
    } else {
      member = optional_of<typename Member::value_type>(object[key], key);
    }
  };
  stored.declare(read);
}

Json item_at(const std::vector<Json>& items, simdjson::simdjson_result<Json> index,
             std::string_view what) {
  const auto at = required<std::int64_t>(index, what);
  if (at >= std::ssize(items)) damaged(fmt::format("there is no {} {}", what, at));
  return items[at];
}

class SnapshotParser {
 public:
  static constexpr About about{"snapshot_parser", "Reads what `perfhost run snapshot` has stored",
                               R"(
Each record is one layer of the run, with all its calls. A snapshot of a newer version, or one whose layers do not add
up to the sum that it states, is refused.)"};

  using Kernel = StoredKernel;
  using Call = StoredCall;
  static constexpr bool keeps_prefixes = true;

  struct Options {
    bool spans = false;
    void declare(auto& option) {
      option("spans", spans, "also give the steps, as `step_times` does");
    }
  };

  static int score(std::string_view head) {
    return trim(head).starts_with('{') && contains(head, fmt::format("\"{}\"", version_key)) &&
                   !contains(cut(head, '[').after, version_key)
               ? 100
               : 0;
  }

  explicit SnapshotParser(const Options& options) : options_(options) {}

  void bytes(std::string_view piece, Records<Kernel, Call>& /*records*/) { text_ += piece; }

  void finish(Records<Kernel, Call>& records) {
    simdjson::dom::parser parser;
    Json document;
    if (parser.parse(text_).get(document) != simdjson::SUCCESS)
      damaged("it is cut, or no valid JSON");
    const auto stated = required<std::int64_t>(document[version_key], version_key);
    if (stated > version) {
      throw Error(fmt::format(
          "the snapshot is of version {}, and this perfhost reads up to {}; upgrade perfhost",
          stated, version));
    }
    if (stated < 1) damaged("its version is 0");
    // Half a baseline would be worse than none, so nothing is given until all is checked.
    for (const Json part : items_of(document, "parts")) read_part(part);
    for (const auto& [stored, call] : layers_) {
      if (options_.spans || stored.event != timeline::step_event) records.add(stored, call);
    }
  }

 private:
  void read_part(Json part) {
    Kernel common;
    common.snapshot_log = required<std::string_view>(part["log"], "log");
    common.scope = optional_of<std::string_view>(part["scope"], "scope").value_or("");
    common.event = optional_of<std::string_view>(part["event"], "event").value_or("exec");
    common.iterations = optional_of<std::int64_t>(part["iterations"], "iterations");
    common.coverage_pct = optional_of<double>(part["coverage_pct"], "coverage_pct");
    common.is_searched = optional_of<bool>(part["is_searched"], "is_searched");
    common.is_cut = optional_of<bool>(part["is_cut"], "is_cut");
    const std::vector<Json> kernels = items_of(part, "kernels");
    const std::vector<Json> contexts = items_of(part, "contexts");
    const std::vector<Json> rows = items_of(part, "layers");
    double best_ms = 0;
    for (const Json row : rows) {
      auto& [stored, call] = layers_.emplace_back(common, call_of(row));
      read_members(stored, item_at(kernels, row.at(kernel), "kernel"), kernel_keys);
      read_members(stored, item_at(contexts, row.at(context), "context"), context_keys);
      stored.position = optional_of<std::int64_t>(row.at(position), "a layer's position");
      stored.calls = required<std::int64_t>(row.at(calls), "a layer's calls");
      stored.snapshot_samples = required<std::int64_t>(row.at(samples), "a layer's samples");
      stored.snapshot_row = std::ssize(layers_);
      if (stored.calls == 0 || (stored.snapshot_samples > 1 && !call.runner_up_ms))
        damaged("a layer lacks figures");
      best_ms += call.min_ms.value_or(*call.time_ms);
    }
    const auto stated_ms = required<double>(part["sum_of_minima_ms"], "sum_of_minima_ms");
    if (std::ssize(rows) != required<std::int64_t>(part["layer_count"], "layer_count") ||
        std::fabs(best_ms - stated_ms) > 2e-5 * stated_ms)
      damaged(fmt::format("the layers of {} do not add up to what it states",
                          in_quotes(common.snapshot_log)));
  }

  static Call call_of(Json row) {
    const auto time = [&](Cell cell) {
      return optional_of<double>(row.at(cell), "a layer's time");
    };
    return {{.time_ms = required<double>(row.at(mean_ms), "a layer's time"), .line = 1},
            time(min_ms),
            time(median_ms),
            time(other_half_ms),
            time(runner_up_ms)};
  }

  Options options_;
  std::string text_;
  std::vector<std::pair<Kernel, Call>> layers_;
};

}  // namespace
}  // namespace perfhost::snapshot

PERFHOST_PARSER(perfhost::snapshot::SnapshotParser)
