#include "pipeline/planner.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <perfhost/vocabulary.hpp>
#include <ranges>

#include "input/archive.hpp"
#include "pipeline/binding.hpp"
#include "pipeline/detect.hpp"
#include "pipeline/schemas.hpp"

namespace perfhost::host {
namespace {

class Planner : PlanContext {
 public:
  Planner(const PlanContext& context, const Expansion& inputs, PathClaims& claims,
          Problems problems)
      : PlanContext(context),
        inputs_(inputs),
        outer_claims_(claims),
        problems_(std::move(problems)) {}

  Plan plan(std::vector<WiredStage> stages) {
    for (WiredStage& stage : stages) {
      // A flag may have named the file that it was included from.
      if (stage.place.includer != nullptr) outer_claims_.add_input(stage.place.file);
      stage.is_parser() ? add_parser(std::move(stage)) : add_consumer(std::move(stage));
      node_of_stage_.push_back(plan_.nodes.size() - 1);
    }
    if (!reads_inputs_ && !(inputs_.sources.empty() && inputs_.faults.empty()) &&
        problems_.count() == 0) {
      problems_.add({}, "too many words: the pipeline names its own inputs; see --help");
    }
    check_outputs();
    for (const std::string& warning : problems_.warnings())
      diagnostics.tell(Severity::warning, warning);
    problems_.throw_if_any();
    if (!faults_.empty()) {
      if (are_foreign_) throw NothingToRead(join(faults_, "\n"));
      throw InputFailure(join(faults_, "\n"));
    }
    mark_wanted(plan_);
    for (const auto& [title, report] : bind_reports_) {
      diagnostics.tell(report.severity, fmt::format("{}: {}", title, report.message), title,
                       report.topic);
    }
    return std::move(plan_);
  }

 private:
  bool bind(Node& node, const Plugin& plugin, const Sources& sources) {
    expand_kernel_shorthand(node, plugin);
    const OptionValues options(node.stage, plugin, problems_);
    for (const auto& output : options.outputs()) {
      outputs_.emplace_back(output, &node.stage);
      node.outputs.push_back(output.path);
    }
    const std::string title = node.stage.is_auto() ? plugin.name : node.stage.title();
    Instance& instance = node.instances.emplace_back(plugin, title, data_directory);
    const bool lacks_input = node.inputs.empty() && sources.empty() && !node.stage.is_origin;
    if (!options.is_complete() || lacks_input) return false;
    instance.port.on_report = [&](PluginReport report) {
      bind_reports_.emplace_back(plugin.name, std::move(report));
    };
    Names files_read = options.inputs();
    const bool is_bound = bind_plugin(
        {plan_, node, instance, options, sources, catalog, side_files, files_read, problems_});
    instance.port.on_report = nullptr;
    for (const std::string& path : files_read) {
      if (const auto conflict = outer_claims_.add_side_file(path, node.stage.title())) {
        problems_.add(node.stage.place, fmt::format("{}: {}", node.stage.title(), *conflict));
      }
    }
    return is_bound;
  }

  /// Of several inputs that are kept apart, it stands for the columns that all of them have.
  void expand_kernel_shorthand(Node& node, const Plugin& plugin) {
    if (node.inputs.empty()) return;
    const Node& first = plan_.nodes[node.inputs.front()];
    Names columns = first.roles.kernel_columns(first.schema);
    for (const std::size_t input : node.inputs | std::views::drop(1)) {
      std::erase_if(
          columns, [&](const auto& name) { return !find_column(plan_.nodes[input].schema, name); });
    }
    if (replace_in_lists(node.stage, plugin, kernel_shorthand, columns) && columns.empty()) {
      problems_.add(node.stage.place, fmt::format("{}: {} stands for no column; an earlier stage "
                                                  "has dropped all that tell kernels apart",
                                                  node.stage.title(), kernel_shorthand));
    }
  }

  // ---- Parsers

  void add_parser(WiredStage stage) {
    Node& node = plan_.nodes.emplace_back();
    node.kind = Node::Kind::parser;
    node.stage = std::move(stage);
    start_parser_schema(node);
    check_parser_keys(node.stage);

    std::vector<const Plugin*> parsers;
    std::vector<Sources> sources_of;
    if (node.stage.plugin != nullptr) parsers.push_back(node.stage.plugin);
    const Sources sources = sources_for(node.stage);
    const auto detected = detect_plain_files(sources, catalog, node.stage.is_auto() ? threads : 1);
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const SourcePtr& source = sources[i];
      const Plugin* parser = detected[i] != nullptr ? detected[i] : parser_for(node.stage, *source);
      if (parser == nullptr) continue;
      const auto index = static_cast<std::size_t>(
          std::find(parsers.begin(), parsers.end(), parser) - parsers.begin());
      if (index == parsers.size()) parsers.push_back(parser);
      sources_of.resize(parsers.size());
      node.readings.push_back({source, index, static_cast<std::int32_t>(sources_of[index].size())});
      sources_of[index].push_back(source);
    }
    settle_skipped(node);
    warn_of_unread_files(node.stage, parsers);
    sources_of.resize(parsers.size());
    node.is_uncertain = node.readings.empty();
    for (std::size_t i = 0; i < parsers.size(); ++i) {
      const bool is_bound = bind(node, *parsers[i], sources_of[i]);
      node.is_uncertain = node.is_uncertain || !is_bound;
      const Schema& columns = is_bound ? node.instances[i].columns : parsers[i]->columns;
      check_record_columns(node, columns);
      add_parser_columns(node, columns, node.instances[i].roles);
    }
    end_parser_schema(node);
  }

