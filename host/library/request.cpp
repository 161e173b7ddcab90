#include "library/request.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <fmt/format.h>

#include "library/arrow.hpp"
#include "library/ends.hpp"
#include "library/rewire.hpp"
#include "pipeline/includes.hpp"
#include "support/limits.hpp"

namespace perfhost::host {
namespace {

std::optional<std::string> text_if_any(const char* text) {
  return text != nullptr ? std::optional<std::string>(text) : std::nullopt;
}

void require(bool condition, const std::string& message) {
  if (!condition) throw Failure(message, exit_usage);
}

/// Found once, since the library may have been loaded by a relative path.
const Installation& own_installation() {
  static const Installation installation = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<const void*>(&own_installation), &library);
    return Installation::around(library.dli_fname);
  }();
  return installation;
}

/// Each phase must read exactly the inputs that it is given.
void prepare_to_spread(Pipeline& pipeline) {
  const auto refusal = [&](std::string_view reason) {
    return fmt::format("{} cannot be spread over workers: {}", pipeline.file, reason);
  };
  require(pipeline.for_each == ForEach::run, refusal("it has for_each"));
  require(!pipeline.inputs || !contains(join(pipeline.inputs->texts()), "${"),
          refusal("its parameters name its inputs"));
  pipeline.inputs.reset();
  for (Parameter& parameter : pipeline.parameters) parameter.position.reset();
}

std::unique_ptr<Survey> survey_of(const Plan& plan, const Schema& partial, bool needs_merge) {
  const Node& parser = plan.nodes.front();
  const Node& tapped = plan.nodes[plan.nodes.back().inputs.front()];
  Names inputs;
  for (const Reading& reading : parser.readings) {
    const Source& source = *reading.source;
    require(
        source.size().has_value(),
        fmt::format("{} is a pipe, which workers cannot read; save it to a file", source.name()));
    require(
        source.stored_in() == source.path(),
        fmt::format("{} is in an archive, which workers cannot share; unpack it", source.name()));
    inputs.push_back(source.path());
  }
  require(!inputs.empty(), "no input is given; name a file, a folder or a pattern");
  return std::make_unique<Survey>(
      std::move(inputs), SurveyedColumns{{parser.schema, parser.roles}, {partial, tapped.roles}},
      needs_merge);
}

void tell_outcome(const Outcome& outcome, Listener& listener) {
  const std::string text = outcome.text();
  const auto [read, skipped] = cut(text, '\n');
  listener.tell({Severity::note, std::string(read)});
  if (skipped.empty()) return;
  const bool has_lost_records = outcome.account.malformed.total() > 0;
  listener.tell({has_lost_records ? Severity::warning : Severity::note, std::string(skipped)});
}

}  // namespace

Request::Request(const perfhost_request& given)
    : pipeline(text_if_any(given.pipeline)),
      pipeline_text(text_if_any(given.pipeline_text)),
      stage(text_if_any(given.stage)),
      arguments{{}, names_of(given.inputs), names_of(given.options)},
      options{names_of(given.plugin_path),
              {given.strict != 0, given.keep_going != 0},
              default_tuning()},
      phase(given.phase) {
  require(pipeline.has_value() != pipeline_text.has_value(),
          "give either a pipeline or the text of one");
  for (const std::string& parameter : names_of(given.parameters)) {
    require(contains(parameter, "="),
            fmt::format("{} must be written as NAME=VALUE", in_quotes(parameter)));
    const auto [name, value] = cut(parameter, '=');
    arguments.parameters[std::string(name)].emplace_back(value);
  }
  const auto threads = static_cast<std::size_t>(given.threads);
  require(threads <= limits::threads,
          fmt::format("threads is {}, but must be from 1 to {}", given.threads, limits::threads));
  if (threads > 0) options.tuning.threads = threads;

  require(phase >= PERFHOST_PHASE_WHOLE && phase <= PERFHOST_PHASE_MERGE,
          fmt::format("there is no phase {}", phase));
  if (phase == PERFHOST_PHASE_PARTIAL || phase == PERFHOST_PHASE_MERGE) {
    require(given.survey_token != nullptr, "this phase needs the token of a survey");
    columns = SurveyedColumns::from_token(given.survey_token);
  }
  if (phase == PERFHOST_PHASE_MERGE) {
    require(given.partials != nullptr && given.partials->release != nullptr,
            "a merge needs the partial results");
    partials = import_records(*given.partials, columns.partial.schema);
    arguments.words.clear();
  }
}

void execute(Request request, Channel& channel) {
  const Installation& installation = own_installation();
  Pipeline pipeline = request.pipeline ? load_pipeline(*request.pipeline, installation)
                                       : parse_pipeline(*request.pipeline_text, "<pipeline>");
  if (!request.pipeline) resolve_includes(pipeline, installation);
  if (pipeline.offers_csv()) request.arguments.parameters.try_emplace("format", Names{"csv"});
  if (request.phase != PERFHOST_PHASE_WHOLE) prepare_to_spread(pipeline);

  bool needs_merge = false;
  request.options.rewire = [&](Stages& stages, Catalog& catalog) {
    end_in_tap(stages, request.stage, catalog, channel);
    if (request.phase == PERFHOST_PHASE_MERGE) {
      keep_merge_phase(stages, request.columns.partial);
    } else if (request.phase != PERFHOST_PHASE_WHOLE) {
      needs_merge = keep_partial_phase(stages, request.columns.parsed);
    }
  };
  Endpoints ends(channel, request.columns.partial.schema, std::move(request.partials));
  Job job(installation, std::move(pipeline), request.arguments, request.options, channel);
  if (request.phase == PERFHOST_PHASE_SURVEY) {
    job.check([&](const Plan& plan) {
      channel.set_survey(survey_of(plan, channel.schema(), needs_merge));
    });
    return;
  }
  const Outcome outcome = job.run();
  if (request.phase != PERFHOST_PHASE_MERGE) tell_outcome(outcome, channel);
}

}  // namespace perfhost::host
