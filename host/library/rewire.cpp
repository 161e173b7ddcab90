#include "library/rewire.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>

#include "library/ends.hpp"
#include "pipeline/results.hpp"

namespace perfhost::host {
namespace {

WiredStage built_in_stage(const Plugin& plugin, std::vector<std::size_t> from, std::size_t order) {
  return {.id = plugin.name,
          .use = plugin.name,
          .order = order,
          .plugin = &plugin,
          .from = std::move(from)};
}

void append_tap(Stages& stages, std::vector<std::size_t> from) {
  const std::size_t order = std::ranges::max(stages, {}, &WiredStage::order).order + 1;
  stages.push_back(built_in_stage(Endpoints::tap(), std::move(from), order));
}

Names ids_of(const Stages& stages) {
  return stages | ranges::views::transform(&WiredStage::id) | ranges::to<Names>();
}

std::size_t find_tapped(const Stages& stages, const std::optional<std::string>& id) {
  const auto found = id ? std::ranges::find(stages, *id, &WiredStage::id)
                        : std::ranges::min_element(stages, {}, result_rank);
  if (found == stages.end()) {
    throw Failure(fmt::format("no stage {} in this run; {}", in_quotes(*id),
                              suggest(*id, ids_of(stages), "stages")),
                  exit_usage);
  }
  if (found->is_sink() && found->from.size() > 1 && found->keeps_inputs_apart()) {
    Names read;
    for (const std::size_t source : found->from) read.push_back(stages[source].id);
    throw Failure(fmt::format("{} shows several tables; ask for the stage of one: {}",
                              found->title(), join(read)),
                  exit_usage);
  }
  return static_cast<std::size_t>(found - stages.begin());
}

/// Says what the command line would do beyond showing the tapped records.
void tell_of_sink(const WiredStage& sink, bool is_tapped, Listener& listener) {
  const auto path = sink.options.find("path");
  if (path != sink.options.end() && path->second.texts() != Names{"-"}) {
    listener.tell({Severity::note, fmt::format("{} does not run, so {} is not written",
                                               sink.title(), path->second.shown())});
  } else if (!is_tapped) {
    listener.tell({sink.use == "gate_sink" ? Severity::warning : Severity::note,
                   fmt::format("{} does not run; only the command line runs sinks", sink.title())});
  }
}

void keep_what_feeds_last(Stages& stages) {
  std::vector<bool> is_needed(stages.size());
  is_needed.back() = true;
  for (std::size_t i = stages.size(); i-- > 0;) {
    if (!is_needed[i]) continue;
    for (const std::size_t source : stages[i].from) is_needed[source] = true;
  }
  Stages kept;
  std::vector<std::size_t> new_index(stages.size());
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (!is_needed[i]) continue;
    new_index[i] = kept.size();
    kept.push_back(std::move(stages[i]));
    for (std::size_t& source : kept.back().from) source = new_index[source];
  }
  stages = std::move(kept);
}

[[noreturn]] void refuse_to_spread(const WiredStage& stage, std::string_view reason) {
  throw Failure(fmt::format("{}: {} cannot be spread over workers: {}", stage.place.text(),
                            stage.title(), reason),
                exit_usage);
}

bool takes_records_singly(const WiredStage& stage) {
  return stage.is_parser() || stage.plugin->abi->stream == nullptr ||
         stage.plugin->name == "select";
}

bool has_phases(const WiredStage& stage) {
  const perfhost_option* phase = stage.plugin->option("phase");
  const Names phases = phase != nullptr ? names_of(phase->choices) : Names();
  const auto chosen = stage.options.find("phase");
  return is_among("partial", phases) && is_among("merge", phases) &&
         (chosen == stage.options.end() || chosen->second.texts() == Names{"whole"});
}

/// The first stage that needs the records of all inputs, if any does before the tap.
std::optional<std::size_t> find_meeting_point(const Stages& stages) {
  for (const WiredStage& stage : stages) {
    if (stage.from.size() > 1) {
      refuse_to_spread(stage, "it reads several stages; ask for the records of an earlier one");
    }
  }
  if (stages.front().inputs) refuse_to_spread(stages.front(), "it has `inputs` of its own");
  const auto tap = stages.end() - 1;
  const auto found = std::find_if_not(stages.begin(), tap, takes_records_singly);
  if (found == tap) return std::nullopt;
  if (!has_phases(*found)) {
    refuse_to_spread(*found, fmt::format("it needs every record in one place; put an aggregate "
                                         "before it, or ask for the records of {}",
                                         (found - 1)->title()));
  }
  return found - stages.begin();
}

void set_phase(WiredStage& stage, const std::string& phase) {
  stage.options["phase"] = {{{phase}}, false, stage.place};
}

}  // namespace

void end_in_tap(Stages& stages, const std::optional<std::string>& id, Catalog& catalog,
                Listener& listener) {
  const std::size_t tapped = find_tapped(stages, id);
  for (std::size_t i = 0; i < stages.size() && !id; ++i) {
    if (stages[i].is_sink()) tell_of_sink(stages[i], i == tapped, listener);
  }
  std::vector<std::size_t> from{tapped};
  if (auto selection = selection_of(stages[tapped], catalog)) {
    stages[tapped] = std::move(*selection);
  } else if (stages[tapped].is_sink()) {
    from = stages[tapped].from;
  }
  append_tap(stages, std::move(from));
  keep_what_feeds_last(stages);
}

bool keep_partial_phase(Stages& stages, const SurveyedColumns::OfStage& parsed) {
  const auto meeting = find_meeting_point(stages);
  stages.front().columns = parsed.schema;
  stages.front().roles = parsed.roles;
  if (!meeting) return false;
  set_phase(stages[*meeting], "partial");
  append_tap(stages, {*meeting});
  keep_what_feeds_last(stages);
  return true;
}

void keep_merge_phase(Stages& stages, const SurveyedColumns::OfStage& partial) {
  const auto meeting = find_meeting_point(stages);
  if (!meeting)
    throw Failure("the pipeline has no stage with phases, so nothing to merge", exit_usage);
  set_phase(stages[*meeting], "merge");
  WiredStage& before = stages[*meeting - 1];
  before = built_in_stage(Endpoints::feed(), {}, before.order);
  before.is_origin = true;
  before.roles = partial.roles;
  keep_what_feeds_last(stages);
}

}  // namespace perfhost::host
