#include "common/model/convolution.hpp"

#include "common/model/keyed.hpp"

namespace perfhost::shapes {
namespace {

constexpr std::string_view axis_letters = "dhw";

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

std::string with_axes(std::string text, const std::vector<Axis>& axes) {
  if (axes.empty() || axes.size() > axis_letters.size()) return {};
  std::size_t position = axis_letters.size() - axes.size();
  for (const Axis& axis : axes) {
    const char letter = axis_letters[position++];
    const auto add = [&](char key, std::int64_t size) {
      text += std::string{key, letter} + std::to_string(size);
    };
    text += '_';
    add('i', axis.input);
    add('o', axis.output);
    add('k', axis.kernel);
    add('s', axis.stride);
    add('d', axis.dilation);
    add('p', axis.padding);
  }
  return text;
}

std::string keyed_size(const char* key, std::int64_t size) { return key + std::to_string(size); }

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

std::string format_convolution(const Convolution& convolution) {
  const auto& [mb, g, ic, oc, axes] = convolution;
  const std::string groups = g == 1 ? "" : keyed_size("g", g);
  return with_axes(groups + keyed_size("mb", mb) + keyed_size("_ic", ic) + keyed_size("oc", oc),
                   axes);
}

std::string format_pooling(const Convolution& pooling) {
  return with_axes(keyed_size("mb", pooling.mb) + keyed_size("ic", pooling.ic), pooling.axes);
}

std::optional<std::int64_t> output_size(const Axis& axis, std::int64_t far_padding) {
  constexpr std::int64_t most = std::int64_t{1} << 31;  // so that nothing below overflows
  for (const std::int64_t size :
       {axis.input, axis.kernel, axis.dilation, axis.padding, far_padding}) {
    if (size < -most || size > most) return std::nullopt;
  }
  const std::int64_t extent = ((axis.kernel - 1) * (axis.dilation + 1)) + 1;
  const std::int64_t room = axis.input + axis.padding + far_padding - extent;
  if (axis.stride < 1 || room < 0) return std::nullopt;
  return (room / axis.stride) + 1;
}

}  // namespace perfhost::shapes
