#include "library/ends.hpp"

#include <perfhost/detail/stream.hpp>

namespace perfhost::host {
namespace {

thread_local Endpoints* current_ends = nullptr;

class ResultSink {
 public:
  static constexpr About about{"result", "Hands records to the caller"};

  explicit ResultSink(Binder& binder) : channel_(current_ends->channel) {
    const Schema schema = binder.schema();
    for (const Field& field : schema) binder.read(field.name);
    channel_.set_schema(schema);
  }

  void consume(const Batch& batch) { channel_.push(batch.flatten()); }

 private:
  Channel& channel_;
};

class PartialsSource {
 public:
  static constexpr About about{"partials", "Emits the caller's records"};

  explicit PartialsSource(Binder& binder) : stage_(binder.stage()), ends_(*current_ends) {
    for (const Field& field : ends_.fed_schema) binder.add(field);
  }

  void consume(const Batch& /*batch*/) {}
  void finish() {
    for (Batch& batch : ends_.fed_batches) stage_.emit(std::exchange(batch, Batch()));
  }

 private:
  Stage& stage_;
  Endpoints& ends_;
};

template <class Stream>
const Plugin& built_in(std::int32_t kind) {
  static const perfhost_plugin descriptor = detail::describe_stream<Stream>(kind, {});
  static const Plugin plugin = adopt_plugin(&descriptor, descriptor.name);
  return plugin;
}

}  // namespace

Endpoints::Endpoints(Channel& to, Schema schema, std::vector<Batch> batches)
    : channel(to), fed_schema(std::move(schema)), fed_batches(std::move(batches)) {
  current_ends = this;
}

Endpoints::~Endpoints() { current_ends = nullptr; }

const Plugin& Endpoints::tap() { return built_in<ResultSink>(PERFHOST_KIND_SINK); }
const Plugin& Endpoints::feed() { return built_in<PartialsSource>(PERFHOST_KIND_TRANSFORM); }

}  // namespace perfhost::host
