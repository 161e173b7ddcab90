#include "common/libraries/gpu/host_events.hpp"

#include <algorithm>
#include <perfhost/number.hpp>
#include <vector>

#include "common/timeline/names.hpp"
#include "common/timeline/nesting.hpp"

namespace perfhost::gpu {

using model::SpanKind;

Id HostEvents::range_named(std::string_view name) {
  for (const std::string_view detail : {", seq = ", ", op_id = ", ", sizes = "})
    name = name.substr(0, name.find(detail));
  const bool is_step = name.starts_with("ProfilerStep#") || timeline::marks_sglang_step(name) ||
                       timeline::marks_vllm_step(name);
  return names_.intern({"range", name}, [&] {
    return HostName{std::string(name), is_step ? SpanKind::step : SpanKind::annotation};
  });
}

Id HostEvents::call_named(std::string_view name) {
  for (std::size_t at = 0;
       (at = name.rfind("_v")) != std::string_view::npos && to_int(name.substr(at + 2));)
    name = name.substr(0, at);
  return names_.intern({"call", name}, [&] {
    return HostName{std::string(name), timeline::kind_of_runtime_call(name)};
  });
}

void HostEvents::add(Thread thread, HostEvent event) {
  event.thread = threads_.intern({key_bytes(thread.process), key_bytes(thread.number)},
                                 [&] { return thread; });
  events_.push_back(event);
}

void HostEvents::nest() {
  std::ranges::stable_sort(events_, {}, [](const HostEvent& event) {
    return std::pair(event.interval.start_ns, -event.interval.end_ns);
  });
  std::vector<timeline::Nest<Id>> nests(threads_.size());
  const auto close = [&](Id index, std::int64_t self_ns) { events_[index].self_ns = self_ns; };
  for (Id index = 0; index < events_.size(); ++index) {
    HostEvent& event = events_[index];
    const auto open = [&](const Id* parent) {
      if (parent == nullptr) return index;
      const HostEvent& outer = events_[*parent];
      event.parent = *parent;
      event.annotation =
          names_[outer.name].kind == SpanKind::annotation ? outer.name : outer.annotation;
      return index;
    };
    nests[event.thread].enter(event.interval.start_ns, event.interval.end_ns, 0, open, close);
    launches_[thread_of(event).process].add(event.correlation, index);
  }
  for (timeline::Nest<Id>& thread : nests) thread.close_all(close);
}

Id HostEvents::launch_of(std::int64_t process, std::int64_t correlation) const {
  const auto found = launches_.find(process);
  return found != launches_.end() ? found->second.find(correlation) : no_id;
}

}  // namespace perfhost::gpu
