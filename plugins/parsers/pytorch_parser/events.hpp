// A trace as it is held until its end: a few numbers for each event.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "common/formats/chrome_trace/numbering.hpp"
#include "operator.hpp"

namespace perfhost::pytorch {

using trace::Id;
using trace::no_id;

/// Ids that tie events together start from 1.
inline constexpr std::int64_t no_link = 0;

struct HostEvent {
  std::int64_t start_ns;
  std::int64_t end_ns;
  std::int64_t line;
  std::int64_t link;  ///< `correlation` of a runtime call, else `External id`
  Id signature;
  Id thread;
};

/// A kernel, a copy or a fill.
struct DeviceEvent {
  std::int64_t start_ns;
  std::int64_t duration_ns;
  std::int64_t line;
  std::int64_t correlation;
  std::int64_t external_id;
  Id name;
  Id stream;
};

struct Stream {
  std::int64_t device;
  std::optional<std::int64_t> number;
};

struct Events {
  const Operator& operator_of(Id signature) const { return *signatures[signature].op; }

  std::deque<HostEvent> host;
  std::deque<DeviceEvent> device;

  trace::Numbered<Operator> operators;
  trace::Numbered<Signature> signatures;
  trace::Numbered<std::optional<std::int64_t>> threads;
  trace::Numbered<Stream> streams;
  trace::Numbered<std::string> kernel_names;

  std::map<std::int64_t, std::string> device_names;
  std::optional<std::int64_t> rank;
};

}  // namespace perfhost::pytorch
