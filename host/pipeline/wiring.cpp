#include "pipeline/wiring.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/limits.hpp"

namespace perfhost::host {
namespace {

std::optional<Setting> take_key(Settings& keys, const std::string& key) {
  auto node = keys.extract(key);
  return node ? std::optional(std::move(node.mapped())) : std::nullopt;
}

class Wirer {
 public:
  Wirer(const Pipeline& pipeline, const Variables& variables, Catalog& catalog, Problems& problems)
      : pipeline_(pipeline), variables_(variables), catalog_(catalog), problems_(problems) {}

  std::vector<WiredStage> wire(const Names& sets) {
    for (const StageSpec& spec : pipeline_.stages) add(spec);
    name_stages();
    for (const std::string& set : sets) apply(set);
    for (Draft& draft : drafts_) connect(draft);
    for (std::size_t i = 0; i < drafts_.size(); ++i) settle(i);
    drop_unread();
    return result();
  }

 private:
  enum class State : std::uint8_t { unseen, settling, settled };

  struct Draft {
    WiredStage stage;  // `from` numbers drafts
    bool is_kept = true;
    bool has_reader = false;  // before `when` drops any
    std::optional<Setting> from;
    State state = State::unseen;
  };

  std::string word_of(const std::optional<Setting>& setting, const char* key, Problems& problems) {
    if (!setting) return {};
    if (!setting->is_list && type_of(setting->items[0].value) == ScalarType::text) {
      return setting->texts().front();
    }
    problems.add(setting->place,
                 fmt::format("{} is {}, but must be a name", key, setting->shown()));
    return {};
  }

  void add(const StageSpec& spec) {
    Draft draft{{.place = spec.place, .order = drafts_.size()}};
    draft.is_kept = variables_.satisfy(spec.when, problems_);
    WiredStage& stage = draft.stage;
    for (const auto& [key, setting] : spec.keys) {
      if (auto value = variables_.replace_in(setting, problems_)) stage.options[key] = *value;
    }
    Problems unimportant;
    Problems& problems = draft.is_kept ? problems_ : unimportant;
    const auto use = take_key(stage.options, "use");
    stage.use = word_of(use, "use", problems);
    stage.id = word_of(take_key(stage.options, "id"), "id", problems);
    draft.from = take_key(stage.options, "from");
    if (!use) problems.add(spec.place, R"(the stage names no plugin; add use = "NAME")");
    if (use) stage.place = use->place;
    try {
      if (!stage.use.empty() && !stage.is_auto()) stage.plugin = &catalog_.get(stage.use);
    } catch (const Failure& failure) {
      problems.add(stage.place, failure.what());
    }
    drafts_.push_back(std::move(draft));
  }

  /// Stages that `when` keeps apart may share an id; the kept one then answers to it.
  Draft* find(const std::string& id) {
    Draft* found = nullptr;
    for (Draft& draft : drafts_) {
      if (draft.stage.id == id && (found == nullptr || (draft.is_kept && !found->is_kept)))
        found = &draft;
    }
    return found;
  }

  Names ids() const {
    Names all;
    for (const Draft& draft : drafts_) {
      if (draft.is_kept) all.push_back(draft.stage.id);
    }
    return all;
  }

  void name_stages() {
    for (Draft& draft : drafts_) {
      const Draft* first = find(draft.stage.id);
      if (draft.stage.id.empty() || !draft.is_kept || first == &draft) continue;
      problems_.add(draft.stage.place,
                    fmt::format("the stage at line {} has the id {} too; give each its own",
                                first->stage.place.line, in_quotes(draft.stage.id)));
    }
    for (Draft& draft : drafts_) {
      if (!draft.stage.id.empty()) continue;
      std::string id = draft.stage.use.empty() ? "stage" : draft.stage.use;
      const std::string plain = id;
      for (int number = 2; find(id) != nullptr; ++number) id = fmt::format("{}_{}", plain, number);
      draft.stage.id = id;
    }
  }

