#include "shape.hpp"

#include <algorithm>
#include <initializer_list>
#include <perfhost/model/operations.hpp>

#include "common/base/text.hpp"
#include "common/libraries/onednn/memory.hpp"

namespace perfhost::onednn {
namespace {

/// The digits after `key` in a descriptor such as `mb1_ic3oc64`; empty if it has no such key.
std::string_view value_of(std::string_view problem, std::string_view key) {
  while (!problem.empty()) {
    const std::string_view found = consume_while(problem, is_letter);
    const std::string_view value = consume_while(problem, is_digit);
    if (found == key) return value;
    if (found.empty() && value.empty()) problem.remove_prefix(1);
  }
  return {};
}

std::string concatenated(std::initializer_list<std::string_view> parts) { return join(parts, ""); }

/// To 2.2 a 1-D problem is printed with a height of 1.
void drop_false_height(std::string& shape, int src_rank) {
  if (src_rank != 3) return;
  const std::size_t height = shape.find("_ih1oh1kh1");
  if (height != std::string::npos) shape.erase(height, shape.find("_iw") - height);
}

std::string convolution_shape(std::string_view problem, int src_rank, Marker marker) {
  std::string shape(problem);
  auto [batch, rest] = cut(problem, '_');
  if (consume(rest, "g")) {
    const std::string_view groups = consume_while(rest, is_digit);
    const bool is_grouped = groups != "1" || marker != Marker::mkldnn;
    shape = is_grouped ? concatenated({"g", groups, batch, "_", rest})
                       : concatenated({batch, "_", rest});
  }
  drop_false_height(shape, src_rank);
  return shape;
}

std::string pooling_shape(std::string_view problem, int src_rank) {
  std::string shape(problem);
  if (!contains(problem, "dw")) {
    for (const std::string_view axis : {"d", "h", "w"}) {
      const std::size_t padding = shape.find(concatenated({"p", axis}));
      if (padding != std::string::npos) shape.insert(padding, concatenated({"d", axis, "0"}));
    }
  }
  drop_false_height(shape, src_rank);
  return shape;
}

std::string matmul_shape(std::string_view problem) {
  if (is_digit(problem.front())) {
    return std::string(problem.substr(0, problem.find(':', problem.find(':') + 1)));
  }
  const std::string_view m = value_of(problem, "m");
  const std::string_view n = value_of(problem, "n");
  const std::string_view k = value_of(problem, "k");
  if (m.empty() || n.empty() || k.empty()) return {};
  const std::string_view count = value_of(problem, "b");
  const std::string batch = count.empty() ? "" : concatenated({count, "x"});
  return concatenated({batch, m, "x", k, ":", batch, k, "x", n});
}

/// Older lines end in `dlc`, the width of the output layer, and to 1.3 call the hidden size `dic`.
std::string rnn_shape(std::string_view problem, std::string_view aux) {
  if (!contains(problem, "sic")) return {};
  const auto layer_width = to_int(value_of(problem, "dlc"));
  if (!layer_width) return std::string(problem);
  const std::string_view hidden = value_of(problem, contains(problem, "dhc") ? "dhc" : "dic");
  const std::int64_t directions = contains(aux, "bidirectional_concat") ? 2 : 1;
  return concatenated({problem.substr(0, problem.find('d')), "dhc", hidden, "dic",
                       std::to_string(*layer_width / directions)});
}

/// To 2.2 it is `SRC DST`.
std::string resampling_shape(std::string_view problem) {
  if (!is_digit(problem.front())) return std::string(problem);
  const auto [source, destination] = cut(problem, ' ');
  const auto in = split(source, 'x');
  const auto out = split(destination, 'x');
  if (in.size() < 3 || in.size() > 5 || out.size() != in.size()) return {};
  std::string shape = concatenated({"mb", in[0], "ic", in[1]});
  for (std::size_t i = 2; i < in.size(); ++i) {
    const std::string_view axis = std::string_view("dhw").substr(i + 3 - in.size(), 1);
    shape += concatenated({"_i", axis, in[i], "o", axis, out[i]});
  }
  return shape;
}

/// `mb2ic3ih4iw5` and `x7`, as old element-wise lines have them, become `2x3x4x5` and `7`.
std::string dims_shape(std::string_view problem) {
  if (is_digit(problem.front())) return std::string(problem);
  std::string shape;
  while (!consume_while(problem, is_letter).empty()) {
    append_item(shape, "x", consume_while(problem, is_digit));
  }
  return shape;
}

/// 3.7 and 3.8 give `query:dt:dims,key:dt:dims:tag,val:dt:dims`.
std::string sdpa_shape(std::string_view problem) {
  if (!problem.starts_with("query:")) return std::string(problem);
  const auto tensors = split(problem, ',');
  if (tensors.size() < 3) return {};
  const auto dims = [&](std::size_t i) {
    return cut(cut(cut(tensors[i], ':').after, ':').after, ':').before;
  };
  return concatenated({dims(0), ":", dims(1), ":", dims(2)});
}

}  // namespace

std::string current_shape(std::string_view op, const Body& body, int src_rank, Marker marker) {
  const std::string_view problem = body.problem;
  // `*` is a size given at run time; `#` starts what is left of a field that overflowed.
  if (problem.empty() || contains(problem, "*") || problem.starts_with('#')) return {};
  if (model::is_convolution(op)) {
    return convolution_shape(problem, src_rank, marker);
  }
  if (op == model::op::matmul) return matmul_shape(problem);
  if (op == model::op::pooling) return pooling_shape(problem, src_rank);
  if (op == model::op::rnn) return rnn_shape(problem, body.aux);
  if (op == model::op::resampling) return resampling_shape(problem);
  if (op == model::op::sdpa) return sdpa_shape(problem);
  if (op == model::op::binary || op == model::op::concat)
    return std::string(cut(problem, ' ').before);
  if (op == model::op::eltwise || op == model::op::softmax || op == model::op::layer_normalization)
    return dims_shape(problem);
  return std::string(problem);
}

bool looks_whole(const Body& body) {
  std::string_view problem = body.problem;
  if (problem.empty() || (!is_digit(problem.back()) && problem.back() != '*')) return false;
  if (is_letter(problem.front())) {
    constexpr std::pair<std::string_view, std::string_view> last_keys[]{
        {"convolution", "pw"}, {"pooling", "pw"}, {"inner_product", "oc"}, {"matmul", "k"},
        {"resampling", "ow"},  {"rnn", "dic"},    {"normalization", "ic"}};
    return std::ranges::none_of(last_keys, [&](const auto& rule) {
      return contains(body.kind, rule.first) && value_of(problem, rule.second).empty();
    });
  }
  const bool needs_two = body.kind == "matmul" || body.kind == "binary" || body.kind == "prelu" ||
                         body.kind == "reduction" || body.kind == "gemm_api";
  if (needs_two && !contains(problem, ":")) return false;
  const Memory first = parse_memory(cut(body.mds, ' ').before);
  problem.remove_prefix(problem.find_last_of(": ") + 1);
  return first.kind.empty() || std::ranges::count(problem, 'x') + 1 >= rank_of(first.tag);
}

}  // namespace perfhost::onednn
