#include "common/model/convolution.hpp"

#include "common/model/keyed.hpp"

namespace perfhost::model {
namespace {

std::optional<Axis> parse_axis(const Keyed& keyed, char letter) {
  const auto find = [&](char key) { return keyed.find(key, letter); };
  const Axis axis{.input = find('i').value_or(-1),
                  .output = find('o').value_or(-1),
                  .kernel = find('k').value_or(0),
                  .stride = find('s').value_or(1),
                  .dilation = find('d').value_or(0),
                  .padding = find('p').value_or(0)};
  if (axis.input < 0 || axis.output < 0 || axis.kernel < 1 || axis.stride < 1 ||
      axis.dilation < 0) {
    return std::nullopt;
  }
  return axis;
}

}  // namespace

[[gnu::flatten]] std::optional<Convolution> parse_convolution(std::string_view shape) {
  const auto keyed = Keyed::parse(shape);
  if (!keyed) return std::nullopt;
  Convolution convolution{.mb = keyed->find("mb").value_or(-1),
                          .g = keyed->find("g").value_or(1),
                          .ic = keyed->find("ic").value_or(-1),
                          .oc = keyed->find("oc").value_or(-1)};
  auto& [mb, g, ic, oc, axes] = convolution;
  if (mb < 0 || g < 1 || ic < 0 || oc < 0 || ic % g != 0 || oc % g != 0) return std::nullopt;
  axes.reserve(axis_letters.size());
  for (const char letter : axis_letters) {
    if (axes.empty() && letter != 'w' && !keyed->find('i', letter)) continue;
    const auto axis = parse_axis(*keyed, letter);
    if (!axis) return std::nullopt;
    axes.push_back(*axis);
  }
  return convolution;
}

}  // namespace perfhost::model