  void check_parser_keys(const WiredStage& stage) {
    if (stage.start_after &&
        (stage.start_after->is_list || contains(stage.start_after->texts()[0], "\n"))) {
      problems_.add(stage.start_after->place,
                    fmt::format("start_after is {}, but must be text within one line",
                                stage.start_after->shown()));
    }
    if (stage.plugin != nullptr) check_option_names(stage, stage.plugin->option_names(), problems_);
    if (!stage.is_auto() || stage.options.empty()) return;
    Names known;
    for (const Plugin* parser : catalog.parsers()) {
      for (std::string& name : parser->option_names()) {
        if (!is_among(name, known)) known.push_back(std::move(name));
      }
    }
    check_option_names(stage, known, problems_);
  }

  /// `auto` gives an option to the parsers that have it. Passing over a whole file is worth a word.
  void warn_of_unread_files(const WiredStage& stage, const std::vector<const Plugin*>& chosen) {
    for (const auto& [key, setting] : stage.options) {
      const auto reads_it = [&name = key](const Plugin* parser) {
        const perfhost_option* option = parser->option(name);
        return option != nullptr && option->type == PERFHOST_OPTION_PATH;
      };
      if (!stage.is_auto() || chosen.empty() || std::ranges::any_of(chosen, reads_it) ||
          std::ranges::none_of(catalog.parsers(), reads_it))
        continue;
      diagnostics.tell(Severity::warning,
                       fmt::format("{} takes no {}, so {} is not read", chosen.front()->name, key,
                                   setting.shown()),
                       stage.title());
    }
  }

  void check_record_columns(const Node& node, const Schema& columns) {
    for (const Field& field : columns) {
      const Term* term = find_term(field.name);
      const bool is_record_column = std::any_of(std::begin(record_terms), std::end(record_terms),
                                                [&](const Term& known) { return &known == term; });
      if (!is_record_column || common_type(term->type, field.type) == term->type) continue;
      problems_.add(node.stage.place,
                    fmt::format("{}: the plugin's column {} is {}, but must be {}",
                                node.instances.back().title, field.name, name_of(field.type),
                                name_of(term->type)));
    }
  }

  Sources sources_for(const WiredStage& stage) {
    reads_inputs_ = reads_inputs_ || !stage.inputs;
    const Expansion expansion =
        stage.inputs ? expand_inputs(stage.inputs->items, catalog) : inputs_;
    for (const std::string& warning : expansion.warnings)
      diagnostics.tell(Severity::warning, warning);
    for (const std::string& fault : expansion.faults) refuse(fault, policy.keep_going, false);
    if (expansion.sources.empty() && expansion.faults.empty() && needs_inputs &&
        problems_.count() == 0) {
      problems_.add(
          {}, "no input is given; name a file, a folder or a pattern, or - for standard input");
    }
    for (const SourcePtr& source : expansion.sources) {
      own_claims_.add_input(source->stored_in());
      if (source->size() || pipes_.insert(source->path()).second) continue;
      problems_.add(
          stage.place,
          fmt::format("{} is a pipe and can be read only once; save it to a file", source->name()));
    }
    return expansion.sources;
  }

  /// Null for an input that cannot be read.
  const Plugin* parser_for(const WiredStage& stage, Source& source) {
    // A wrong pipeline is reported without waiting for a terminal or a slow pipe.
    if (!source.size() && problems_.count() > 0) return nullptr;
    try {
      if (stage.is_auto() && !source.size() && holds_files(source.peek(archive_head_bytes)))
        throw InputFailure(
            "is an archive in a pipe; save it to a file, whose members are then the inputs");
      if (stage.is_auto()) return &detect_parser(source, catalog);
      source.check_readable();
      return stage.plugin;
    } catch (const NothingToRead& fault) {
      refuse(source.name() + ' ' + fault.what(), policy.may_be_foreign(source), true);
    } catch (const InputFailure& fault) {
      refuse(fmt::format("{}: {}", source.name(), fault.what()), policy.keep_going, false);
    }
    source.forget_head();
    return nullptr;
  }

