// A transform is a plugin (see plugin.hpp) of one of three shapes:
// - One function of a record: `struct In; struct Out; Out operator()(const In&) const`, as for
//   Binder::map(). Other columns pass through.
// - Several such steps, which its constructor gives to Binder::map(), step() or keep().
// - Stateful: it has record() or consume() as a sink does (see sink.hpp). Its constructor adds all
//   its output columns with the Binder, and it passes records on with Stage::emit().
// In every shape, `Out` is what `perfhost describe` lists as the columns that it adds.
#pragma once

#include <functional>
#include <perfhost/detail/stream.hpp>

namespace perfhost::detail {

template <class Plugin>
class RowInstance : InstanceBase<Plugin> {
 public:
  explicit RowInstance(const perfhost_binder& abi)
      : InstanceBase<Plugin>(abi), plugin_(construct<Plugin>(this->options, this->binder)) {
    if constexpr (requires { &Plugin::operator(); }) {
      this->binder.template map<typename Plugin::In, typename Plugin::Out>(std::cref(plugin_));
    }
  }

 private:
  Plugin plugin_;
};

template <class Plugin>
perfhost_plugin describe_transform() {
  Schema added;
  if constexpr (requires { typename Plugin::Out; }) added = schema_of<typename Plugin::Out>();
  if constexpr (Stream<Plugin>) {
    return describe_stream<Plugin>(PERFHOST_KIND_TRANSFORM, std::move(added));
  } else {
    static const std::string hooks = list_hooks({{"operator()", requires { &Plugin::operator();
  }
}
, {"record", false}, {"consume", false}, {
  "Options", requires { typename Plugin::Options; }
}
}  // namespace perfhost::detail
);
perfhost_plugin plugin =
    describe_plugin<Plugin, RowInstance<Plugin>>(PERFHOST_KIND_TRANSFORM, std::move(added));
plugin.hooks = hooks.c_str();
return plugin;
}
}

}  // namespace perfhost::detail

#define PERFHOST_TRANSFORM(Plugin) \
  PERFHOST_DETAIL_ENTRY(::perfhost::detail::describe_transform<Plugin>())
