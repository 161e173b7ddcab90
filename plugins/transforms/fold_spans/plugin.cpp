#include <algorithm>
#include <deque>
#include <perfhost/model/operations.hpp>
#include <perfhost/model/step.hpp>
#include <perfhost/transform.hpp>
#include <utility>

#include "common/base/long_list.hpp"
#include "common/timeline/recording.hpp"

namespace perfhost::folding {

using timeline::Event;
using timeline::Recording;
using timeline::SpanKind;

class FoldSpans {
 public:
  static constexpr About about{"fold_spans", "Turns spans back into one record for each operation",
                               R"(
For a pipeline that needs both from one reading of its inputs. Steps, annotations, modules and calls of a
device's runtime go, and their time goes to the operator around them. The kernels of one call of an
operator become one record, that of its main kernel, with the time of all from the start of the first.

Records that are no spans pass unchanged. So does a table whose steps only its spans tell, since
`steady_state` needs them all to place its records. It holds one input at a time.)"};

  struct Options {
    std::optional<std::string> step;
    void declare(auto& option) { option("step", step, model::step_help); }
  };

  FoldSpans(const Options& options, Binder& binder)
      : has_pattern_(options.step.has_value()), stage_(binder.stage()) {
    const Schema input = binder.pass_through();
    time_column_ = find_column(input, "time_ms").value_or(no_column);
    for (auto [column, name] :
         {std::pair{&start_column_, "span_start_ns"}, {&end_column_, "span_end_ns"}}) {
      if (const auto found = find_column(input, name); found && input[*found].type == Type::integer)
        *column = *found;
    }
    if (find_column(input, "span_kind"))
      reader_.emplace(binder, [this](const Recording& recording) { fold(recording); });
  }

  void consume(const Batch& batch) {
    if (!reader_) return stage_.emit(batch);
    held_.push_back(batch);
    outcomes_.resize(outcomes_.size() + batch.rows());
    reader_->consume(batch);
    while (!held_.empty() &&
           first_held_ + static_cast<std::int64_t>(held_.front().rows()) <= folded_until_)
      emit_oldest();
  }

  void finish() {
    if (reader_) reader_->finish();
    while (!held_.empty()) emit_oldest();
  }

 private:
  struct Outcome {
    bool is_dropped = false;
    double gained_ms = 0;
    std::optional<timeline::Interval> interval;  // of joined kernels
  };

  Outcome& outcome_of(const Event& event) {
    folded_until_ = std::max(folded_until_, event.record + 1);
    return outcomes_[event.record - first_held_];
  }

  void merge(const Event& event, const Event* into) {
    Outcome& outcome = outcome_of(event);
    outcome.is_dropped = true;
    if (into != nullptr) outcome_of(*into).gained_ms += event.own_ms + outcome.gained_ms;
  }

  void merge_kernels(const Event& work, const Event& main) {
    const timeline::Interval one = outcome_of(work).interval.value_or(work.interval);
    const timeline::Interval other = outcome_of(main).interval.value_or(main.interval);
    const std::int64_t start_ns = std::min(one.start_ns, other.start_ns);
    outcome_of(main).interval = {start_ns, start_ns + one.length_ns() + other.length_ns()};
    merge(work, &main);
  }

  static bool is_operation(const Event& event, const Recording& recording) {
    return event.kind == SpanKind::sync ||
           (event.kind == SpanKind::op && recording.facts_of(event).op != model::op::runtime);
  }

  /// The innermost operation among an event and those around it. A table's spans may form a cycle.
  static const Event* operation_at(const Event* event, const Recording& recording) {
    constexpr int max_depth = 1024;
    for (int depth = 0; event != nullptr && depth < max_depth;
         ++depth, event = recording.launch_of(*event)) {
      if (is_operation(*event, recording)) return event;
    }
    return nullptr;
  }

  bool needs_its_marks(const Recording& recording) const {
    const auto is_step = [](const Event& event) { return event.kind == SpanKind::step; };
    const auto is_placed = [](const Event& event) { return event.iteration.has_value(); };
    return (has_pattern_ || std::ranges::any_of(recording.host, is_step)) &&
           std::ranges::none_of(recording.host, is_placed);
  }

