#include "settings.hpp"

#include <fmt/core.h>

#include <array>

#include "common/base/text.hpp"

namespace perfhost::compare {
namespace {

using comparison::Layer;
using comparison::Layers;

std::optional<bool> has_device_times(const Layers& layers) {
  for (const Layer* layer : layers) {
    if (layer->library != "onednn" || layer->engine != "gpu") continue;
    const auto [major, rest] = cut(layer->library_version, '.');
    const std::array version{to_int(major), to_int(cut(rest, '.').before)};
    if (!version[0] || !version[1]) break;
    return std::pair(*version[0], *version[1]) >= std::pair<std::int64_t, std::int64_t>(3, 13);
  }
  return std::nullopt;
}

}  // namespace

std::string difference(std::string_view what, const std::string& before, const std::string& after) {
  if (before.empty() || after.empty() || before == after) return {};
  return fmt::format("{} {} -> {}", what, printable(before), printable(after));
}

std::string setting_changes(const comparison::Match& parts) {
  const auto change = [&](const char* what, auto value_of) {
    const auto first_known = [&](const Layers& layers) {
      for (const Layer* layer : layers) {
        if (std::string value = std::invoke(value_of, *layer); !value.empty()) return value;
      }
      return std::string();
    };
    return difference(what, first_known(parts.before), first_known(parts.after));
  };
  return join_nonempty(
      {change("ISA", &Layer::isa),
       change("threads", [](const Layer& layer) { return to_string(Value(layer.threads)); }),
       change("library", &Layer::library), change("version", &Layer::library_version),
       change("device", &Layer::device_name)},
      ", ");
}

bool clocks_differ(const comparison::Match& match) {
  const auto before = has_device_times(match.before);
  const auto after = has_device_times(match.after);
  return before && after && *before != *after;
}

}  // namespace perfhost::compare
