// What a plugin's constructor can do: learn its inputs, and settle its columns.
#pragma once

#include <perfhost/abi.h>
#include <perfhost/ext/file_input.h>
#include <perfhost/ext/packs.h>
#include <perfhost/ext/side_file.h>

#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <perfhost/detail/step.hpp>
#include <perfhost/fields.hpp>
#include <perfhost/stage.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost {

/// Stands for a column that the input lacks; a batch is null there.
inline constexpr std::size_t no_column = std::numeric_limits<std::size_t>::max();

/// What a step does with a column of the same name as one that it adds.
enum class Existing : std::int32_t {
  replace = PERFHOST_STEP_REPLACE,
  fill_nulls = PERFHOST_STEP_FILL,
};

namespace detail {

template <class Functions>
const Functions& extension(const perfhost_host& host, const char* name) {
  const void* functions = host.extension(&host, name);
  if (functions == nullptr)
    throw Error(std::string("this perfhost lacks ") + name + "; upgrade it");
  return *static_cast<const Functions*>(functions);
}

inline std::string checked_path(const char* path) {
  return path != nullptr ? path : throw Stopped();
}

inline std::string input_file(const perfhost_host& host, std::size_t input) {
  return checked_path(extension<perfhost_file_input>(host, PERFHOST_EXT_FILE_INPUT)
                          .path(&host, static_cast<std::int32_t>(input)));
}

}  // namespace detail

/// Valid during the constructor only. `input` is 0 unless the plugin takes its inputs apart.
class Binder {
 public:
  Binder(const perfhost_binder& binder, Stage& stage, detail::Steps& steps)
      : abi_(&binder), stage_(stage), steps_(steps) {}

  /// For notes and warnings; a stateful transform or a sink may keep it.
  Stage& stage() const { return stage_; }

  /// Fails the bind once the constructor ends, so that several errors can be shown at once.
  void error(const std::string& message, const char* option = nullptr) const {
    const perfhost_report report{sizeof report, message.c_str(), nullptr, option, 0,
                                 PERFHOST_ERROR};
    abi_->host->report(abi_->host, &report);
  }

  /// The installation's PREFIX/share/perfhost.
  std::string data_directory() const { return abi_->host->data_directory; }
  /// The folders of the packs. A file in one comes before those of its name in later ones, and in
  /// data_directory().
  std::vector<std::string> pack_directories() const {
    const auto& packs = detail::extension<perfhost_packs>(*abi_->host, PERFHOST_EXT_PACKS);
    std::vector<std::string> folders;
    while (const char* folder = packs.directory(abi_->host, narrow(folders.size())))
      folders.emplace_back(folder);
    return folders;
  }
  /// For a text option that turns out to be a path: resolves it as the host resolves a Path.
  std::string resolve_path(const char* option, const std::string& path) const {
    const perfhost_value* value = abi_->option(abi_, option);
    if (value == nullptr || *value->directory == '\0' || path.starts_with('/')) return path;
    return value->directory + ('/' + path);
  }

  // ---- Further files. Each path is that of a regular file with the content unpacked, and lasts as
  // long as the plugin's object. The host refuses a run that would write over the original.

  /// The file that a text or Path option names.
  std::string file_named_by(const char* option) const {
    return detail::checked_path(side_files().named_by(abi_->host, option));
  }
  /// Parsers: the file of that name in an input's folder, also with .gz or .zst, if there is one.
  std::optional<std::string> file_beside(std::size_t input, const std::string& name) const {
    const char* path = nullptr;
    detail::check(side_files().beside(abi_->host, narrow(input), name.c_str(), &path));
    return path != nullptr ? std::optional<std::string>(path) : std::nullopt;
  }

  // ---- Inputs: a parser's are files, named by path; others are stages, named by id.

  std::size_t input_count() const { return static_cast<std::size_t>(abi_->input_count(abi_)); }
  std::string input_name(std::size_t input) const { return abi_->input_name(abi_, narrow(input)); }

  /// Parsers: the first `size` bytes of an input, fewer only if it ends. Valid to the next peek.
  std::string_view peek(std::size_t input, std::size_t size) const {
    const perfhost_bytes head = abi_->peek(abi_, narrow(input), size);
    return {head.data, head.size};
  }

  /// Parsers with read_file(): the path that it will get.
  std::string input_file(std::size_t input) const { return detail::input_file(*abi_->host, input); }

  /// An input's columns, with those that earlier steps of this stage added.
  Schema schema(std::size_t input = 0) const {
    Schema fields;
    while (const auto* column = abi_->input_column(abi_, narrow(input), narrow(fields.size()))) {
      fields.push_back(detail::from_abi(*column));
    }
    return fields;
  }

  /// What a column of an input says about a record.
  ColumnRole role(std::size_t column, std::size_t input = 0) const {
    const perfhost_column& given = *abi_->input_column(abi_, narrow(input), narrow(column));
    const ColumnRole stated = detail::role_of(given);
    return stated != ColumnRole::unstated ? stated
                                          : detail::default_role(detail::from_abi(given), false);
  }

  /// Declares that the stage reads a column, and gives its number. A column that no stage declares
  /// arrives as null. If it is missing, the host says so at the line of `option`, the result is
  /// `no_column`, and the bind fails once the constructor ends.
  std::size_t read(const std::string& name, const char* option = nullptr,
                   std::size_t input = 0) const {
    const std::int32_t column = abi_->read_column(abi_, narrow(input), name.c_str(), option);
    return column < 0 ? no_column : static_cast<std::size_t>(column);
  }
  /// Gives `no_column`, and no error, if the column is missing.
  std::size_t read_if_present(const std::string& name, std::size_t input = 0) const {
    for (std::int32_t i = 0; const auto* column = abi_->input_column(abi_, narrow(input), i); ++i) {
      if (name == column->name) return read(name, nullptr, input);
    }
    return no_column;
  }

