#include <fmt/format.h>

#include <deque>
#include <memory>
#include <perfhost/transform.hpp>

#include "common/base/interner.hpp"
#include "common/base/lenient_reader.hpp"
#include "common/base/scopes.hpp"
#include "common/query/profile/identities.hpp"
#include "common/timeline/spans.hpp"
#include "held_batch.hpp"
#include "part.hpp"

namespace perfhost::steady {

class SteadyState {
 public:
  static constexpr About about{
      "steady_state", "Finds the model's iteration, and drops set-up and warm-up",
      R"(Where the log marks its steps or has a column `iteration`, those are the iterations. Work on a
device belongs to the step that launched it, and `wall_ms` is the steps' own length.

Otherwise it looks, in each source and scope, for the longest stretch of executions that repeats. What
precedes it is set-up. It copes with shapes that change, a cut log, and stray records. If the repeats
explain little of the log, it says so and keeps every record as `steady`, with a null `iteration`.
A model that is nothing but identical blocks looks like many runs of one block: set `iterations`.

Where the parser knows only the number of iterations, there is no search: with 5 iterations and 10
calls of a kernel, each iteration gets 2. In a table whose records stand for several calls each, and
whose rows do not repeat, `position` is the row's place and nothing is dropped. Creations and notes
take the phase and iteration of the next execution. The rows of a snapshot stay as they are.

It holds its input until the end, so put it right after the parser.)"};

  using Options = steady::Options;

  struct PerKernel {
    std::string_view phase;
    std::optional<std::int64_t> position, iterations;
    std::optional<double> wall_ms, coverage_pct;
    std::optional<bool> is_searched, is_cut;

    void declare(auto& column) {
      column("phase", phase, "setup, warmup, steady, or stray (between or after iterations)");
      column("position", position, "the record's place within an iteration, from 1");
      column("iterations", iterations, "steady iterations; null on records of other phases");
      column("wall_ms", wall_ms, "wall time of a steady iteration, if the log has timestamps");
      column("coverage_pct", coverage_pct, "share of the wall time that the records fill");
      column("is_searched", is_searched, "only a search for repeats tells the iterations");
      column("is_cut", is_cut, "the search found that the log ends within an iteration");
    }
  };

  struct PerCall {
    std::optional<std::int64_t> iteration;

    void declare(auto& column) {
      column("iteration", iteration, "the record's iteration, from 1, warm-up counted");
    }
  };

  using Out = All<PerCall, PerKernel>;

  SteadyState(const Options& options, Binder& binder)
      : options_(options),
        stage_(binder.stage()),
        identities_(binder, 0, identifying_columns(options)),
        facts_(lenient_reader<Facts>(binder, 0)),
        stored_(lenient_reader<PerKernel>(binder, 0)),
        marks_(lenient_reader<Mark>(binder, 0)),
        spans_(binder) {
    if (options.step) pattern_.emplace(*options.step);
    if (options.iterations.value_or(1) < 1)
      throw OptionError("iterations", "iterations must be 1 or more");
    if (options.warmup.value_or(0) < 0) throw OptionError("warmup", "warmup must be 0 or more");
    binder.read("op");
    for (const std::string& name : options.on) on_.push_back(binder.read_if_present(name));
    const Schema input = binder.schema();
    if (find_column(input, "span_kind")) span_marker_.emplace(binder, pattern_);
    const Schema own = schema_of<Out>();
    for (std::size_t i = 0; i < input.size(); ++i) {
      const auto replaced = find_column(own, input[i].name);
      replaced ? binder.add(own[*replaced]) : binder.add_from(input[i], i);
    }
    for (const Field& field : own) {
      const auto found = find_column(input, field.name);
      own_columns_.push_back(found ? *found : binder.add(field));
      if (field.name == "position") position_column_ = own_columns_.back();
    }
  }

  void consume(const Batch& batch) {
    const HeldBatch& held = batches_.emplace_back(batch, identities_.number(batch));
    const auto facts = facts_.rows(batch);
    for (std::size_t row = 0; row < batch.rows(); ++row) {
      if (held.identity(row) == kernels_.size()) add_kernel(batch, facts, row);
      const Known& kernel = kernels_[held.identity(row)];
      if (kernel.is_exec) parts_[kernel.part].calls.sequence.push_back(kernel.symbol);
    }
  }

  void finish() {
    read_marks();
    for (Part& part : parts_) part.settle(options_, stage_);
    read_clocks();
    report();
    for (Part& part : parts_) part.calls = {};
    std::vector<std::size_t> next_call(parts_.size());
    for (; !batches_.empty(); batches_.pop_front()) emit(batches_.front(), next_call);
  }

