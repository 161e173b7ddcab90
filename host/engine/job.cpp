#include "engine/job.hpp"

#include <fmt/core.h>
#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "pipeline/includes.hpp"

namespace perfhost::host {
namespace {

/// Fewer are done sooner than threads start.
constexpr std::int64_t min_records_for_threads = 4096;

Names plugin_folders(Names folders, Pipeline& pipeline, const Variables& variables) {
  if (!pipeline.plugin_path) return folders;
  if (const auto setting = variables.replace_in(*pipeline.plugin_path, pipeline.problems)) {
    for (const Item& item : setting->items) folders.push_back(item.path());
  }
  return folders;
}

std::optional<std::int64_t> environment_number(const char* name) {
  const char* text = std::getenv(name);
  return text != nullptr ? to_int(text) : std::nullopt;
}

/// Whether each record reaches standard output without waiting for later ones.
bool passes_rows_on(const std::vector<WiredStage>& stages) {
  return std::ranges::all_of(stages, [](const WiredStage& stage) {
    if (stage.is_parser() || stage.plugin == nullptr || stage.plugin->abi->stream == nullptr)
      return true;
    const auto path = stage.options.find("path");
    return is_among(stage.use, {"select", "csv_sink", "json_sink"}) &&
           (path == stage.options.end() || is_stdout(join(path->second.texts())));
  });
}

void absorb(Outcome& whole, const Outcome& part) {
  whole.account.add(part.account);
  for (const std::string& parser : part.parsers) {
    if (!is_among(parser, whole.parsers)) whole.parsers.push_back(parser);
  }
  whole.has_failed_check = whole.has_failed_check || part.has_failed_check;
}

}  // namespace

Tuning default_tuning() {
  constexpr int max_useful_threads = 16;
  Tuning tuning;
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) {
    tuning.threads = static_cast<std::size_t>(std::clamp(CPU_COUNT(&cores), 1, max_useful_threads));
  }
  if (const auto bytes = environment_number("PERFHOST_CHUNK_BYTES")) {
    tuning.chunking.bytes = static_cast<std::size_t>(std::clamp<std::int64_t>(*bytes, 1, 32 << 20));
  }
  tuning.flatten = environment_number("PERFHOST_FLATTEN") == 1;
  return tuning;
}

std::string Outcome::text() const {
  const std::string skipped = account.skipped_text();
  // An input that is taken as a file has no lines.
  const std::string lines =
      account.lines > 0 ? fmt::format("{} of ", counted(account.lines, "line")) : "";
  return fmt::format("read {} from {}{} with {}{}{}", counted(account.records, "record"), lines,
                     counted(account.inputs, "input"), join(parsers), skipped.empty() ? "" : "\n",
                     skipped);
}

Job::Job(const Installation& installation, Pipeline pipeline, Arguments arguments,
         JobOptions options, Listener& listener)
    : data_directory_(installation.data_directory()),
      pipeline_(std::move(pipeline)),
      arguments_(std::move(arguments)),
      options_(std::move(options)),
      listener_(listener),
      variables_(pipeline_, arguments_, pipeline_.problems),
      catalog_(installation, plugin_folders(options_.plugin_path, pipeline_, variables_)) {
  for (const Plugin& plugin : options_.plugins) catalog_.add(plugin);
}

std::vector<Expansion> Job::passes() {
  std::vector<Item> words;
  // The file's inputs are a default; but a flag that feeds them is never ignored.
  if (pipeline_.inputs &&
      (variables_.remaining_words().empty() || variables_.uses_given(*pipeline_.inputs))) {
    Problems problems = pipeline_.problems;
    if (const auto setting = variables_.replace_in(*pipeline_.inputs, problems))
      words = setting->items;
    if (problems.count() > pipeline_.problems.count()) problems.throw_if_any();
  }
  for (const std::string& word : variables_.remaining_words()) words.push_back({word, true});
  Expansion all = expand_inputs(words, catalog_);
  if (pipeline_.for_each == ForEach::run || all.sources.empty()) return {all};
  for (const std::string& warning : all.warnings) listener_.tell({Severity::warning, warning});

  std::vector<Expansion> groups;
  if (!all.faults.empty()) groups.push_back({{}, all.faults});
  std::map<std::string, std::size_t> by_stem;
  for (const SourcePtr& source : all.sources) {
    const std::string stem = std::filesystem::path(source->path()).replace_extension();
    const std::size_t group = pipeline_.for_each == ForEach::stem
                                  ? by_stem.try_emplace(stem, groups.size()).first->second
                                  : groups.size();
    if (group == groups.size()) groups.emplace_back();
    groups[group].sources.push_back(source);
  }
  return groups;
}

Plan Job::plan(const Expansion& inputs, const PlanContext& context, PathClaims& claims) {
  while (true) {
    try {
      return plan_all(inputs, context, claims);
    } catch (const PipelineFailure& failure) {
      const std::size_t known = pipeline_.left_out.size();
      for (const auto& [file, problem] : failure.by_file()) {
        if (!is_optional(file, pipeline_) || is_among(file, pipeline_.left_out)) continue;
        pipeline_.left_out.push_back(file);
        listener_.tell({Severity::warning, fmt::format("{}; the run goes on without {}",
                                                       cut(problem, '\n').before, file)});
      }
      if (pipeline_.left_out.size() == known) throw;
    }
  }
}

