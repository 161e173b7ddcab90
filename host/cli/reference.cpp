#include "cli/reference.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <perfhost/model/operations.hpp>
#include <perfhost/vocabulary.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/filter.hpp>
#include <range/v3/view/transform.hpp>

#include "pipeline/options.hpp"

namespace perfhost::host {
namespace {

bool is_record_column(const std::string& name) {
  return std::any_of(std::begin(record_terms), std::end(record_terms),
                     [&](const Term& term) { return term.name == name; });
}

std::string with_terms(std::string help, const Names& choices, const std::string& default_text,
                       bool is_required) {
  Names terms;
  if (!choices.empty()) terms.push_back(fmt::format("one of: {}", join(choices)));
  if (!default_text.empty()) terms.push_back(fmt::format("default: {}", default_text));
  if (is_required) terms.emplace_back("required");
  if (terms.empty()) return help;
  return fmt::format("{}{}({})", help, help.empty() ? "" : " ", join(terms, "; "));
}

std::string upper_case(std::string name) {
  for (char& c : name) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return name;
}

std::string operand_of(const Parameter& parameter) {
  if (parameter.is_switch()) return "";
  if (parameter.is_list) return parameter.greedy ? " WORD..." : " A,B";
  if (parameter.type == ScalarType::boolean) return " BOOL";
  return parameter.type == ScalarType::text ? " TEXT" : " N";
}

bool reads_inputs(const Pipeline& pipeline) {
  return std::ranges::any_of(pipeline.stages, [](const StageSpec& stage) {
    if (!stage.is_parser() || stage.keys.contains("inputs")) return false;
    return !stage.included || reads_inputs(**stage.included);
  });
}

std::string usage_of(const Pipeline& pipeline, const std::string& name) {
  std::map<std::int64_t, std::string> positional;
  for (const Parameter& parameter : pipeline.parameters) {
    if (!parameter.position) continue;
    const std::string word = upper_case(parameter.name) + (parameter.greedy ? "..." : "");
    positional[*parameter.position] = parameter.required ? word : '[' + word + ']';
  }
  std::string usage = fmt::format("perfhost run {}", name);
  for (const auto& [position, word] : positional) usage += ' ' + word;
  if (positional.empty() || reads_inputs(pipeline)) {
    usage += pipeline.inputs ? " [INPUT...]" : " INPUT...";
  }
  return fmt::format("{} [FLAGS]", usage);
}

void describe_vocabulary(Page& page, std::span<const Term> terms) {
  static constexpr std::array folds{"same", "sum", "mean", "min", "max", "rate"};
  std::vector<Names> rows;
  for (const Term& term : terms) {
    rows.push_back({std::string(term.name), std::string(name_of(term.type)),
                    folds.at(static_cast<std::size_t>(term.fold)), std::string(term.help)});
  }
  page.table({"Columns", "Type", "Fold", "Meaning"}, rows);
}

void describe_parts(Page& page, const Installation& installation) {
  page.heading("Parts", 2);
  std::vector<Names> rows;
  for (const std::string& name : stems_in(installation.pipeline_directory() + "/parts", ".toml")) {
    const std::string use = fmt::format("parts/{}.toml", name);
    const Pipeline part = read_pipeline(resolve(installation.pipeline_directory(), use), Place());
    const auto parameters =
        part.parameters | ranges::views::transform(&Parameter::name) | ranges::to<Names>();
    rows.push_back({use, part.description, join(parameters)});
  }
  page.table({"Part", "What it does", "Parameters"}, rows);
}

void describe_operations(Page& page) {
  page.heading("Operations", 2);
  page.paragraph(
      "The common values of `op`, by `category`. Any other is the log's own word, in snake case.");
  std::vector<Names> rows;
  for (const std::string_view category : model::category_names) {
    Names names;
    for (const model::Operation& operation : model::operations) {
      if (name_of(operation.category) == category) names.emplace_back(operation.name);
    }
    rows.push_back({std::string(category), join(names)});
  }
  page.table({"Category", "Operations"}, rows);
}

std::string names_in(const Schema& schema, const Schema& except = {}) {
  const auto is_new = [&](const std::string& name) { return !find_column(except, name); };
  return join(schema | ranges::views::transform(&Field::name) | ranges::views::filter(is_new) |
                  ranges::to<Names>(),
              " ");
}

/// "work.toml:3 in rate.toml:14 in mine.toml:5"
std::string inclusion_of(const Place& place) {
  const std::string own =
      fmt::format("{}:{}", std::filesystem::path(place.file).filename().string(), place.line);
  return place.includer != nullptr ? fmt::format("{} in {}", own, inclusion_of(*place.includer))
                                   : own;
}

/// "reads ...", "adds ..." and "writes ...", each where it applies.
std::vector<Names> facts_of(const Plan& plan, const Node& node) {
  constexpr std::size_t max_files = 5;
  Names reads;
  for (const Reading& reading : node.readings) {
    if (reads.size() == max_files) {
      reads.push_back(fmt::format("and {} more", node.readings.size() - max_files));
      break;
    }
    const std::string& parser = node.instances[reading.parser].plugin.name;
    const std::string& input = reading.source->name();
    reads.push_back(node.stage.is_auto() ? fmt::format("{} ({})", input, parser) : input);
  }
  for (const std::size_t input : node.inputs) reads.push_back(plan.nodes[input].stage.id);
  std::vector<Names> facts{{"reads", reads.empty() ? "no input yet" : join(reads)}};
  if (node.stage.place.includer != nullptr)
    facts.push_back({"included", inclusion_of(node.stage.place)});
  if (node.kind == Node::Kind::rows) {
    const std::string added = names_in(node.schema, plan.nodes[node.inputs[0]].schema);
    if (!added.empty()) facts.push_back({"adds", added});
  } else if (node.kind != Node::Kind::sink) {
    facts.push_back({"columns", names_in(node.schema)});
  }
  if (node.kind == Node::Kind::parser) {
    facts.push_back(
        {std::string(kernel_shorthand), join(node.roles.kernel_columns(node.schema), " ")});
  }
  for (const std::string& path : node.outputs) {
    facts.push_back({"writes", path == "-" ? "standard output" : path});
  }
  return facts;
}

/// To a heading of the same page, as GitHub names it.
std::string link_to(std::string_view heading, std::string_view text) {
  std::string anchor = to_lower(heading);
  std::ranges::replace(anchor, ' ', '-');
  std::erase_if(anchor,
                [](char c) { return !is_letter(c) && !is_digit(c) && c != '-' && c != '_'; });
  return fmt::format("[{}](#{})", text, anchor);
}

using PipelineGroups = std::map<std::string, std::map<std::string, Pipeline>>;

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> plugin_kinds{
    {{"parser", "Parsers"}, {"transform", "Transforms"}, {"sink", "Sinks"}}};

void describe_index(Page& page, const PipelineGroups& groups, Catalog& catalog) {
  Names lines;
  const auto add = [&](std::string_view title, const Names& links) {
    lines.push_back(fmt::format("- **{}**: {}", link_to(title, title), join(links)));
  };
  for (const auto& [title, pipelines] : groups) {
    Names links;
    for (const auto& [name, pipeline] : pipelines)
      links.push_back(link_to(usage_of(pipeline, name), name));
    add(title, links);
  }
  for (const auto& [kind, title] : plugin_kinds) {
    Names links;
    for (const Plugin* plugin : catalog.all()) {
      if (plugin->kind() == kind) links.push_back(link_to(plugin->name, plugin->name));
    }
    add(title, links);
  }
  for (const char* title : {"Parts", "Column vocabulary", "Operations"})
    lines.push_back(fmt::format("- **{}**", link_to(title, title)));
  page.paragraph(join(lines, "\n"));
}

}  // namespace

void describe_plugin(Page& page, const Plugin& plugin) {
  page.heading(plugin.name, 3);
  page.paragraph(fmt::format("A {}. {}.", plugin.kind(), plugin.summary()));
  if (plugin.abi->details != nullptr) page.paragraph(plugin.abi->details);
  std::vector<Names> rows;
  for (const perfhost_option* option : plugin.options) {
    rows.push_back({option->name, std::string(option_type_name(*option)),
                    with_terms(option->help, names_of(option->choices),
                               option->default_text != nullptr ? option->default_text : "",
                               option->required != 0)});
  }
  page.table({"Options", "Type", "Meaning"}, rows);
  rows.clear();
  for (const Field& field : plugin.columns) {
    if (plugin.is_parser() && is_record_column(field.name)) continue;
    rows.push_back({field.name, std::string(name_of(field.type)), field.help});
  }
  page.table({plugin.is_parser() ? "Columns beside the record's" : "Columns", "Type", "Meaning"},
             rows);
}

void describe_pipeline(Page& page, const Pipeline& pipeline, const std::string& name) {
  page.heading(usage_of(pipeline, name), 3);
  page.paragraph(pipeline.description);
  std::vector<Names> rows;
  for (const Parameter& parameter : pipeline.parameters) {
    if (parameter.is_hidden) continue;
    const bool shows_default = parameter.default_value && !parameter.is_switch();
    rows.push_back({join(parameter.flags) + operand_of(parameter),
                    with_terms(parameter.help, parameter.choices,
                               shows_default ? join(parameter.default_value->texts(), ",") : "",
                               parameter.required)});
  }
  page.table({"Parameters", "Meaning"}, rows);
}

void describe_host_flags(Page& page) {
  page.table({"Flags of every pipeline", "Meaning"},
             {{"--set STAGE.OPTION=VALUE", "set an option of one stage"},
              {"--threads N", "threads to use (default: one per core, at most 16)"},
              {"--plugin-path FOLDER", "look there first for plugins"},
              {"--strict", "fail on a malformed record, and on a stray file in a folder"},
              {"--keep-going", "warn of an input that cannot be read, and read the others"},
              {"--quiet", "show only warnings and errors"},
              {"--verbose", "on a terminal, show all notes and not only the first two"},
              {"--stats", "show the time, speed and memory of the run"},
              {"--help", "show this"}});
}

void describe_plan(Page& page, const Plan& plan) {
  for (const Node& node : plan.nodes) {
    if (node.kind != Node::Kind::merge) page.table({node.stage.title()}, facts_of(plan, node));
  }
}

void describe_all(Page& page, const Installation& installation, Catalog& catalog) {
  page.heading("Reference");
  page.paragraph(
      "Generated from the declarations by `perfhost list --markdown`; `perfhost describe NAME` "
      "shows one entry.");
  PipelineGroups groups;
  for (const std::string& name : installation.pipeline_names()) {
    Pipeline pipeline = load_pipeline(name, installation);
    groups[pipeline.group].emplace(name, std::move(pipeline));
  }
  describe_index(page, groups, catalog);
  describe_host_flags(page);
  for (const auto& [title, pipelines] : groups) {
    page.heading(title, 2);
    for (const auto& [name, pipeline] : pipelines) describe_pipeline(page, pipeline, name);
  }
  describe_parts(page, installation);
  page.heading("Column vocabulary", 2);
  page.paragraph("Every parser's output starts with these columns, null where the log is silent.");
  describe_vocabulary(page, record_terms);
  page.paragraph("A plugin that adds one of these names gives it this type and meaning.");
  describe_vocabulary(page, shared_terms);
  page.paragraph(
      "Any parser may fill these, and every parser's output has them. A column of the same name "
      "that a plugin or a table brings takes its place, whatever its type.");
  describe_vocabulary(page, context_terms);
  page.paragraph("A parser fills these under its option `spans`.");
  describe_vocabulary(page, span_terms);
  page.paragraph("A parser fills these where the log marks its steps or names its job's ranks.");
  describe_vocabulary(page, job_terms);
  describe_operations(page);
  for (const auto& [kind, title] : plugin_kinds) {
    page.heading(title, 2);
    for (const Plugin* plugin : catalog.all()) {
      if (plugin->kind() == kind) describe_plugin(page, *plugin);
    }
  }
}

}  // namespace perfhost::host
