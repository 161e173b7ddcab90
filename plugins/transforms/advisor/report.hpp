// The findings of a run, in the order in which to read them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <perfhost/schema.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::advisor {

struct Entry {
  enum class Kind : std::uint8_t { caveat, straggler, step, layers };

  std::string_view rule;
  Kind kind = Kind::layers;
  std::optional<double> ms_at_stake, share_pct, step_gain_ms;
  std::string evidence, advice, source, scope;
  std::optional<std::int64_t> rank, line;
  std::string positions, shapes, kernel_ids;

  void declare(auto& column) {
    column("rule", rule, "the rule that found it");
    column("ms_at_stake", ms_at_stake,
           "time per iteration that a fix could save; for a caveat, the time unseen", Fold::sum);
    column("share_pct", share_pct,
           "that, as a share of the logged time of an iteration, or of the step if the rule is "
           "about that");
    column("evidence", evidence, "what the log shows, with layers and lines");
    column("advice", advice, "what to try");
    column("source", source);
    column("scope", scope);
    column("line", line, "the line of the layer with most at stake");
    column("positions", positions, "of the layers concerned, largest first, between spaces");
    column("shapes", shapes, "their distinct shapes, likewise");
    column("step_gain_ms", step_gain_ms,
           "the most that the fix would take off a step, by its replay; gains do not add up");
    column("rank", rank);
    column("kernel_ids", kernel_ids, "of the kernels concerned, if the input has `kernel_id`");
  }
};

class Report {
 public:
  /// For each part of the inputs, whether it has findings or not.
  void add_part(const std::string& source, std::string_view scope, std::optional<std::int64_t> rank,
                bool has_layers = false);
  /// Whether the parts are two or more ranks, each once.
  bool is_of_job() const;

  void add(Entry entry) { entries_.push_back(std::move(entry)); }
  bool has(std::string_view rule, const std::string& source) const;

  /// By process: caveats, then by gain, then by stake. The ranks of a job have one entry for a
  /// rule.
  std::vector<Entry> in_order() &&;

 private:
  struct Process {
    std::size_t place;
    std::optional<std::int64_t> rank;
    bool has_layers = false;
  };

  void merge_ranks();

  std::map<std::pair<std::string, std::string>, Process> processes_;
  std::vector<Entry> entries_;
};

}  // namespace perfhost::advisor
