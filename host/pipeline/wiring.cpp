#include "pipeline/wiring.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/transform.hpp>

#include "pipeline/drafts.hpp"
#include "support/limits.hpp"

namespace perfhost::host {
namespace {

class Wirer {
 public:
  Wirer(Drafts drafts, const Pipeline& pipeline, Problems& problems)
      : pipeline_(pipeline),
        problems_(problems),
        drafts_(std::move(drafts)),
        marks_(drafts_.size()) {}

  std::vector<WiredStage> wire() && {
    for (Draft& draft : drafts_) {
      if (draft.kind != Draft::Kind::entry) connect(draft);
    }
    for (std::size_t i = drafts_.size(); i-- > 0;) check_include(drafts_[i]);
    for (std::size_t i = 0; i < drafts_.size(); ++i) settle(i);
    drop_unread();
    for (const Draft& draft : drafts_) name_result(draft);
    return result();
  }

 private:
  enum class State : std::uint8_t { unseen, settling, settled };

  struct VisitState {
    bool has_reader = false;  // before `when` drops any
    bool is_named = false;    // in a `from`
    State state = State::unseen;
  };

  /// A stage that `when` keeps answers to an id before one that it drops.
  const Draft* find(const std::string& id, std::size_t file) const {
    const Draft* found = nullptr;
    for (const Draft& draft : drafts_) {
      if (draft.file != file || draft.local_id != id || draft.kind == Draft::Kind::entry) continue;
      if (found == nullptr || (runs(draft) && !runs(*found))) found = &draft;
    }
    return found;
  }

  static bool runs(const Draft& draft) { return draft.is_kept || draft.kind == Draft::Kind::exit; }

  Names ids_in(std::size_t file) const {
    const auto runs_here = [&](const Draft& draft) { return draft.file == file && runs(draft); };
    return drafts_ | ranges::views::filter(runs_here) | ranges::views::transform(&Draft::local_id) |
           ranges::to<Names>();
  }

  void connect(Draft& draft) {
    WiredStage& stage = draft.stage;
    if (stage.is_parser()) {
      stage.inputs = take_key(stage.options, "inputs");
      stage.start_after = take_key(stage.options, "start_after");
      if (stage.start_after && join(stage.start_after->texts()).empty()) stage.start_after.reset();
      if (draft.from)
        problems_.add(draft.from->place, "a parser reads inputs, not stages; remove `from`");
      return;
    }
    if (draft.from && !draft.from->items.empty()) {
      const Names ids = draft.from->texts();
      for (const std::string& id : ids) {
        connect_named(draft, id);
        if (std::ranges::count(ids, id) > 1)
          problems_.warn(
              draft.from->place,
              fmt::format("`from` names {} twice, so its records are read twice", in_quotes(id)));
      }
    } else if (stage.from.empty()) {
      connect_to_previous(draft);
    }
    for (const std::size_t source : stage.from) {
      // An include reads a stage only if something in it asks for that.
      const bool was_read = std::exchange(marks_[source].has_reader, true);
      if (!was_read && drafts_[source].kind == Draft::Kind::entry) connect(drafts_[source]);
    }
  }

  void connect_named(Draft& draft, const std::string& id) {
    const Draft* source = find(id, draft.from_file);
    if (source != nullptr && !source->is_sink) {
      draft.stage.from.push_back(source->stage.order);
      marks_[source->stage.order].is_named = true;
      return;
    }
    problems_.add(draft.from->place,
                  source != nullptr
                      ? fmt::format("{} is a sink and gives no records; read the stage before it",
                                    in_quotes(id))
                      : fmt::format("unknown stage id {}; {}", in_quotes(id),
                                    suggest(id, ids_in(draft.from_file), "ids")));
    is_miswired_ = true;
    connect_to_previous(draft);
  }

  void connect_to_previous(Draft& draft) {
    for (std::size_t i = draft.stage.order; i-- > 0;) {
      const Draft& earlier = drafts_[i];
      if (earlier.file != draft.from_file || earlier.is_sink ||
          (earlier.stage.is_parser() && !earlier.is_kept))
        continue;
      draft.stage.from.push_back(i);
      return;
    }
    const bool is_entry = draft.kind == Draft::Kind::entry;
    if (!draft.from && (is_entry || (draft.is_kept && draft.stage.plugin != nullptr))) {
      problems_.add(
          draft.stage.place,
          fmt::format(R"({} has nothing to read; put a parser such as use = "auto" before it)",
                      is_entry ? in_quotes(draft.stage.use) : draft.stage.title()));
      is_miswired_ = is_miswired_ || is_entry;
    }
  }

  void check_include(const Draft& draft) {
    if (marks_[draft.stage.order].has_reader) return;
    if (draft.kind == Draft::Kind::entry && draft.from) {
      problems_.add(draft.from->place, fmt::format("{} reads inputs, not stages; remove `from`",
                                                   in_quotes(draft.stage.use)));
    } else if (draft.kind == Draft::Kind::exit && !is_miswired_) {
      problems_.add(
          draft.stage.place,
          fmt::format("nothing reads {}, whose own sinks are left out; add a sink after it",
                      in_quotes(draft.stage.use)));
    }
  }