  void refuse(const std::string& fault, bool may_skip, bool is_foreign) {
    (may_skip ? skipped_ : faults_).push_back(fault);
    are_foreign_ = are_foreign_ && is_foreign;
  }

  /// Inputs may be left out only while others remain.
  void settle_skipped(const Node& node) {
    for (std::string& fault : std::exchange(skipped_, {})) {
      if (node.readings.empty()) {
        faults_.push_back(std::move(fault));
      } else {
        diagnostics.tell(Severity::warning, fmt::format("{}; it is left out", fault));
      }
    }
  }

  // ---- Transforms and sinks

  void add_consumer(WiredStage stage) {
    std::vector<std::size_t> inputs;
    for (const std::size_t source : stage.from) inputs.push_back(node_of_stage_[source]);
    const Plugin* plugin = stage.plugin;
    const bool is_stream = plugin != nullptr && plugin->abi->stream != nullptr;
    if (inputs.size() > 1 && !(is_stream && plugin->has_flag(PERFHOST_SEPARATE_INPUTS))) {
      inputs = {add_merge(stage, inputs)};
    }
    Node& node = add_node(std::move(stage), inputs);
    node.kind =
        is_stream ? (plugin->is_sink() ? Node::Kind::sink : Node::Kind::stream) : Node::Kind::rows;
    const Schema before = inputs.empty() ? Schema() : plan_.nodes[inputs[0]].schema;
    const ColumnRoles roles_before = inputs.empty() ? ColumnRoles() : plan_.nodes[inputs[0]].roles;
    if (node.kind == Node::Kind::rows) {
      node.schema = before;
      node.roles = roles_before;
    }
    if (plugin != nullptr) check_option_names(node.stage, plugin->option_names(), problems_);

    if (plugin != nullptr && bind(node, *plugin, {})) {
      if (is_stream) set_stream_schema(node);
      return;
    }
    // A guess at its columns lets the later stages be checked too.
    node.is_uncertain = true;
    if (node.schema.empty()) node.schema = before;
    node.roles = roles_before;
    if (plugin != nullptr) unite(node.schema, plugin->columns);
    if (plugin != nullptr) unite(node.schema, node.instances[0].columns);
  }

  Node& add_node(WiredStage stage, const std::vector<std::size_t>& inputs) {
    Node& node = plan_.nodes.emplace_back();
    node.stage = std::move(stage);
    node.inputs = inputs;
    for (const std::size_t input : inputs) {
      node.reads.emplace_back(plan_.nodes[input].schema.size());
      node.is_uncertain = node.is_uncertain || plan_.nodes[input].is_uncertain;
    }
    return node;
  }

  std::size_t add_merge(const WiredStage& reader, const std::vector<std::size_t>& inputs) {
    Names ids;
    for (const std::size_t input : inputs) ids.push_back(plan_.nodes[input].stage.id);
    Node& node = add_node({.id = join(ids, "+"), .place = reader.place}, inputs);
    node.kind = Node::Kind::merge;
    for (const std::string& fault : set_merge_schema(node, plan_)) {
      problems_.add(reader.place, fmt::format("{}: {}", reader.title(), fault));
    }
    return plan_.nodes.size() - 1;
  }

  void check_outputs() {
    for (const auto& [output, stage] : outputs_) {
      auto conflict = outer_claims_.conflict(output.path);
      if (!conflict) conflict = own_claims_.claim(output.path, stage->title());
      if (conflict) problems_.add(output.place, fmt::format("{}: {}", stage->title(), *conflict));
    }
  }

  const Expansion& inputs_;
  PathClaims& outer_claims_;
  Problems problems_;
  Plan plan_;
  std::vector<std::size_t> node_of_stage_;
  std::vector<std::pair<OptionValues::Output, const WiredStage*>> outputs_;
  std::vector<std::pair<std::string, PluginReport>> bind_reports_;
  PathClaims own_claims_;
  std::set<std::string> pipes_;
  Names faults_;
  Names skipped_;
  bool are_foreign_ = true;  // every fault is an input that no parser knows
  bool reads_inputs_ = false;
};

}  // namespace

Expansion expand_inputs(const std::vector<Item>& words, Catalog& catalog) {
  Names paths;
  for (const Item& word : words) paths.push_back(word.path());
  // A vendor's own format may be a zip or a tar.
  return expand_paths(paths, [&](std::string_view head) {
    return std::ranges::any_of(catalog.parsers(), [&](const Plugin* parser) {
      return !catalog.is_shipped(*parser) && parser->has_flag(PERFHOST_RAW_BYTES) &&
             parser->score(head) > 50;
    });
  });
}

Plan make_plan(std::vector<WiredStage> stages, const Expansion& inputs, const PlanContext& context,
               PathClaims& claims, Problems problems) {
  return Planner(context, inputs, claims, std::move(problems)).plan(std::move(stages));
}

}  // namespace perfhost::host