 private:
  static constexpr std::size_t max_summaries = 2;

  struct Facts : timeline::KernelFacts {
    std::string source, scope, event = "exec", span_kind;
    std::int64_t calls = 1;
    std::optional<std::int64_t> iterations, snapshot_row;
    std::optional<double> coverage_pct;

    void declare(auto& column) {
      column("source", source);
      column("scope", scope);
      column("event", event);
      column("span_kind", span_kind);
      column("engine", engine);
      column("op", op);
      column("native_op", native_op);
      column("name", name);
      column("direction", direction);
      column("shape", shape);
      column("calls", calls);
      column("iterations", iterations);
      column("coverage_pct", coverage_pct, "the parser's own figure");
      column("snapshot_row", snapshot_row, "set on the rows of a snapshot");
    }
  };

  struct Known {
    Id part = 0;
    std::int32_t symbol = 0;
    bool is_exec = false;
    std::optional<std::int64_t> iterations;
    std::optional<double> coverage_pct;
    std::unique_ptr<PerKernel> stored =
        {};  // of a snapshot's row, which has been through this stage
  };

  static std::vector<std::string> identifying_columns(const Options& options) {
    std::vector<std::string> columns = options.on;
    columns.insert(columns.end(), {"calls", "iterations", "span_kind"});
    return columns;
  }

  void add_kernel(const Batch& batch, const Reader<Facts>::Rows& rows, std::size_t row) {
    Facts facts;
    rows.read(row, facts);
    for (const std::size_t column : on_) facts.name += '\n' + to_string(batch[column].value(row));
    const Id id = parts_.intern({facts.source, facts.scope}, [] { return Part(); });
    Part& part = parts_[id];
    if (part.name.empty()) {
      part.name = part_name(facts.source, facts.scope);
      part.only_feeds_device = split_scope(facts.scope).is_host;
    }
    // A step or an annotation is no call, and takes the phase of the next one as a note does.
    const model::SpanKind kind =
        model::span_kind_named(facts.span_kind).value_or(model::SpanKind::op);
    const bool is_call = facts.event == "exec" && !is_mark(kind) && !facts.snapshot_row;
    has_mark_spans_ = has_mark_spans_ || is_mark(kind);
    kernels_.push_back({id, static_cast<std::int32_t>(part.calls.kernels.size()), is_call,
                        facts.iterations, facts.coverage_pct});
    if (facts.snapshot_row) {
      has_stored_ = true;
      kernels_.back().stored = std::make_unique<PerKernel>();
      stored_.rows(batch).read(row, *kernels_.back().stored);
    }
    if (!kernels_.back().is_exec) return;
    part.is_table = part.is_table || facts.calls != 1;
    if (facts.iterations) part.stated_iterations = facts.iterations;
    part.calls.kernels.push_back(std::move(facts));
  }

  // Calls `visit(row, identity, place)`; `next_call` counts each part's executions so far.
  void walk(const HeldBatch& held, std::vector<std::size_t>& next_call, auto visit) {
    for (std::size_t row = 0; row < held.rows(); ++row) {
      const Id identity = held.identity(row);
      const Known& kernel = kernels_[identity];
      visit(row, identity, parts_[kernel.part].place(next_call[kernel.part]));
      if (kernel.is_exec) ++next_call[kernel.part];
    }
  }

  void read_marks() {
    const auto has_iterations = [&](const HeldBatch& held) {
      return has_values(held.numbers().column(marks_.columns()[1]));  // `iteration`
    };
    std::vector<Mark> of_spans;
    if (std::ranges::none_of(batches_, has_iterations)) {
      if (pattern_ && !has_mark_spans_) throw Error(pattern_->explain_no_match({}));
      if (!has_mark_spans_ || !span_marker_) return;
      for (const HeldBatch& held : batches_) span_marker_->consume(held.whole(stage_.tasks()));
      of_spans = span_marker_->finish();
    }
    std::size_t record = 0;
    for (const HeldBatch& held : batches_) {
      const Batch batch = held.whole(stage_.tasks());
      const auto stated = marks_.rows(batch);
      for (std::size_t row = 0; row < batch.rows(); ++row, ++record) {
        const Known& kernel = kernels_[held.identity(row)];
        if (!kernel.is_exec) continue;
        Mark mark;
        stated.read(row, mark);
        parts_[kernel.part].marks.add(of_spans.empty() ? mark : of_spans[record]);
      }
    }
  }

