#include "pipeline/binding.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <perfhost/binder.hpp>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/transform.hpp>

#include "support/limits.hpp"

namespace perfhost::host {
namespace {

class Binding : BindRequest {
 public:
  explicit Binding(const BindRequest& request) : BindRequest(request) {}

  bool run() {
    const perfhost_binder binder{sizeof binder,
                                 this,
                                 instance.port.abi(),
                                 callback<&Binding::option, const perfhost_value*>,
                                 callback<&Binding::input_count, std::int32_t>,
                                 callback<&Binding::input_name, const char*>,
                                 callback<&Binding::peek, perfhost_bytes>,
                                 callback<&Binding::input_column, const perfhost_column*>,
                                 callback<&Binding::read_column, std::int32_t>,
                                 callback<&Binding::add_column, std::int32_t>,
                                 [](const perfhost_binder* self, const perfhost_step* step) {
                                   callback<&Binding::add_step, std::int32_t>(self, step);
                                 }};
    std::vector<PluginReport> errors;
    offer_files();
    try {
      errors = instance.port.try_call([&] {
        instance.self = instance.plugin.abi->bind(&binder);
        return instance.self != nullptr || !missing_.empty();
      });
    } catch (const InputFailure&) {
      throw;
    } catch (const Failure& misuse) {
      errors.push_back({Severity::error, misuse.what(), {}, option_being_read_});
    }
    withdraw_files();
    if (peeked_ != nullptr) peeked_->forget_head();
    for (const PluginReport& error : errors) {
      if (!is_about_missing_column(error)) add_problem(error.option, error.message);
    }
    for (const MissingColumn& missing : missing_) {
      if (!missing.message.empty()) add_problem(missing.option, missing.message);
    }
    return errors.empty() && missing_.empty();
  }

 private:
  /// A member function as one of the ABI's. A number that it fails to give is -1.
  template <auto member, class Result, class... Arguments>
  static Result callback(const perfhost_binder* binder, Arguments... arguments) {
    Binding& self = *static_cast<Binding*>(binder->context);
    Result failed{};
    if constexpr (std::is_integral_v<Result>) failed = -1;
    return self.instance.port.guarded<Result>(failed, [&] { return (self.*member)(arguments...); });
  }

  /// A plugin's own word on a column that it missed adds only its further lines, such as a caret.
  bool is_about_missing_column(const PluginReport& error) {
    for (MissingColumn& missing : missing_) {
      if (error.option != missing.option || !error.message.starts_with(in_quotes(missing.name)))
        continue;
      const std::string_view further = cut(error.message, '\n').after;
      if (!missing.message.empty() && !further.empty())
        missing.message.append("\n").append(further);
      return true;
    }
    return false;
  }

  // ---- The extensions for files

  void offer_files() {
    Port& port = instance.port;
    port.on_file_named_by = std::bind_front(&Binding::file_named_by, this);
    if (!is_parser()) return;
    port.on_file_beside = std::bind_front(&Binding::file_beside, this);
    if (instance.plugin.has_flag(PERFHOST_PARALLEL)) return;
    port.on_take_files = [this](std::optional<std::int32_t> input) {
      instance.port.allow(!input || (*input >= 0 && *input < std::ssize(sources)), "take_file");
      instance.files.resize(sources.size());
      if (input) {
        instance.files[*input] = sources[*input];
      } else {
        instance.files = sources;
      }
    };
    port.on_input_path = std::bind_front(&Instance::input_path, &instance);
  }

  void withdraw_files() {
    Port& port = instance.port;
    port.on_file_named_by = nullptr;
    port.on_file_beside = nullptr;
    port.on_take_files = nullptr;
    port.on_input_path = nullptr;
  }

  const char* side_file(const std::string& path) {
    files_read.push_back(path);
    return side_files.unpacked(path).c_str();
  }

  const char* file_named_by(const std::string& option_name) {
    const std::optional<std::string> path = options.path(option_name);
    instance.port.allow(path.has_value(), "named_by without such an option");
    option_being_read_ = option_name;
    const char* unpacked = side_file(*path);
    option_being_read_.clear();
    return unpacked;
  }

  const char* file_beside(std::int32_t input, const std::string& name) {
    const auto path = SideFiles::find_beside(*sources[checked_input(input)], name);
    return path ? side_file(*path) : nullptr;
  }

  // ---- The binder

  bool is_parser() const { return node.kind == Node::Kind::parser; }
  bool is_uncertain() const { return node.is_uncertain && !is_parser(); }

  void add_problem(const std::string& option_name, const std::string& message) {
    problems.add(options.place_of(option_name), fmt::format("{}: {}", instance.title, message));
  }

