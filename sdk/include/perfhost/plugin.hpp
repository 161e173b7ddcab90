// What all kinds of plugin share. A plugin is a class with:
//   static constexpr About about;
//   struct Options;                         if it has any; see options.hpp
//   a constructor that takes (const Options&, Binder&), one of the two, or nothing.
// It may throw; see error.hpp.
#pragma once

#include <perfhost/abi.h>

#include <initializer_list>
#include <memory>
#include <perfhost/binder.hpp>
#include <perfhost/detail/host_lines.hpp>
#include <perfhost/options.hpp>
#include <string>
#include <type_traits>
#include <utility>

namespace perfhost {

struct About {
  const char* name;               ///< the file is NAME.so
  const char* summary;            ///< one line
  const char* details = nullptr;  ///< Markdown, for `perfhost describe`
};

namespace detail {

template <class Plugin>
auto default_options() {
  if constexpr (requires { typename Plugin::Options; }) {
    return typename Plugin::Options{};
  } else {
    return All<>{};
  }
}

template <class Plugin>
using OptionsOf = decltype(default_options<Plugin>());

template <class Plugin>
OptionsOf<Plugin> load_options(const perfhost_binder& binder) {
  auto options = default_options<Plugin>();
  OptionLoader loader(binder);
  options.declare(loader);
  return options;
}

/// Calls the constructor that takes both arguments, else one of them, else neither.
template <class T, class First, class Second>
T construct([[maybe_unused]] const First& first, [[maybe_unused]] Second& second) {
  if constexpr (std::is_constructible_v<T, const First&, Second&>)
    return T(first, second);
  else if constexpr (std::is_constructible_v<T, const First&>)
    return T(first);
  else if constexpr (std::is_constructible_v<T, Second&>)
    return T(second);
  else
    return T();
}

/// What every instance owns besides the author's object.
template <class Plugin>
struct InstanceBase {
  explicit InstanceBase(const perfhost_binder& abi)
      : host(*abi.host),
        stage(host),
        binder(abi, stage, steps),
        options(load_options<Plugin>(abi)) {}

  const perfhost_host& host;
  Stage stage;
  Steps steps;
  Binder binder;  // used during bind only
  OptionsOf<Plugin> options;
};

/// For perfhost_plugin.hooks, where an author sees that a name is misspelt.
inline std::string list_hooks(std::initializer_list<std::pair<const char*, bool>> hooks) {
  std::string found;
  std::string absent;
  for (const auto& [name, is_there] : hooks) (is_there ? found : absent).append(" ").append(name);
  return "has" + (found.empty() ? " none" : found) + (absent.empty() ? "" : "; lacks" + absent);
}

/// The descriptor's members that do not depend on the kind.
template <class Plugin, class Instance>
perfhost_plugin describe_plugin(std::int32_t kind, Schema added) {
  static const OptionList options(default_options<Plugin>());
  static const ColumnList columns(std::move(added));
  perfhost_plugin plugin{};
  plugin.abi_version = PERFHOST_ABI_VERSION;
  plugin.struct_size = sizeof plugin;
  plugin.name = Plugin::about.name;
  plugin.summary = Plugin::about.summary;
  plugin.details = Plugin::about.details;
  plugin.kind = kind;
  plugin.options = options.data();
  plugin.columns = columns.data();
  plugin.bind = [](const perfhost_binder* binder) -> void* {
    std::unique_ptr<Instance> instance;
    guarded(*binder->host, [&] { instance = std::make_unique<Instance>(*binder); });
    return instance.release();
  };
  plugin.destroy = [](void* instance) { delete static_cast<Instance*>(instance); };
  plugin.connect = connect_to_host;
  return plugin;
}

}  // namespace detail
}  // namespace perfhost

#define PERFHOST_DETAIL_ENTRY(descriptor)                  \
  extern "C" const perfhost_plugin* perfhost_entry(void) { \
    static const perfhost_plugin plugin = descriptor;      \
    return &plugin;                                        \
  }
