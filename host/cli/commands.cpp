#include "cli/commands.hpp"

#include <fmt/core.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/listing.hpp"
#include "cli/reference.hpp"
#include "kit/conformance.hpp"
#include "kit/project.hpp"

namespace perfhost::host {
namespace {

std::string stats_text(const Account& account, std::chrono::duration<double> time,
                       std::size_t threads) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double megabytes = static_cast<double>(account.bytes) / 1e6;
  return fmt::format("{:.1f} MB in {:.3f} s: {:.0f} MB/s on {}; at most {} MB resident", megabytes,
                     time.count(), megabytes / time.count(),
                     counted(static_cast<std::int64_t>(threads), "thread"), usage.ru_maxrss / 1024);
}

/// A flag may be unknown only because the part that declares it is missing, so that is told first.
RunLine parse_flags_of(const Pipeline& pipeline, const Names& words) {
  try {
    return parse_run_line(pipeline, words);
  } catch (const Failure&) {
    pipeline.problems.throw_if_any();
    throw;
  }
}

/// What `run` and `check` share: `act` gets the job, unless the user only asks for help.
ExitCode with_job(const Installation& installation, Names words,
                  const std::function<ExitCode(Job&, Console&, const RunLine&)>& act) {
  const std::string name = take_pipeline_name(words);
  if (name.empty() && (is_among("--help", words) || is_among("-h", words))) return print_usage();
  if (name.empty()) {
    throw Failure(
        fmt::format("name a pipeline: a file, or one of: {}", join(installation.pipeline_names())),
        exit_usage);
  }
  Pipeline pipeline = load_pipeline(name, installation);
  const RunLine line = parse_flags_of(pipeline, words);
  if (line.wants_help) {
    pipeline.problems.throw_if_any();
    Page page;
    describe_pipeline(page, pipeline, name);
    describe_host_flags(page);
    page.print();
    return exit_done;
  }
  Console console(line.verbosity, line.arguments.words);
  Job job(installation, std::move(pipeline), line.arguments, line.options, console);
  return act(job, console, line);
}

}  // namespace

ExitCode run_command(const Installation& installation, const Names& words) {
  const auto start = std::chrono::steady_clock::now();
  return with_job(installation, words, [&](Job& job, Console& console, const RunLine& line) {
    const Outcome outcome = job.run();
    if (outcome.was_cut_short) return exit_done;
    if (line.verbosity == Verbosity::quiet && outcome.account.malformed.total() > 0) {
      console.tell({Severity::warning, outcome.account.skipped_text()});
    }
    console.say(outcome.text());
    if (line.wants_stats) {
      const auto time = std::chrono::steady_clock::now() - start;
      fmt::print(stderr, "{}\n", stats_text(outcome.account, time, line.options.tuning.threads));
    }
    return outcome.has_failed_check ? exit_check_failed : exit_done;
  });
}

ExitCode check_command(const Installation& installation, const Names& words) {
  return with_job(installation, words, [](Job& job, Console& console, const RunLine& /*line*/) {
    Page page;
    job.check([&](const Plan& plan) { describe_plan(page, plan); });
    console.yield_terminal();
    page.print();
    return exit_done;
  });
}

ExitCode list_command(const Installation& installation, const Names& words) {
  const ToolLine line = parse_tool_line(words, {"--plugin-path", "--markdown"});
  if (line.wants_help) return print_usage();
  if (!line.operands.empty())
    throw Failure("list takes no name; try `perfhost describe NAME`", exit_usage);
  Catalog catalog(installation, line.plugin_path);
  Page page(line.wants_markdown);
  (line.wants_markdown ? describe_all : list_all)(page, installation, catalog);
  page.print();
  return exit_done;
}

ExitCode describe_command(const Installation& installation, const Names& words) {
  const ToolLine line = parse_tool_line(words, {"--plugin-path", "--markdown"});
  if (line.wants_help) return print_usage();
  if (line.operands.size() != 1) {
    throw Failure("describe takes one name, of a plugin or a pipeline; see `perfhost list`",
                  exit_usage);
  }
  const std::string& name = line.operands.front();
  if (name == "auto") {
    Page page;
    page.paragraph(
        "auto asks every parser to score the head of each input, and takes the best. Each of its "
        "options goes to the parsers that declare it; see `perfhost list`.");
    page.print();
    return exit_done;
  }
  Catalog catalog(installation, line.plugin_path);
  Names known = installation.pipeline_names();
  const bool is_pipeline = is_among(name, known) || name.ends_with(".toml") || contains(name, "/");
  const bool is_plugin = is_among(name, catalog.names());
  if (!is_pipeline && !is_plugin) {
    for (std::string& plugin : catalog.names()) known.push_back(std::move(plugin));
    throw Failure(fmt::format("no plugin or pipeline is named {}; {}", in_quotes(name),
                              suggest(name, known, "names")),
                  exit_usage);
  }
  Page page(line.wants_markdown);
  if (is_pipeline) {
    const Pipeline pipeline = load_pipeline(name, installation);
    pipeline.problems.throw_if_any();
    describe_pipeline(page, pipeline, name);
  }
  if (is_plugin) describe_plugin(page, catalog.get(name));
  page.print();
  return exit_done;
}

ExitCode new_plugin_command(const Installation& installation, const Names& words) {
  const ToolLine line = parse_tool_line(words, {});
  if (line.wants_help) return print_usage();
  if (line.operands.size() != 2) {
    throw Failure(
        "new-plugin takes a kind and a name, as in `perfhost new-plugin parser acme_parser`",
        exit_usage);
  }
  Page page;
  page.paragraph(create_project(installation, line.operands[0], line.operands[1]));
  page.print();
  return exit_done;
}

ExitCode check_plugin_command(const Installation& installation, const Names& words) {
  const ToolLine line = parse_tool_line(words, {"--sample", "--set", "--timeout", "--plugin-path"});
  if (line.wants_help) return print_usage();
  if (line.operands.size() != 1) throw Failure("check-plugin takes one file, NAME.so", exit_usage);
  PluginCheck check{line.operands[0], line.samples, line.sets, line.plugin_path};
  if (!line.timeouts.empty()) check.timeout_s = to_int(line.timeouts.back()).value_or(0);
  if (check.timeout_s <= 0) throw Failure("--timeout takes a whole number of seconds", exit_usage);
  return check_in_child(installation, check);
}

ExitCode print_usage() {
  Page page;
  page.paragraph(
      "perfhost turns the logs and traces of ML libraries into answers about their speed.");
  page.table({"Commands"},
             {{"LOG...", "the step's time, where it goes, and what to fix first"},
              {"run PIPELINE [INPUT...]", "run a pipeline; add --help for its flags"},
              {"check PIPELINE [INPUT...]", "plan as run does, and show stages and columns"},
              {"list", "show the pipelines and plugins"},
              {"describe NAME", "show a plugin's options, or a pipeline's flags"},
              {"new-plugin KIND NAME",
               "start a pack, parser, serial-parser, document-parser, transform or sink"},
              {"check-plugin FILE",
               "test a plugin, with --sample LOG, --set OPTION=VALUE and --timeout SECONDS"},
              {"--version", "show the version, and that of the plugin ABI"}});
  page.paragraph("Start with: perfhost LOG");
  page.print();
  return exit_done;
}

}  // namespace perfhost::host
