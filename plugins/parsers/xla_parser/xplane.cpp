#include "xplane.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/number.hpp>
#include <unordered_map>

#include "common/base/text.hpp"
#include "common/formats/protobuf/message.hpp"

namespace perfhost::xla {
namespace {

using protobuf::Field;
using protobuf::Message;

/// A plane's lines come before the tables that name their events and stats.
class Plane {
 public:
  explicit Plane(std::string_view bytes) : fields_(bytes) {
    fields_.for_each([&](const Field& field) {
      if (field.number == 2) name_ = field.bytes;
      if (field.number != 4 && field.number != 5) return;
      const Message entry(field.bytes);
      if (field.number == 4) {
        metadata_.emplace(entry.integer(1), entry.text(2));
        return;
      }
      const std::string_view name = entry.message(2).text(2);
      stats_[entry.integer(1)] = {
          name, static_cast<std::size_t>(std::ranges::find(stat_names, name) - stat_names.begin())};
    });
  }

  std::string_view name() const { return name_; }

  StatValue own_stat(std::string_view name) const { return stat_among(fields_, 6, name); }

  void add_programs(Programs& programs) const {
    // In the order of their keys, so that the result does not depend on the table's.
    for (const auto& [key, bytes] : std::map(metadata_.begin(), metadata_.end())) {
      const Message metadata(bytes);
      const std::string_view hlo_proto = stat_among(metadata, 5, "Hlo Proto").text;
      if (!hlo_proto.empty()) programs.add(metadata.text(2), hlo_proto);
    }
  }

  void read_lines(std::optional<std::int64_t> device, Profile& profile, XlaRecords& records) const {
    std::int64_t others = 0;
    fields_.for_each(3, [&](std::string_view bytes) {
      const Message line(bytes);
      const Id track = profile.add_track(device, line.text(2), profile.tracks.size());
      const bool is_read = profile.tracks[track].line != Line::derived;
      const std::int64_t base_ns = line.integer(3);
      line.for_each(4, [&](std::string_view event) {
        if (!is_read || !profile.add(event_of(event, base_ns), track)) ++others;
      });
    });
    if (others > 0) records.skip("other event", others);
  }

 private:
  struct StatName {
    std::string_view text;
    std::size_t index;  // among stat_names, or their number
  };

  const StatName* name_of(std::int64_t key) const {
    const auto found = stats_.find(key);
    return found != stats_.end() ? &found->second : nullptr;
  }

  std::pair<const StatName*, StatValue> stat_of(std::string_view bytes) const {
    constexpr std::uint32_t reference = 7;
    std::int64_t key = 0;
    StatValue value;
    Message(bytes).for_each([&](const Field& field) {
      if (field.number == 1) {
        key = field.integer.value_or(0);
      } else if (field.number < reference) {
        value = {field.bytes, field.integer, field.real};
      } else if (const StatName* text = field.integer ? name_of(*field.integer) : nullptr) {
        value = {text->text};
      }
    });
    return {name_of(key), value};
  }

  StatValue stat_among(const Message& owner, std::uint32_t number, std::string_view name) const {
    StatValue found;
    owner.for_each(number, [&](std::string_view bytes) {
      const auto [own, value] = stat_of(bytes);
      if (own != nullptr && own->text == name) found = value;
    });
    return found;
  }

  void add_stat(std::string_view bytes, Event& event) const {
    const auto [name, value] = stat_of(bytes);
    if (name != nullptr && name->index < event.stats.size()) event.stats[name->index] = value;
  }

  Event event_of(std::string_view bytes, std::int64_t base_ns) const {
    const Message fields(bytes);
    const auto metadata = metadata_.find(fields.integer(1));
    if (metadata == metadata_.end()) throw protobuf::Damaged("an event has no name");
    Event event;
    Message(metadata->second).for_each([&](const Field& field) {
      if (field.number == 2) event.name = field.bytes;
      if (field.number == 4) event.display_name = field.bytes;
      if (field.number == 5) add_stat(field.bytes, event);
    });
    std::int64_t offset_ps = 0;
    std::int64_t duration_ps = 0;
    fields.for_each([&](const Field& field) {
      if (field.number == 2) offset_ps = field.integer.value_or(0);
      if (field.number == 3) duration_ps = field.integer.value_or(0);
      if (field.number == 4) add_stat(field.bytes, event);
    });
    if (duration_ps < 0 || base_ns < 0 || base_ns > timeline::max_time_ns / 2)
      throw protobuf::Damaged("an event has an impossible time");
    const std::int64_t start_ns = base_ns + (offset_ps / 1000);
    event.interval = {start_ns, start_ns + (duration_ps / 1000)};
    return event;
  }

  Message fields_;
  std::string_view name_;
  std::unordered_map<std::int64_t, std::string_view> metadata_;  // of events
  std::unordered_map<std::int64_t, StatName> stats_;
};

/// Some GPUs state half their bandwidth, so a GPU's stats only serve to find its file.
Device device_of(const Plane& plane) {
  Device device;
  device.name = plane.own_stat("device_type_string").text;
  device.cores = plane.own_stat("core_count").integer;
  device.memory_bytes = plane.own_stat("memory_size").integer;
  if (const auto kilohertz = plane.own_stat("clock_rate").integer)
    device.clock_ghz = static_cast<double>(*kilohertz) / 1e6;
  if (const auto major = plane.own_stat("compute_cap_major").integer) {
    device.capability =
        fmt::format("{}.{}", *major, plane.own_stat("compute_cap_minor").integer.value_or(0));
  }
  if (const auto teraflops = plane.own_stat("peak_teraflops_per_second").real;
      teraflops && plane.name().starts_with("/device:TPU")) {
    device.peak_gflops = 1000 * *teraflops;
    device.peak_gbps = plane.own_stat("peak_hbm_bw_gigabytes_per_second").real;
  }
  return device;
}

}  // namespace

bool is_xplane(std::string_view head) {
  const std::string_view start = head.substr(0, 32);
  const std::size_t name = std::min(start.find("/host:"), start.find("/device:"));
  return name != std::string_view::npos && name >= 4 && head[0] == '\x0A' &&
         head[name - 2] == '\x12';
}

void read_xplane(std::string_view bytes, Profile& profile, XlaRecords& records) {
  const Message space(bytes);
  space.for_each(1, [&](std::string_view fields) {
    if (Message(fields).text(2) != "/host:metadata") return;
    const Plane plane(fields);
    plane.add_programs(profile.programs);
    profile.version = plane.own_stat("jax_version").text;
  });
  space.for_each(1, [&](std::string_view fields) {
    const Plane plane(fields);
    std::string_view name = plane.name();
    if (name.starts_with("/host:")) return plane.read_lines(std::nullopt, profile, records);
    const bool is_device = consume(name, "/device:GPU:") || consume(name, "/device:TPU:");
    // A TPU's SparseCores are planes of their own, whose work runs beside its own.
    if (const auto number = is_device ? to_int(name) : std::nullopt) {
      profile.devices[*number] = device_of(plane);
      plane.read_lines(number, profile, records);
    }
  });
  // Their text may name the host.
  if (space.field(2).number != 0)
    records.warn_at(0,
                    "the profiler reported an error while it recorded, so events may be missing");
}

}  // namespace perfhost::xla