  std::size_t checked_input(std::int32_t input) {
    if (input < 0 || input >= input_count()) {
      throw Failure(fmt::format("it needs input {}, but has {}; name its inputs with `from`",
                                input + 1, input_count()));
    }
    return static_cast<std::size_t>(input);
  }

  const Schema& schema_of(std::int32_t input) {
    static const Schema none;
    const std::size_t index = checked_input(input);
    if (is_parser()) return none;
    return holder_of(index).schema;
  }

  /// A row transform's input is its own schema, to which its steps add.
  const Node& holder_of(std::size_t input) const {
    return node.kind == Node::Kind::rows ? node : plan.nodes[node.inputs[input]];
  }

  const perfhost_value* option(const char* name) { return options.find(name); }

  std::int32_t input_count() {
    return static_cast<std::int32_t>(is_parser() ? sources.size() : node.inputs.size());
  }

  const char* input_name(std::int32_t input) {
    const std::size_t index = checked_input(input);
    return (is_parser() ? sources[index]->name() : plan.nodes[node.inputs[index]].stage.id).c_str();
  }

  perfhost_bytes peek(std::int32_t input, std::size_t size) {
    if (!is_parser()) throw Failure("only a parser may peek");
    Source* source = sources[checked_input(input)].get();
    if (peeked_ != nullptr && peeked_ != source) peeked_->forget_head();
    peeked_ = source;
    try {
      const std::string_view head = source->peek(size);
      return {head.data(), head.size()};
    } catch (const InputFailure&) {
      return {"", 0};  // reading it meets the same fault, and reports it as the input's
    }
  }

  const perfhost_column* input_column(std::int32_t input, std::int32_t index) {
    const Schema& schema = schema_of(input);
    if (index < 0 || index >= std::ssize(schema)) return nullptr;
    // A copy, since a later step may move or replace the field.
    std::optional<AbiColumn>& lent = lent_[{input, index}];
    if (!lent) {
      lent.emplace(schema[index]);
      lent->column = detail::to_abi(lent->field);
      lent->column.role = static_cast<std::int32_t>(holder_of(input).roles.of(lent->field.name));
    }
    return &lent->column;
  }

  std::int32_t read_column(std::int32_t input, const char* name, const char* option_name) {
    const Schema& schema = schema_of(input);
    const auto column = find_column(schema, name);
    if (!column) {
      report_missing(name, schema, option_name != nullptr ? option_name : "");
      return -1;
    }
    if (node.kind != Node::Kind::rows) node.reads[input][*column] = true;
    return static_cast<std::int32_t>(*column);
  }

  void report_missing(const std::string& name, const Schema& schema,
                      const std::string& option_name) {
    MissingColumn& missing = missing_.emplace_back(MissingColumn{name, option_name, {}});
    if (is_uncertain() && find_term(name) != nullptr) return;
    Names transforms;
    Names parsers;
    for (const Plugin* plugin : catalog.all()) {
      if (plugin == &instance.plugin || !find_column(plugin->columns, name)) continue;
      (plugin->is_parser() ? parsers : transforms).push_back(plugin->name);
    }
    const Names& providers = transforms.empty() ? parsers : transforms;
    if (is_uncertain() && !providers.empty()) return;

    const auto had_it = [&](const Node& earlier) {
      return &earlier != &node && is_upstream(earlier, node) && find_column(earlier.schema, name);
    };
    const auto names = schema | ranges::views::transform(&Field::name) | ranges::to<Names>();
    std::string remedy = suggest(name, names, "columns");
    if (std::any_of(plan.nodes.begin(), plan.nodes.end(), had_it)) {
      remedy = "an earlier stage has dropped it";
    } else if (!providers.empty()) {
      remedy = fmt::format("it comes from {}, which must stand before this stage",
                           join(providers, " or "));
    }
    missing.message = fmt::format("there is no column {}; {}", in_quotes(name), remedy);
  }

  /// Along first inputs, which is enough for a hint.
  bool is_upstream(const Node& earlier, const Node& later) const {
    return &earlier == &later ||
           (!later.inputs.empty() && is_upstream(earlier, plan.nodes[later.inputs[0]]));
  }

  static void append(Schema& schema, Field field) {
    if (schema.size() == limits::columns) {
      throw Failure(fmt::format("over {} columns, which is the limit", limits::columns));
    }
    schema.push_back(std::move(field));
  }

