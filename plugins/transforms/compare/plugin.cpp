#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <perfhost/transform.hpp>

#include "answer.hpp"
#include "common/base/scopes.hpp"
#include "largest.hpp"

namespace perfhost::compare {

class Compare {
 public:
  static constexpr About about{
      "compare", "Compares two runs layer by layer, and tells a change from noise",
      R"(Takes two inputs, `from = [before, after]`, each best behind parts/measure.toml, or at least a
`steady_state`. Files pair by name, then by rank. Layers match by operation, direction, shape and
order; reorders count as one layer, since their number changes. Each source and scope ends with a
record whose `op` is `total`, weighted by calls. The columns of `on` and `by` are added to the result.

Times are minima, which a busy machine disturbs least. A change counts if it exceeds both the
threshold and the noise, which comes from the gap between the minima of odd and even iterations, or
with `repeats` from that between the runs. The total's verdict is that of the step where the step
changed, and else that of the kernels; added work counts whatever the noise. A run that stopped
early or is missing gives `incomplete`.)"};

  struct Options {
    std::vector<std::string> on, by;
    double threshold_pct = 10;
    std::optional<double> total_threshold_pct;
    bool repeats = false;
    bool allow_missing = false;
    std::optional<std::int64_t> top;
    std::vector<std::string> keep_all_for;
    bool brief = false;

    void declare(auto& option) {
      option("on", on,
             "columns that matching layers share; by default op, direction, and shape or name");
      option("threshold_pct", threshold_pct, "a smaller change is `same`");
      option("total_threshold_pct", total_threshold_pct, "the same for the total, if it differs");
      option("repeats", repeats, "each side's files, of one rank, are runs of one program");
      option("allow_missing", allow_missing,
             "what the second input lacks is `removed`, not `incomplete`");
      option("by", by, "give a record for each value of these columns, in place of each layer");
      option("top", top,
             "keep only this many of each total's records, the largest changes first; 0 keeps all");
      option("keep_all_for", keep_all_for,
             "what a later stage filters or orders by; if it has any item, `top` is taken as 0");
      option("brief", brief,
             "for people: the ten largest changes under the gravest total, with equal layers as "
             "one, and the `answer`");
    }
  };

  using Out = Row;

  Compare(const Options& options, Binder& binder)
      : options_(options),
        stage_(binder.stage()),
        rules_{options.threshold_pct / 100,
               options.total_threshold_pct.value_or(options.threshold_pct) / 100,
               options.allow_missing} {
    if (binder.input_count() != 2) throw Error("needs two inputs: from = [before, after]");
    if (!(rules_.layer_threshold >= 0))
      throw OptionError("threshold_pct", "threshold_pct must be 0 or more");
    if (!(rules_.total_threshold >= 0))
      throw OptionError("total_threshold_pct", "total_threshold_pct must be 0 or more");
    if (!options.keep_all_for.empty()) options_.top = 0;
    if (options.top.value_or(0) < 0)
      throw OptionError("top", "top cannot be negative; 0 keeps all");
    for (const std::size_t input : {0, 1})
      readers_.emplace_back(binder, input, options.on, options.by);
    binder.add<Row>();
    if (readers_[0].labels().size() + readers_[1].labels().size() ==
        2 * (options.on.size() + options.by.size()))
      add_label_columns(binder);
  }

  void consume(const Batch& batch, std::size_t input) { readers_[input].consume(batch); }

  void finish() {
    const std::vector<Run> before = timed_runs(0);
    const std::vector<Run> after = timed_runs(1);
    for (LabelColumn& label : labels_) {
      for (const std::size_t side : {0, 1})
        label.values[side] = readers_[side].labels()[label.index].values.finish();
    }
    const Pairing pairing(before, after, options_.repeats, stage_);
    const std::vector<Judgement> all = judge_all(pairing.pairs(), rules_);
    report(all, rules_, !options_.brief, stage_);
    if (options_.brief) return emit_brief(all);
    for (const Judgement& whole : all) {
      std::vector<Row> rows = options_.by.empty() ? layer_rows(whole) : rolled_up(whole, rules_);
      if (options_.top || !options_.by.empty()) keep_largest(rows, options_.top.value_or(0));
      rows.push_back(total_row(whole));
      emit(rows);
    }
  }

 private:
  // A column of `on` or `by` that Row lacks.
  struct LabelColumn {
    std::size_t index;  // among a reader's labels
    std::size_t output;
    Type type;
    std::array<Column, 2> values;  // for each layer of each side
  };