  /// Plugins and programs know a stage by its id, so an include that is known by one hands it to
  /// the stage that gives its records.
  void name_result(const Draft& exit) {
    const bool is_known = exit.has_given_id || marks_[exit.stage.order].is_named;
    if (exit.kind != Draft::Kind::exit || exit.file != 0 || !is_known ||
        exit.stage.from.size() != 1)
      return;
    Draft& result = drafts_[exit.stage.from.front()];
    if (result.file < exit.from_file || result.stage.order > exit.stage.order) return;
    for (Draft& other : drafts_) {
      if (other.stage.id == exit.local_id) other.stage.id = unused_id(drafts_, exit.local_id);
    }
    result.stage.id = exit.local_id;
  }

  /// Replaces each dropped stage in `from` by what it passes on, and appends to the order.
  void settle(std::size_t index) {
    Draft& draft = drafts_[index];
    State& state = marks_[index].state;
    if (state == State::settling) report_cycle(index);
    if (state != State::unseen) return;
    state = State::settling;
    trail_.push_back(index);
    std::vector<std::size_t> kept;
    for (const std::size_t source : draft.stage.from) {
      settle(source);
      if (marks_[source].state != State::settled) continue;
      const auto passed =
          drafts_[source].is_kept ? std::vector{source} : passed_on(drafts_[source].stage);
      kept.insert(kept.end(), passed.begin(), passed.end());
    }
    if (kept.size() > limits::stages) {
      problems_.add(draft.stage.place,
                    fmt::format("over {} inputs, which is the limit", limits::stages));
      kept.resize(1);
    }
    if (kept.empty() && !draft.stage.from.empty() && !is_miswired_) draft.is_kept = false;
    draft.stage.from = std::move(kept);
    trail_.pop_back();
    state = State::settled;
    order_.push_back(index);
  }

  /// A dropped join passes on its first input, not the table that it would have looked up.
  static std::vector<std::size_t> passed_on(const WiredStage& stage) {
    return stage.keeps_inputs_apart() && !stage.from.empty() ? std::vector{stage.from.front()}
                                                             : stage.from;
  }

  void report_cycle(std::size_t index) {
    Names chain{drafts_[index].local_id};
    for (auto at = trail_.rbegin(); chain.size() == 1 || *(at - 1) != index; ++at) {
      chain.push_back(drafts_[*at].local_id);
    }
    std::erase(chain, "");  // the entry of an include
    const Draft& draft = drafts_[index];
    problems_.add(
        draft.from ? draft.from->place : draft.stage.place,
        fmt::format("the stages form a cycle: {}; change one `from`", join(chain, " -> ")));
    is_miswired_ = true;
  }

  void drop_unread() {
    std::vector<bool> is_read(drafts_.size());
    bool has_sink = false;
    for (auto at = order_.rbegin(); at != order_.rend(); ++at) {
      Draft& draft = drafts_[*at];
      if (!draft.is_kept) continue;
      has_sink = has_sink || draft.stage.is_sink();
      if (!is_read[*at] && !draft.stage.is_sink() && !is_miswired_) {
        draft.is_kept = !marks_[*at].has_reader;
        if (!draft.is_kept) continue;
        if (draft.stage.plugin != nullptr || draft.stage.is_auto()) {
          problems_.add(
              draft.stage.place,
              fmt::format(
                  "nothing reads {}; add a sink after it, name it in a `from`, or remove it",
                  draft.stage.title()));
        }
      }
      for (const std::size_t source : draft.stage.from) is_read[source] = true;
    }
    if (!has_sink && problems_.count() == 0) {
      problems_.add({pipeline_.file, 1}, "`when` keeps no sink for these parameters; see --help");
    }
  }

  std::vector<WiredStage> result() {
    std::vector<WiredStage> stages;
    std::vector<std::size_t> new_index(drafts_.size());
    for (const std::size_t index : order_) {
      if (!drafts_[index].is_kept) continue;
      new_index[index] = stages.size();
      stages.push_back(std::move(drafts_[index].stage));
      for (std::size_t& source : stages.back().from) source = new_index[source];
    }
    return stages;
  }

  const Pipeline& pipeline_;
  Problems& problems_;
  Drafts drafts_;
  std::vector<VisitState> marks_;  // of each draft
  std::vector<std::size_t> order_;
  std::vector<std::size_t> trail_;  // the stages being settled, each read by the one before
  bool is_miswired_ = false;        // then an unread stage is only a consequence
};

}  // namespace

bool WiredStage::is_parser() const {
  return plugin != nullptr ? plugin->is_parser() : names_parser(use);
}

bool WiredStage::is_sink() const {
  return plugin != nullptr ? plugin->is_sink() : use.ends_with("sink");
}

bool WiredStage::keeps_inputs_apart() const {
  return plugin != nullptr && plugin->has_flag(PERFHOST_SEPARATE_INPUTS);
}

std::string WiredStage::title() const {
  return id == use ? fmt::format("stage '{}'", id) : fmt::format("stage '{}' ({})", id, use);
}

std::vector<WiredStage> wire(const Pipeline& pipeline, const Variables& variables,
                             const Names& sets, Catalog& catalog, Problems& problems) {
  return Wirer(draft_stages(pipeline, variables, sets, catalog, problems), pipeline, problems)
      .wire();
}

}  // namespace perfhost::host