  void apply(const std::string& set) {
    const Place place{"--set " + printable(set)};
    const auto [target, word] = cut(set, '=');
    const auto [id, key] = cut_last(target, '.');
    if (!contains(set, "=") || key.empty()) {
      problems_.add(place, "write it as STAGE.OPTION=VALUE");
      return;
    }
    Draft* draft = find(std::string(id));
    if (draft == nullptr || !draft->is_kept) {
      problems_.add(place, fmt::format("no stage {} in this run; {}", in_quotes(id),
                                       suggest(id, ids(), "stages")));
      return;
    }
    Setting value = parse_array(word).value_or(Setting{{{std::string(word)}}});
    for (Item& item : value.items) item.is_given = true;
    value.place = place;
    draft->stage.options[std::string(key)] = std::move(value);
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
      for (const std::string& id : draft.from->texts()) connect_named(draft, id);
    } else {
      connect_to_previous(draft);
    }
    for (const std::size_t source : stage.from) drafts_[source].has_reader = true;
  }

  void connect_named(Draft& draft, const std::string& id) {
    const Draft* source = find(id);
    if (source != nullptr && !source->stage.is_sink()) {
      draft.stage.from.push_back(source->stage.order);
      return;
    }
    problems_.add(
        draft.from->place,
        source != nullptr
            ? fmt::format("{} is a sink and gives no records; read the stage before it",
                          in_quotes(id))
            : fmt::format("unknown stage id {}; {}", in_quotes(id), suggest(id, ids(), "ids")));
    is_miswired_ = true;
    connect_to_previous(draft);
  }

  void connect_to_previous(Draft& draft) {
    for (std::size_t i = draft.stage.order; i-- > 0;) {
      const Draft& earlier = drafts_[i];
      if (earlier.stage.is_sink() || (earlier.stage.is_parser() && !earlier.is_kept)) continue;
      draft.stage.from.push_back(i);
      return;
    }
    if (draft.is_kept && !draft.from && draft.stage.plugin != nullptr) {
      problems_.add(draft.stage.place,
                    draft.stage.title() +
                        R"( has nothing to read; put a parser such as use = "auto" before it)");
    }
  }

  /// Replaces each dropped stage in `from` by what it passes on, and appends to the order.
  void settle(std::size_t index) {
    Draft& draft = drafts_[index];
    if (draft.state == State::settling) report_cycle(index);
    if (draft.state != State::unseen) return;
    draft.state = State::settling;
    trail_.push_back(index);
    std::vector<std::size_t> kept;
    for (const std::size_t source : draft.stage.from) {
      settle(source);
      if (drafts_[source].state != State::settled) continue;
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
    draft.state = State::settled;
    order_.push_back(index);
  }

  /// A dropped join passes on its first input, not the table that it would have looked up.
  static std::vector<std::size_t> passed_on(const WiredStage& stage) {
    const bool keeps_apart =
        stage.plugin != nullptr && stage.plugin->has_flag(PERFHOST_SEPARATE_INPUTS);
    return keeps_apart && !stage.from.empty() ? std::vector{stage.from.front()} : stage.from;
  }

  void report_cycle(std::size_t index) {
    Names chain{drafts_[index].stage.id};
    for (auto at = trail_.rbegin(); chain.size() == 1 || *(at - 1) != index; ++at) {
      chain.push_back(drafts_[*at].stage.id);
    }
    const Draft& draft = drafts_[index];
    problems_.add(draft.from ? draft.from->place : draft.stage.place,
                  "the stages form a cycle: " + join(chain, " -> ") + "; change one `from`");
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
        draft.is_kept = !draft.has_reader;
        if (!draft.is_kept) continue;
        if (draft.stage.plugin != nullptr || draft.stage.is_auto()) {
          problems_.add(draft.stage.place,
                        "nothing reads " + draft.stage.title() +
                            "; add a sink after it, name it in a `from`, or remove it");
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
  const Variables& variables_;
  Catalog& catalog_;
  Problems& problems_;
  std::vector<Draft> drafts_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> trail_;  // the stages being settled, each read by the one before
  bool is_miswired_ = false;        // then an unread stage is only a consequence
};

}  // namespace

bool WiredStage::is_parser() const {
  return plugin != nullptr ? plugin->is_parser() : is_auto() || use.ends_with("parser");
}

bool WiredStage::is_sink() const {
  return plugin != nullptr ? plugin->is_sink() : use.ends_with("sink");
}

std::string WiredStage::title() const {
  return id == use ? fmt::format("stage '{}'", id) : fmt::format("stage '{}' ({})", id, use);
}

std::vector<WiredStage> wire(const Pipeline& pipeline, const Variables& variables,
                             const Names& sets, Catalog& catalog, Problems& problems) {
  return Wirer(pipeline, variables, catalog, problems).wire(sets);
}

}  // namespace perfhost::host