  std::int32_t add_column(const perfhost_column* column, std::int32_t from_input,
                          std::int32_t from_column) {
    if (!is_parser() && node.kind != Node::Kind::stream) {
      throw Failure("only a parser or a stream transform may add a column without a step");
    }
    Field field = checked_field(column);
    ColumnRole role = detail::role_of(*column);
    if (from_column >= 0 && from_column < std::ssize(schema_of(from_input))) {
      const ColumnOrigin origin{instance.columns.size(), checked_input(from_input),
                                static_cast<std::size_t>(from_column)};
      node.origins.push_back(origin);
      if (role == ColumnRole::unstated) role = role_from(origin, field.name);
    } else if (role == ColumnRole::unstated && !is_parser()) {
      role = role_by_name(field.name);
    }
    if (role != ColumnRole::context && !added_names_.insert(field.name).second) {
      throw Failure(
          fmt::format("it would give two columns named {}; rename one", in_quotes(field.name)));
    }
    append(instance.columns, std::move(field));
    instance.roles.push_back(role);
    return static_cast<std::int32_t>(instance.columns.size() - 1);
  }

  /// A context column that is given another name is one that somebody wants.
  ColumnRole role_from(const ColumnOrigin& origin, const std::string& name) const {
    const Node& input = holder_of(origin.input);
    const std::string& old_name = input.schema[origin.input_column].name;
    const ColumnRole role = input.roles.of(old_name);
    return role == ColumnRole::context && name != old_name ? ColumnRole::other : role;
  }

  ColumnRole role_by_name(const std::string& name) const {
    const ColumnRoles& roles = node.inputs.empty() ? node.stage.roles : holder_of(0).roles;
    return roles.of(name) == ColumnRole::kernel ? ColumnRole::kernel : ColumnRole::other;
  }

  std::int32_t add_step(const perfhost_step* given) {
    if (node.kind != Node::Kind::rows)
      throw Failure("only a transform without a stream may add steps");
    if (given == nullptr || given->run == nullptr || given->mode < 0 ||
        given->mode > PERFHOST_STEP_KEEP) {
      throw Failure("the plugin adds a step without `run` or with an unknown mode");
    }
    Step step{.mode = given->mode, .data = given->data, .run = given->run};
    for (const std::int32_t column : std::span(given->reads, given->read_count)) {
      if (column >= std::ssize(node.schema))
        throw Failure("a step reads a column that is not there");
      step.reads.push_back(column < 0 ? no_column : static_cast<std::size_t>(column));
    }
    if (step.mode == PERFHOST_STEP_KEEP) {
      step.emits.push_back({"keep", Type::boolean});
    } else {
      for (const auto* column : entries_of(given->adds)) {
        const Field field = checked_field(column);
        add_target(step, field);
        const ColumnRole stated = detail::role_of(*column);
        node.roles.set(field.name,
                       stated != ColumnRole::unstated ? stated : role_by_name(field.name));
      }
    }
    node.steps.push_back(std::move(step));
    return 0;
  }

  void add_target(Step& step, const Field& field) {
    const auto existing = find_column(node.schema, field.name);
    const std::size_t target = existing.value_or(node.schema.size());
    const bool fills =
        step.mode == PERFHOST_STEP_FILL && node.roles.of(field.name) != ColumnRole::context;
    bool is_left_alone = false;
    if (!existing) {
      append(node.schema, field);
    } else if (!fills) {
      node.schema[target] = field;
    } else if (Field& old = node.schema[target]; old.type != field.type) {
      is_left_alone = !is_number(old.type) || !is_number(field.type);
      if (!is_left_alone) old.type = Type::real;
    }
    if (auto stale = lent_.extract({0, static_cast<std::int32_t>(target)}))
      outdated_.push_back(std::move(stale));
    step.emits.push_back(field);
    step.targets.push_back(is_left_alone ? no_column : target);
    step.fills.push_back(fills);
    step.target_types.push_back(node.schema[target].type);
  }

  struct MissingColumn {
    std::string name;
    std::string option;
    std::string message;  // empty if an earlier error explains it
  };

  struct AbiColumn {
    explicit AbiColumn(Field given) : field(std::move(given)) {}
    Field field;
    perfhost_column column{};
  };
  using AbiColumns = std::map<std::pair<std::int32_t, std::int32_t>, std::optional<AbiColumn>>;

  AbiColumns lent_;
  std::vector<AbiColumns::node_type> outdated_;  // still valid for the plugin
  std::set<std::string> added_names_;
  Source* peeked_ = nullptr;
  std::string option_being_read_;  // whose file; a failure is shown at its line
  std::vector<MissingColumn> missing_;
};

}  // namespace

bool bind_plugin(const BindRequest& request) { return Binding(request).run(); }

}  // namespace perfhost::host
