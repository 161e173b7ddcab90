// A trace as it is held until its end: a few numbers for each event.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <perfhost/model/category.hpp>
#include <string>

#include "common/base/interner.hpp"
#include "common/base/long_list.hpp"
#include "common/formats/chrome_trace/threads.hpp"
#include "common/timeline/launches.hpp"
#include "operator.hpp"

namespace perfhost::pytorch {

using timeline::no_correlation;

/// What a record is.
struct Granularity {
  bool joins_chains = true;  ///< an operator and the wrappers around it are one record
  bool gives_spans = false;
  bool tells_context = false;  ///< a later stage reads a record's module, annotation or pass

  /// Whether annotations, calls of the runtime and single kernels are records too.
  bool keeps_all() const { return gives_spans || !joins_chains; }
};

inline constexpr std::int32_t no_sequence = -1;

struct HostEvent {
  std::int64_t start_ns;
  std::int64_t end_ns;
  std::int64_t line;
  std::int64_t link;  ///< `correlation` of a runtime call, else `External id`
  Id signature;
  Id thread;
  std::int32_t sequence;  ///< the number that an operator shares with its gradient
  std::uint32_t order;    ///< among the host's events in the file
};

/// The events of one thread and role, which the profiler writes in order or nearly so.
struct HostLane {
  Id thread;
  Role role;
  LongList<HostEvent> events = {};
};

/// A kernel, a copy or a fill.
struct DeviceEvent {
  std::int64_t start_ns;
  std::int64_t duration_ns;
  std::int64_t line;
  std::int64_t correlation;
  std::int64_t external_id;
  Id kernel;
  Id stream;
};

/// What the events of one kernel, copy or fill have in common.
struct DeviceKernel {
  std::string name;
  std::optional<model::Category> category;  ///< by its name or its arguments
  std::optional<std::int64_t> bytes;        ///< of a transfer
  Collective collective;                    ///< by its own arguments

  bool communicates() const { return category == model::Category::communication; }
  bool transfers() const { return category == model::Category::transfer; }
};

struct Stream {
  std::int64_t device;
  std::optional<std::int64_t> number;
  std::string name;  ///< the number, or what the trace has in its place
};

/// An entry of `deviceProperties`.
struct DeviceProperties {
  std::string name, capability;
  std::optional<std::int64_t> cores, memory_bytes;
};

struct Events {
  const Operator& operator_of(Id signature) const { return *signatures[signature].op; }

  /// The signature whose work is completed by what another tells: a serving step or an allocation.
  Id complete(Id signature, Id teller) {
    return signatures.intern({"completed", key_bytes(signature), key_bytes(teller)}, [&] {
      Signature whole = signatures[signature];
      const Signature& told = signatures[teller];
      if (told.op->batch) whole.work = completed(whole.work, *told.op->batch);
      if (const auto* result = told.work.needs<Allocation>())
        whole.work = completed(whole.work, *result);
      return whole;
    });
  }

  Interner<HostLane> host;
  LongList<DeviceEvent> device;

  Interner<Operator> operators;
  Interner<Signature> signatures;
  trace::Threads threads;
  Interner<Stream> streams;
  Interner<DeviceKernel> kernels;

  std::map<std::int64_t, DeviceProperties> device_properties;
  std::optional<std::int64_t> rank;
  std::optional<std::int64_t> world_size;
};

}  // namespace perfhost::pytorch
