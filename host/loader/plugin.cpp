#include "loader/plugin.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <perfhost/role.hpp>

#include "engine/extensions.hpp"
#include "loader/format.hpp"
#include "support/activity.hpp"
#include "support/failure.hpp"

namespace perfhost::host {
namespace {

// What ABI 1 requires of each struct. Members added later are read only where struct_size allows.
constexpr std::size_t min_plugin_size = offsetof(perfhost_plugin, stream) + sizeof(void*);
constexpr std::size_t min_parser_size = offsetof(perfhost_parser, close_worker) + sizeof(void*);
constexpr std::size_t min_stream_size = offsetof(perfhost_stream, finish) + sizeof(void*);
constexpr std::size_t min_option_size = offsetof(perfhost_option, required) + sizeof(int32_t);
constexpr std::size_t min_column_size = offsetof(perfhost_column, fold) + sizeof(int32_t);

void require_of_descriptor(bool holds, const char* fault) {
  if (!holds) throw Failure(fmt::format("its descriptor is not valid: {}", fault));
}

void check_functions(const perfhost_plugin& abi) {
  require_of_descriptor(abi.bind != nullptr && abi.destroy != nullptr, "it lacks bind or destroy");
  if (abi.kind == PERFHOST_KIND_PARSER) {
    const perfhost_parser* parser = abi.parser;
    require_of_descriptor(parser != nullptr && parser->struct_size >= min_parser_size &&
                              parser->score != nullptr && parser->open_worker != nullptr &&
                              parser->parse != nullptr && parser->close_worker != nullptr,
                          "a parser needs score, open_worker, parse and close_worker");
    constexpr std::uint32_t both = PERFHOST_PARALLEL | PERFHOST_RAW_BYTES;
    require_of_descriptor((abi.flags & both) != both, "a parallel parser cannot take raw bytes");
    return;
  }
  require_of_descriptor(abi.kind == PERFHOST_KIND_TRANSFORM || abi.kind == PERFHOST_KIND_SINK,
                        "its kind is unknown");
  if (abi.kind == PERFHOST_KIND_TRANSFORM && abi.stream == nullptr) return;
  require_of_descriptor(abi.stream != nullptr && abi.stream->struct_size >= min_stream_size &&
                            abi.stream->consume != nullptr && abi.stream->finish != nullptr,
                        "a stream needs consume and finish");
}

void check_option(const perfhost_option& option) {
  require_of_descriptor(option.struct_size >= min_option_size && option.name != nullptr &&
                            option.help != nullptr && option.type >= PERFHOST_OPTION_BOOL &&
                            option.type <= PERFHOST_OPTION_OUTPUT,
                        "an option lacks its size, name, help or type");
  require_of_descriptor(!is_among(option.name, {"use", "id", "from", "when"}),
                        "an option is named use, id, from or when, which are the host's keys");
}

}  // namespace

Field checked_field(const perfhost_column* column) {
  if (column == nullptr || column->struct_size < min_column_size || column->name == nullptr ||
      *column->name == '\0' || column->type < PERFHOST_BOOL || column->type > PERFHOST_TEXT ||
      column->fold < PERFHOST_FOLD_SAME || column->fold > PERFHOST_FOLD_RATE) {
    throw Failure("the plugin declares a column without its size, name, type or fold");
  }
  if (const ColumnRole role = detail::role_of(*column);
      role < ColumnRole::unstated || role > ColumnRole::context) {
    throw Failure(
        fmt::format("the plugin gives the column {} an unknown role", in_quotes(column->name)));
  }
  Field field = detail::from_abi(*column);
  field.name = to_utf8(field.name);
  return field;
}

Plugin adopt_plugin(const perfhost_plugin* abi, const std::string& file) {
  require_of_descriptor(abi != nullptr, "perfhost_entry returns NULL");
  if (abi->abi_version != PERFHOST_ABI_VERSION) {
    throw Failure(fmt::format(
        "it was built for plugin ABI {}, and this perfhost has ABI {}; {}", abi->abi_version,
        PERFHOST_ABI_VERSION,
        abi->abi_version > PERFHOST_ABI_VERSION ? "upgrade perfhost" : "rebuild the plugin"));
  }
  require_of_descriptor(abi->struct_size >= min_plugin_size, "its struct_size is too small");
  require_of_descriptor(abi->name != nullptr && abi->summary != nullptr,
                        "it lacks name or summary");
  constexpr std::uint32_t known_flags =
      PERFHOST_PARALLEL | PERFHOST_RAW_BYTES | PERFHOST_SEPARATE_INPUTS | PERFHOST_FALLBACK;
  if ((abi->flags & ~known_flags) != 0)
    throw Failure("it needs an ability that this perfhost lacks; upgrade perfhost");
  check_functions(*abi);

  Plugin plugin{file.substr(file.rfind('/') + 1), file, abi, entries_of(abi->options), {}};
  if (plugin.name.ends_with(".so")) plugin.name.resize(plugin.name.size() - 3);
  if (plugin.name != abi->name) {
    throw Failure(fmt::format("it holds the plugin '{0}', so it must be named {0}.so", abi->name));
  }
  for (const perfhost_option* option : plugin.options) check_option(*option);
  for (const auto* column : entries_of(abi->columns))
    plugin.columns.push_back(checked_field(column));
  const bool may_connect =
      abi->struct_size >= offsetof(perfhost_plugin, connect) + sizeof abi->connect;
  if (may_connect && abi->connect != nullptr) abi->connect(find_extension);
  return plugin;
}

std::string_view Plugin::kind() const {
  if (is_parser()) return "parser";
  return is_sink() ? "sink" : "transform";
}

std::string Plugin::summary() const {
  if (!format) return abi->summary;
  return format->description.empty() ? "Reads lines that match a pattern" : format->description;
}

std::string_view Plugin::hooks() const {
  const bool has_member = abi->struct_size >= offsetof(perfhost_plugin, hooks) + sizeof abi->hooks;
  return has_member && abi->hooks != nullptr ? abi->hooks : "";
}

const perfhost_option* Plugin::option(std::string_view option_name) const {
  const auto found = std::find_if(options.begin(), options.end(),
                                  [&](const auto* known) { return known->name == option_name; });
  return found != options.end() ? *found : nullptr;
}

Names Plugin::option_names() const {
  Names names;
  for (const perfhost_option* known : options) names.emplace_back(known->name);
  return names;
}

int Plugin::score(std::string_view head) const {
  if (format) return format->score(head);
  const ActivityScope activity(name.c_str());
  try {
    return std::clamp(abi->parser->score({head.data(), head.size()}), 0, 100);
  } catch (...) {
    throw Failure(fmt::format("plugin {} let an exception escape from score", name));
  }
}

Names names_of(const char* const* list) {
  const auto entries = entries_of(list);
  return {entries.begin(), entries.end()};
}

}  // namespace perfhost::host