  /// Declares and checks the columns of `Row`, as read() does.
  template <class Row>
  Reader<Row> reader(std::size_t input = 0) const {
    ReadDeclarer declarer{*this, input, {}};
    Row{}.declare(declarer);
    return Reader<Row>(std::move(declarer.columns));
  }

  // ---- Stateful transforms and parsers: output columns, numbered from 0 in the order added.

  std::size_t add(const Field& field) { return add_from(field, no_column, no_column); }
  std::size_t add(const Field& field, ColumnRole role) {
    return add_column(field, role, no_column, no_column);
  }
  /// A column that is made from an input's, which is then read only if this one is wanted.
  std::size_t add_from(const Field& field, std::size_t column, std::size_t input = 0) {
    return add_column(field, ColumnRole::unstated, column, input);
  }
  /// Adds the columns of `Row`, and gives the number of the first.
  template <class Row>
  std::size_t add() {
    const std::size_t first = added_.size();
    for (const Field& field : schema_of<Row>()) add(field);
    return added_.size() > first ? first : no_column;
  }
  /// Adds all columns of an input. If nothing was added before, they keep their numbers.
  Schema pass_through(std::size_t input = 0) {
    Schema fields = schema(input);
    for (std::size_t i = 0; i < fields.size(); ++i) add_from(fields[i], i, input);
    return fields;
  }
  /// The output columns so far.
  const Schema& added() const { return added_; }

  // ---- Row transforms: steps run in the order added, on any thread, concurrently. One that reads
  // only kernel columns runs once per kernel. One whose columns nobody reads does not run.

  /// `function(const In&)`, or `function(const In&, const Reporter&)`, gives an Out or an optional
  /// one. Its columns are null where it gives none, and where In does not apply.
  template <class In, class Out>
  void map(auto function, Existing existing = Existing::replace) {
    step(reader<In>().columns(), schema_of<Out>(), detail::map_rows<In, Out>(std::move(function)),
         existing);
  }

  /// For columns known only at bind. `function(const Batch&, const Reporter&)` gets a batch whose
  /// column i is `reads[i]`, and gives a flat one of as many rows whose column i is `adds[i]`.
  void step(std::span<const std::size_t> reads, Schema adds, auto function,
            Existing existing = Existing::replace) {
    add_step(reads, std::move(adds), static_cast<std::int32_t>(existing),
             detail::make_step(std::move(function)));
  }

  /// As step(), but the function gives one bool column, and records without true are dropped.
  void keep(std::span<const std::size_t> reads, auto function) {
    add_step(reads, {}, PERFHOST_STEP_KEEP, detail::make_step(std::move(function)));
  }

 private:
  struct ReadDeclarer {
    template <class T>
    void operator()(const char* name, const T& /*member*/, const auto&... more) {
      constexpr bool optional = (std::is_same_v<decltype(more), const IfPresent&> || ...);
      columns.push_back(binder.read_as(name, detail::type_of<T>(), optional, input));
    }

    const Binder& binder;
    std::size_t input;
    std::vector<std::size_t> columns;
  };

  static std::int32_t narrow(std::size_t index) {
    return index == no_column ? -1 : static_cast<std::int32_t>(index);
  }

  std::size_t add_column(const Field& field, ColumnRole role, std::size_t column,
                         std::size_t input) {
    perfhost_column added = detail::to_abi(field);
    added.role = static_cast<std::int32_t>(role);
    const std::int32_t index = abi_->add_column(abi_, &added, narrow(input), narrow(column));
    if (index < 0) throw Stopped();
    added_.push_back(field);
    return static_cast<std::size_t>(index);
  }

  const perfhost_side_file& side_files() const {
    return detail::extension<perfhost_side_file>(*abi_->host, PERFHOST_EXT_SIDE_FILE);
  }

  Type type_at(std::size_t column, std::size_t input) const {
    if (column == no_column) return Type::text;
    return Type{abi_->input_column(abi_, narrow(input), narrow(column))->type};
  }

  std::size_t read_as(const char* name, Type type, bool optional, std::size_t input) const {
    const std::size_t column = optional ? read_if_present(name, input) : read(name, nullptr, input);
    const Type found = type_at(column, input);
    if (column != no_column && found != type && !(type == Type::real && found == Type::integer)) {
      if (optional && role(column, input) == ColumnRole::context) return no_column;
      error("column " + in_quotes(name) + " is " + std::string(name_of(found)) + ", but must be " +
            std::string(name_of(type)) + "; rename or convert it in an earlier stage");
    }
    return column;
  }

  void add_step(std::span<const std::size_t> reads, Schema adds, std::int32_t mode,
                std::unique_ptr<detail::Step> step) {
    std::vector<std::int32_t> columns;
    columns.reserve(reads.size());
    for (const std::size_t column : reads) columns.push_back(narrow(column));
    const detail::ColumnList added(std::move(adds));
    const perfhost_step declared{sizeof declared, columns.data(), columns.size(),
                                 added.data(),    mode,           step.get(),
                                 detail::run_step};
    steps_.push_back(std::move(step));
    abi_->add_step(abi_, &declared);
  }

  const perfhost_binder* abi_;
  Stage& stage_;
  detail::Steps& steps_;
  Schema added_;
};

}  // namespace perfhost