  void fold(const Recording& recording) {
    if (needs_its_marks(recording)) return;
    for (const Event& event : recording.host) {
      outcome_of(event);
      if (!is_operation(event, recording)) merge(event, operation_at(&event, recording));
    }
    if (!recording.is_cpu) fold_kernels(recording);
  }

  /// The calls within a replayed graph share their launch; there each kernel with work is one call.
  void fold_kernels(const Recording& recording) {
    const auto has_work = [&](const Event& work) {
      return !recording.facts_of(work).shape.empty() || recording.facts_of(work).bytes;
    };
    Dictionary names;
    std::vector<Id> name_of_facts;
    for (const timeline::SpanFacts& facts : recording.facts)
      name_of_facts.push_back(names.intern(facts.name + '\n' + facts.scope));
    Interner<const Event*> mains;  // by the call, and the kernel's name and scope
    for (const Event& work : recording.work) {
      outcome_of(work);
      const timeline::SpanFacts& facts = recording.facts_of(work);
      const Event* const launch = recording.launch_of(work);
      if (launch == nullptr || facts.op == model::op::unattributed ||
          facts.op == model::op::transfer || facts.activity == timeline::Activity::communication ||
          facts.name == facts.impl)
        continue;
      const Event* const call = operation_at(launch, recording);
      const Event*& main = mains[mains.intern(
          {key_bytes(call != nullptr ? call : launch), key_bytes(name_of_facts[work.facts])},
          [] { return nullptr; })];
      if (main == nullptr || (has_work(*main) && has_work(work))) {
        main = &work;
      } else if (std::pair(has_work(work), work.own_ms) >
                 std::pair(has_work(*main), main->own_ms)) {
        merge_kernels(*std::exchange(main, &work), work);
      } else {
        merge_kernels(work, *main);
      }
    }
  }

  /// `change` takes a cell that is not null, and its record's outcome.
  void rewrite(Batch& batch, std::size_t column, Type type, auto change) const {
    if (column == no_column || !stage_.is_wanted(column)) return;
    const Cells cells = batch[column];
    ColumnBuilder changed(type);
    changed.reserve(batch.rows());
    for (std::size_t row = 0; row < batch.rows(); ++row)
      changed.append(cells.is_null(row) ? Value() : change(cells.value(row), outcomes_[row]));
    batch.set(column, changed.finish());
  }

  void emit_oldest() {
    Batch batch = std::move(held_.front());
    held_.pop_front();
    const auto outcomes = std::ranges::subrange(
        outcomes_.begin(), outcomes_.begin() + static_cast<std::ptrdiff_t>(batch.rows()));
    if (std::ranges::any_of(outcomes, [](const Outcome& each) { return each.gained_ms > 0; })) {
      rewrite(batch, time_column_, Type::real, [](Value ms, const Outcome& outcome) {
        return Value(ms.real() + outcome.gained_ms);
      });
      rewrite(batch, start_column_, Type::integer, [](Value ns, const Outcome& outcome) {
        return outcome.interval ? Value(outcome.interval->start_ns) : ns;
      });
      rewrite(batch, end_column_, Type::integer, [](Value ns, const Outcome& outcome) {
        return outcome.interval ? Value(outcome.interval->end_ns) : ns;
      });
    }
    stage_.emit(batch.filter([&](std::size_t row) { return !outcomes_[row].is_dropped; }));
    outcomes_.erase(outcomes.begin(), outcomes.end());
    first_held_ += static_cast<std::int64_t>(batch.rows());
  }

  bool has_pattern_;
  Stage& stage_;
  std::optional<timeline::RecordingReader> reader_;  // unless no record can be a span

  std::size_t time_column_ = no_column, start_column_ = no_column, end_column_ = no_column;
  std::deque<Batch> held_;
  LongList<Outcome> outcomes_;  // for each of their records
  std::int64_t first_held_ = 0;
  std::int64_t folded_until_ = 0;
};

}  // namespace perfhost::folding

PERFHOST_TRANSFORM(perfhost::folding::FoldSpans)
