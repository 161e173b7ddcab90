// A stateful transform or a sink behind the ABI.
#pragma once

#include <optional>
#include <perfhost/plugin.hpp>
#include <string>
#include <vector>

namespace perfhost::detail {

template <class Plugin>
concept TakesRecords =
    requires(Plugin plugin, const typename Plugin::In& in) { plugin.record(in); };

template <class Plugin>
concept TakesTaggedBatches =
    requires(Plugin plugin, const Batch& batch) { plugin.consume(batch, std::size_t{}); };

template <class Plugin>
concept Stream = TakesRecords<Plugin> || TakesTaggedBatches<Plugin> ||
                 requires(Plugin plugin, const Batch& batch) { plugin.consume(batch); };

/// Feeds batches to a plugin that takes one record at a time.
template <class Plugin>
class RecordFeeder {
 public:
  explicit RecordFeeder(const Binder& binder) : reader_(binder.reader<typename Plugin::In>()) {}

  void feed(Plugin& plugin, const Batch& batch) {
    left_out_ += reader_.for_each(batch, [&](const auto& in) { plugin.record(in); });
  }

  void report(const Reporter& reporter) const {
    if (left_out_ == 0) return;
    std::string needed;
    auto list = [&]<class T>(const char* name, const T& /*member*/, const auto&... /*unused*/) {
      if (!is_optional<T>) needed += (needed.empty() ? "" : ", ") + std::string(name);
    };
    typename Plugin::In{}.declare(list);
    reporter.warn("left out " + std::to_string(left_out_) +
                  (left_out_ == 1 ? " record that lacks" : " records that lack") +
                  " one of: " + needed);
  }

 private:
  Reader<typename Plugin::In> reader_;
  std::size_t left_out_ = 0;
};

struct NoFeeder {};

template <class Plugin>
class StreamInstance : InstanceBase<Plugin> {
 public:
  explicit StreamInstance(const perfhost_binder& abi)
      : InstanceBase<Plugin>(abi),
        plugin_(construct<Plugin>(this->options, this->binder)),
        feeder_(construct<Feeder>(this->binder, this->binder)) {}

  perfhost_status consume([[maybe_unused]] std::size_t input, perfhost_batch& exported) {
    return guarded(this->host, [&] {
      const Batch batch = import_batch(exported);
      if constexpr (TakesRecords<Plugin>)
        feeder_.feed(plugin_, batch);
      else if constexpr (TakesTaggedBatches<Plugin>)
        plugin_.consume(batch, input);
      else
        plugin_.consume(batch);
    });
  }

  perfhost_status finish() {
    return guarded(this->host, [&] {
      if constexpr (TakesRecords<Plugin>) feeder_.report(this->stage);
      if constexpr (requires { &Plugin::finish; } || requires { plugin_.finish(); })
        plugin_.finish();
      this->stage.flush_outputs();
    });
  }

 private:
  using Feeder = std::conditional_t<TakesRecords<Plugin>, RecordFeeder<Plugin>, NoFeeder>;

  Plugin plugin_;
  Feeder feeder_;
};

template <Stream Plugin>
perfhost_plugin describe_stream(std::int32_t kind, Schema added) {
  using Instance = StreamInstance<Plugin>;
  static constexpr perfhost_stream stream{
      sizeof stream,
      [](void* self, std::int32_t input, perfhost_batch* batch) {
        return static_cast<Instance*>(self)->consume(static_cast<std::size_t>(input), *batch);
      },
      [](void* self) { return static_cast<Instance*>(self)->finish(); }};
  perfhost_plugin plugin = describe_plugin<Plugin, Instance>(kind, std::move(added));
  plugin.stream = &stream;
  constexpr bool has_finish = requires(Plugin given) { given.finish(); };
  constexpr bool has_options = requires { typename Plugin::Options; };
  static const std::string hooks = list_hooks({{"finish", has_finish}, {"Options", has_options}});
  plugin.hooks = hooks.c_str();
  if (TakesTaggedBatches<Plugin>) plugin.flags = PERFHOST_SEPARATE_INPUTS;
  return plugin;
}

}  // namespace perfhost::detail