  void read_clocks() {
    const auto has_clock = [&](const HeldBatch& held) {
      return spans_.may_have_spans(held.numbers());
    };
    if (std::ranges::none_of(batches_, has_clock)) return;
    std::vector<std::size_t> next_call(parts_.size());
    for (const HeldBatch& held : batches_) {
      const auto spans = spans_.rows(held.numbers());
      walk(held, next_call, [&](std::size_t row, Id identity, const Position& place) {
        Part& part = parts_[kernels_[identity].part];
        if (!kernels_[identity].is_exec || part.is_table) return;
        if (const auto span = spans[row])
          part.clock.add(span->interval, part.phase(place) == Phase::steady);
      });
    }
    for (Part& part : parts_) part.stop_clock();
  }

  void report() const {
    std::size_t told = 0;
    for (const Part& part : parts_) {
      if (!part.calls.sequence.empty() && !part.only_feeds_device && ++told <= max_summaries) {
        stage_.note(part.summary(options_));
      }
    }
    if (told > max_summaries) {
      stage_.note(fmt::format("{} more sources or scopes are not listed", told - max_summaries));
    }
  }

  PerKernel columns_of(const Label& label) const {
    static constexpr std::array<std::string_view, 4> phases{"setup", "warmup", "steady", "stray"};
    const Known& kernel = kernels_[label.identity];
    const Part& part = parts_[kernel.part];
    PerKernel columns = kernel.stored ? *kernel.stored : PerKernel{};
    columns.phase = phases[static_cast<std::size_t>(label.phase)];
    if (kernel.stored) return columns;
    columns.is_searched = part.is_searched();
    columns.is_cut = part.is_cut();
    if (label.position > 0) columns.position = label.position;
    if (label.phase != Phase::steady) return columns;
    columns.iterations =
        kernel.is_exec || part.has_iterations() ? part.steady_iterations() : kernel.iterations;
    columns.wall_ms = part.wall_ms();
    columns.coverage_pct = part.coverage_pct() ? part.coverage_pct() : kernel.coverage_pct;
    return columns;
  }

  void emit(const HeldBatch& held, std::vector<std::size_t>& next_call) {
    const bool keep_all = options_.keep == "all";
    const bool wants_iteration = stage_.is_wanted(own_columns_.front());
    const Batch batch = held.whole(stage_.tasks());
    // A row for each kernel and position pays only where those repeat.
    const bool is_position_per_call = !has_stored_ && batch.kernels() > batch.rows() / 64;
    Labelling labelling(batch);
    ColumnBuilder iterations(Type::integer), positions(Type::integer);
    const auto append = [&](ColumnBuilder& column, std::int32_t number) {
      column.reserve(batch.rows());
      number > 0 ? column.append_integer(number) : column.append_null();
    };
    walk(held, next_call, [&](std::size_t row, Id identity, const Position& place) {
      const Known& kernel = kernels_[identity];
      const Phase phase = parts_[kernel.part].phase(place);
      if (phase != Phase::steady && !keep_all) return;
      const std::int32_t position = kernel.is_exec ? place.position : 0;
      labelling.keep(row, identity, is_position_per_call ? 0 : position, phase);
      if (is_position_per_call) append(positions, position);
      if (wants_iteration) append(iterations, place.iteration);
    });
    if (labelling.labels().empty()) return;

    Writer<PerKernel> writer;
    for (const Label& label : labelling.labels()) writer.add(columns_of(label));
    const Batch per_kernel = writer.finish();
    Batch labelled = labelling.finish();
    labelled.set(own_columns_.front(), iterations.finish());
    for (std::size_t i = 1; i < own_columns_.size(); ++i) {
      labelled.set(own_columns_[i], per_kernel.column(i - 1), Table::kernels);
    }
    if (is_position_per_call) labelled.set(position_column_, positions.finish());
    stage_.emit(labelled);
  }

  Options options_;
  Stage& stage_;
  profile::Identities identities_;
  Reader<Facts> facts_;
  Reader<PerKernel> stored_;
  Reader<Mark> marks_;
  timeline::SpanReader spans_;
  std::optional<timeline::StepPattern> pattern_;
  std::optional<SpanMarker> span_marker_;
  bool has_mark_spans_ = false;
  bool has_stored_ = false;
  std::size_t position_column_ = no_column;
  std::vector<std::size_t> on_;
  std::vector<std::size_t> own_columns_;  // where the columns of Out are
  std::vector<Known> kernels_;            // by identity
  Interner<Part> parts_;
  std::deque<HeldBatch> batches_;
};

}  // namespace perfhost::steady

PERFHOST_TRANSFORM(perfhost::steady::SteadyState)