  void add_label_columns(Binder& binder) {
    for (std::size_t i = 0; i < readers_[0].labels().size(); ++i) {
      Field field = readers_[0].labels()[i].field;
      if (find_column(binder.added(), field.name)) continue;
      if (const Type other = readers_[1].labels()[i].field.type; other != field.type) {
        field.type = is_number(other) && is_number(field.type) ? Type::real : Type::text;
      }
      labels_.push_back({i, binder.add(field), field.type});
    }
  }

  // A gate that passed because there was nothing to compare would be worse than none.
  std::vector<Run> timed_runs(std::size_t input) {
    std::vector<Run> runs = readers_[input].finish();
    if (runs.empty()) {
      throw Error(
          fmt::format("the {} input has no record with a time, so there is nothing to compare",
                      input == 0 ? "first" : "second"));
    }
    return runs;
  }

  std::vector<Row> layer_rows(const Judgement& whole) const {
    std::vector<Row> rows;
    rows.reserve(whole.basis.matches.size() + 1);
    for (const comparison::Match& match : whole.basis.matches)
      rows.push_back(layer_row(whole, match, rules_));
    return rows;
  }

  /// When a device idles longer, or less, the cause is among the calls of its host.
  static const Judgement* host_behind(const Judgement& device, const std::vector<Judgement>& all) {
    if (device.ground != Ground::step || device.verdict == Verdict::same ||
        device.step->moved_most().first != timeline::StepPart::idle)
      return nullptr;
    const auto host = std::ranges::find_if(all, [&](const Judgement& other) {
      const ScopeParts scope = split_scope(other.layers.either().scope);
      return scope.is_host && scope.process == split_scope(device.layers.either().scope).process &&
             other.pair->after.source == device.pair->after.source;
    });
    return host != all.end() && &*host != &device ? &*host : nullptr;
  }

  void emit_brief(const std::vector<Judgement>& all) {
    const Judgement& lead = foremost(all);
    const Judgement* const host = host_behind(lead, all);
    std::vector<Row> rows;
    for (const Judgement* whole : {&lead, host}) {
      if (whole == nullptr) continue;
      if (whole->verdict != Verdict::incomplete) {
        std::vector<Row> changes =
            options_.by.empty() ? kernel_rows(*whole, rules_) : rolled_up(*whole, rules_);
        const std::vector<Row> rest =
            keep_largest(changes, options_.top.value_or(host != nullptr ? 4 : 10));
        rows.insert(rows.end(), changes.begin(), changes.end());
        if (!rest.empty()) rows.push_back(rest_row(rest));
      }
      if (whole->step) rows.push_back(kernels_row(*whole));
    }
    if (lead.step) rows.push_back(step_row(lead));
    rows.push_back(total_row(lead));
    if (lead.step) rows.back().label.clear();  // those two rows and the answer have said it all
    // A gate must see every total that it could fail on.
    for (const Judgement& whole : all) {
      const bool follows =
          split_scope(whole.layers.either().scope).is_host && whole.ground == Ground::step;
      if (&whole != &lead && !follows &&
          (whole.verdict >= Verdict::inconclusive || all.size() <= 8)) {
        rows.emplace_back(total_row(whole)).label +=
            fmt::format(" of {}", file_name(whole.pair->either().source));
      }
    }
    const std::string answer = answer_for(lead, rows.front(), all);
    for (Row& row : rows) row.answer = answer;
    emit(rows);
  }

  void emit(std::span<const Row> all) {
    for (std::size_t done = 0; done < all.size(); done += rows_per_batch) {
      const auto rows = all.subspan(done, std::min(rows_per_batch, all.size() - done));
      Writer<Row> writer;
      for (const Row& row : rows) writer.add(row);
      Batch batch = writer.finish();
      for (const LabelColumn& label : labels_) {
        const bool is_shared = options_.by.empty() || !readers_[0].labels()[label.index].is_key;
        ColumnBuilder cells(label.type);
        for (const Row& row : rows) {
          const Column& values = label.values[row.after_calls ? 1 : 0];
          cells.append(row.layer != nullptr && is_shared ? values.value(row.layer->number)
                                                         : Value());
        }
        batch.set(label.output, cells.finish());
      }
      stage_.emit(batch);
    }
  }

  Options options_;
  Stage& stage_;
  Rules rules_;
  std::vector<comparison::RunReader> readers_;
  std::vector<LabelColumn> labels_;
};

}  // namespace perfhost::compare

PERFHOST_TRANSFORM(perfhost::compare::Compare)
