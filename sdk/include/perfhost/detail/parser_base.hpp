// What the SDK's shapes of parser share.
#pragma once

#include <cstddef>
#include <optional>
#include <perfhost/detail/prefixes.hpp>
#include <perfhost/plugin.hpp>
#include <perfhost/records.hpp>
#include <string>
#include <vector>

namespace perfhost::detail {

template <class Parser>
struct KernelOf {
  using Row = Kernel;
};
template <class Parser>
  requires requires { typename Parser::Kernel; }
struct KernelOf<Parser> {
  using Row = typename Parser::Kernel;
};

template <class Parser>
struct CallOf {
  using Row = Call;
};
template <class Parser>
  requires requires { typename Parser::Call; }
struct CallOf<Parser> {
  using Row = typename Parser::Call;
};

template <class Parser>
using RecordsOf = Records<typename KernelOf<Parser>::Row, typename CallOf<Parser>::Row>;

template <class Parser>
using ColumnsOf = All<typename KernelOf<Parser>::Row, typename CallOf<Parser>::Row>;

inline void add_columns(Binder& binder, const Describer& columns, bool are_of_kernel) {
  for (std::size_t i = 0; i < columns.schema.size(); ++i) {
    const Field& field = columns.schema[i];
    const bool is_stated = columns.roles[i] != ColumnRole::unstated;
    binder.add(field, is_stated ? columns.roles[i] : default_role(field, are_of_kernel));
  }
}

template <class Parser>
struct ParserInstanceBase : InstanceBase<Parser> {
  ParserInstanceBase(const perfhost_binder& abi, bool strips_prefixes) : InstanceBase<Parser>(abi) {
    add_columns(this->binder, describe_columns<typename KernelOf<Parser>::Row>(), true);
    add_columns(this->binder, describe_columns<typename CallOf<Parser>::Row>(), false);
    for (std::size_t input = 0; input < this->binder.input_count(); ++input) {
      input_names.push_back(this->binder.input_name(input));
      prefixes.push_back(strips_prefixes ? prefixes_of<Parser>(this->binder, input) : Prefixes());
    }
  }

  std::vector<std::string> input_names;
  std::vector<Prefixes> prefixes;
};

template <class Parser>
concept Fallback = Parser::is_fallback;

/// `Worker` has `host`, `score(head)`, `parse(chunk)` giving the lines read, and `finish()`.
template <class Parser, class Instance, class Worker>
perfhost_plugin describe_parser_with(std::uint32_t flags) {
  static constexpr perfhost_parser parser{
      sizeof parser,
      [](perfhost_bytes head) noexcept -> std::int32_t {
        try {
          return Worker::score({head.data, head.size});
        } catch (...) {
          return 0;
        }
      },
      [](void* instance, const perfhost_host* host) -> void* {
        std::unique_ptr<Worker> worker;
        guarded(*host, [&] {
          worker = std::make_unique<Worker>(*static_cast<const Instance*>(instance), *host);
        });
        return worker.release();
      },
      [](void* self, const perfhost_chunk* chunk, std::int64_t* lines) {
        auto& worker = *static_cast<Worker*>(self);
        return guarded(worker.host(), [&] { *lines = worker.parse(*chunk); });
      },
      [](void* self) {
        auto& worker = *static_cast<Worker*>(self);
        return guarded(worker.host(), [&] { worker.finish(); });
      },
      [](void* self) { delete static_cast<Worker*>(self); }};
  perfhost_plugin plugin =
      describe_plugin<Parser, Instance>(PERFHOST_KIND_PARSER, schema_of<ColumnsOf<Parser>>());
  plugin.parser = &parser;
  plugin.flags = flags | (Fallback<Parser> ? PERFHOST_FALLBACK : 0);
  return plugin;
}

}  // namespace perfhost::detail