Plan Job::plan_all(const Expansion& inputs, const PlanContext& context, PathClaims& claims) {
  if (pipeline_.for_each != ForEach::run) {
    variables_.set_file(inputs.sources.empty() ? "INPUT" : inputs.sources.front()->path());
  }
  Problems problems = pipeline_.problems;
  std::vector<WiredStage> stages = wire(pipeline_, variables_, arguments_.sets, catalog_, problems);
  if (options_.rewire && problems.count() == 0) options_.rewire(stages, catalog_);
  if (std::any_of(stages.begin(), stages.end(),
                  [](const auto& stage) { return stage.is_auto(); })) {
    for (const Catalog::Unused& file : catalog_.broken_parsers()) {
      context.diagnostics.tell(
          Severity::warning, fmt::format("auto cannot ask {}: {}", file.file, file.reason), "auto");
    }
  }
  if (passes_rows_on(stages)) {
    for (const SourcePtr& source : inputs.sources) source->follow();
  }
  return make_plan(std::move(stages), inputs, context, claims, std::move(problems));
}

void Job::for_each_pass(PathClaims& claims, const std::function<void(const Expansion&)>& attempt) {
  const std::vector<Expansion> all = passes();
  for (const std::string& file : files_of(pipeline_)) claims.add_input(file);
  for (const Expansion& inputs : all) {
    for (const SourcePtr& source : inputs.sources) claims.add_input(source->stored_in());
  }
  Names left_out;
  for (const Expansion& inputs : all) {
    try {
      attempt(inputs);
    } catch (const InputFailure& fault) {
      const bool is_stray = dynamic_cast<const NothingToRead*>(&fault) != nullptr &&
                            !inputs.sources.empty() &&
                            options_.policy.may_be_foreign(*inputs.sources.front());
      if (all.size() == 1 || !(is_stray || options_.policy.keep_going)) throw;
      left_out.emplace_back(fault.what());
    }
  }
  if (left_out.size() == all.size()) throw Failure(join(left_out, "\n"));
  for (const std::string& fault : left_out) {
    listener_.tell({Severity::warning, fmt::format("{}; the run goes on without it", fault)});
  }
}

void Job::check(const std::function<void(const Plan&)>& inspect) {
  PathClaims claims;
  for_each_pass(claims, [&](const Expansion& inputs) {
    Diagnostics diagnostics(listener_);
    const Plan planned =
        plan(inputs, {data_directory_, catalog_, side_files_, diagnostics, options_.policy, false},
             claims);
    for (const Node& node : planned.nodes) {
      for (const std::string& path : node.outputs) {
        check_writable(path);
        claims.claim(path, "the pass for an earlier input");
      }
    }
    inspect(planned);
  });
}

Outcome Job::run_pass(const Expansion& inputs, Outputs& outputs) {
  Diagnostics diagnostics(listener_);
  const PlanContext context{
      data_directory_,        catalog_, side_files_, diagnostics, options_.policy, true,
      options_.tuning.threads};
  Plan planned = plan(inputs, context, outputs.claims());
  TaskQueue tasks(options_.tuning.threads);
  Flow flow(planned, data_directory_, outputs, diagnostics, tasks, options_.tuning.flatten);
  Outcome outcome;
  for (const Node& node : planned.nodes) {
    for (const Reading& reading : node.readings)
      outputs.claims().add_input(reading.source->stored_in());
  }
  for (std::size_t index = 0; index < planned.nodes.size(); ++index) {
    const Node& node = planned.nodes[index];
    if (node.stage.is_origin) flow.end(index);
    if (node.kind != Node::Kind::parser) continue;
    Outcome read{read_inputs(planned, index, flow, context, options_.tuning)};
    for (const Instance& instance : node.instances) read.parsers.push_back(instance.plugin.name);
    absorb(outcome, read);
    const auto end = [&] { flow.end(index); };
    read.account.records >= min_records_for_threads ? tasks.with_helpers(end) : end();
  }
  const std::string summary = outcome.text();
  for (const std::string_view line : split(summary, '\n'))
    diagnostics.remember({Severity::note, std::string(line)});
  flow.finish_sinks();
  outcome.has_failed_check = diagnostics.has_failed_check();
  return outcome;
}

Outcome Job::run() {
  Outputs outputs;
  Outcome outcome;
  try {
    for_each_pass(outputs.claims(), [&](const Expansion& inputs) {
      const std::size_t earlier = outputs.count();
      try {
        absorb(outcome, run_pass(inputs, outputs));
      } catch (const InputFailure&) {
        outputs.discard_from(earlier);
        throw;
      }
    });
  } catch (const ReaderGone&) {
    outcome.was_cut_short = true;
    return outcome;
  }
  outputs.publish();
  return outcome;
}

}  // namespace perfhost::host
