#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <perfhost/model/category.hpp>
#include <perfhost/transform.hpp>

#include "common/base/text.hpp"
#include "common/present/readable.hpp"
#include "common/present/shares.hpp"
#include "common/timeline/host_activity.hpp"
#include "common/timeline/replay_reader.hpp"

namespace perfhost::critical {

using timeline::Dependency;

class CriticalPath {
 public:
  static constexpr About about{"critical_path", "Finds the chain of work that sets a step's length",
                               R"(
Replays the steps of each recording, and gives a record for each category on the longest chain, largest
first. Only making that chain shorter shortens the step. `host` is the host's own time, data loading
included, and on a device `overhead` is the delay of launches and the gaps between kernels.

It reads spans of any format, so give the parser `spans = true`. It holds one input at a time.)"};

  using Options = timeline::ReplayOptions;

  struct Out {
    std::string category;
    double path_ms = 0, share_pct = 0;
    std::string heaviest;
    std::optional<std::int64_t> rank;
    std::string source, scope, answer;

    void declare(auto& column) {
      column("category", category, "of the work on the path, or host");
      column("path_ms", path_ms, "its time on the path of a step", Fold::sum);
      column("share_pct", share_pct, "that, as a share of the path");
      column("heaviest", heaviest,
             "its operators with most time there, with their share of the path");
      column("rank", rank);
      column("source", source);
      column("scope", scope);
      column("answer", answer, "what the records come to, for the `lead` of table_sink");
    }
  };

  CriticalPath(const Options& options, Binder& binder)
      : stage_(binder.stage()),
        reader_(options, binder, [this](const timeline::Replayed& replayed) { add(replayed); }) {
    binder.add<Out>();
  }

  void consume(const Batch& batch) { reader_.consume(batch); }

  void finish() {
    reader_.finish();
    Writer<Out> writer;
    for (Out& row : rows_) {
      if (recordings_ > 1) row.answer.clear();
      writer.add(row);
    }
    stage_.emit(writer.finish());
  }

 private:
  static std::map<std::string, present::Shares> by_category(const timeline::Replayed& replayed) {
    const timeline::Recording& recording = replayed.recording;
    const timeline::HostActivity host(recording);
    std::map<std::string, present::Shares> parts;
    for (const timeline::PathEdge& edge : replayed.replay.critical_path()) {
      if (edge.kind == Dependency::work) {
        const timeline::SpanFacts& facts = recording.facts_of(recording.work[edge.subject]);
        parts[facts.category].add(
            present::operator_label(facts.op, facts.name, facts.native_op, facts.category),
            edge.ms);
      } else if (edge.kind == Dependency::loader) {
        parts["host"].add("data loader", edge.ms);
      } else if (edge.kind == Dependency::host) {
        add_host_time(parts["host"], host, edge);
      } else if (edge.kind != Dependency::backlog) {
        parts[std::string(name_of(model::Category::overhead))].add("launch delays and gaps",
                                                                   edge.ms);
      }
    }
    return parts;
  }

  static void add_host_time(present::Shares& shares, const timeline::HostActivity& host,
                            const timeline::PathEdge& edge) {
    timeline::HostTime time;
    host.add_to(time, edge.subject, edge.recorded);
    double outside_ms = edge.ms;
    for (const auto& [name, ns] : time.operators.all()) {
      const double ms =
          edge.ms * static_cast<double>(ns) / static_cast<double>(edge.recorded.length_ns());
      shares.add(name, ms);
      outside_ms -= ms;
    }
    shares.add("outside operators", outside_ms);
  }

  void add(const timeline::Replayed& replayed) {
    const timeline::Recording& recording = replayed.recording;
    const double path_ms = replayed.replay.replayed_ms();
    std::vector<Out> rows;
    for (const auto& [category, shares] : by_category(replayed)) {
      if (shares.total_ms() == 0) continue;
      rows.push_back({category, shares.total_ms(), 100 * shares.total_ms() / path_ms,
                      shares.heaviest(path_ms), recording.rank, recording.source,
                      recording.devices.front().scope});
    }
    std::ranges::stable_sort(rows, std::greater(), &Out::path_ms);
    for (Out& row : rows) {
      row.answer = fmt::format(
          "A step takes {} ({}). Its length is set by this chain, of which {:.0f}% is {}.",
          present::duration(replayed.replay.step_ms()), replayed.basis(), rows.front().share_pct,
          rows.front().category == "host" ? "the host" : rows.front().category);
      rows_.push_back(row);
    }
    ++recordings_;
  }

  Stage& stage_;
  timeline::ReplayReader reader_;
  std::vector<Out> rows_;
  std::size_t recordings_ = 0;
};

}  // namespace perfhost::critical

PERFHOST_TRANSFORM(perfhost::critical::CriticalPath)
