// A sink is a plugin (see plugin.hpp) with one of:
//   struct In; void record(const In&);           each record, as a struct (see fields.hpp)
//   void consume(const Batch&);                  each batch; several inputs come concatenated
//   void consume(const Batch&, size_t input);    each batch, with its inputs kept apart
// and, if it needs one, `void finish()`. It gets its files from Binder::stage().
#pragma once

#include <perfhost/detail/stream.hpp>

namespace perfhost::detail {

template <class Plugin>
perfhost_plugin describe_sink() {
  static_assert(Stream<Plugin>,
                "a sink needs one of: void record(const In&), void consume(const Batch&), "
                "or void consume(const Batch&, std::size_t input)");
  if constexpr (Stream<Plugin>) return describe_stream<Plugin>(PERFHOST_KIND_SINK, {});
  return {};
}

}  // namespace perfhost::detail

#define PERFHOST_SINK(Plugin) PERFHOST_DETAIL_ENTRY(::perfhost::detail::describe_sink<Plugin>())
