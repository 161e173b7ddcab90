// The options of each benchdnn driver, in the order in which oneDNN's converter writes them.
#include <algorithm>

#include "common/base/text.hpp"
#include "common/libraries/benchdnn/problem.hpp"
#include "common/libraries/benchdnn/tensors.hpp"

namespace perfhost::benchdnn {
namespace {

/// Convolution, deconvolution and inner product. Before 3.8 the direction tells of a bias.
void weighted(Problem& problem) {
  std::string_view dir = direction(problem);
  if (!problem.since(3, 8) && bias(problem) != nullptr && dir != "BWD_D") {
    dir = dir == "BWD_W" ? "BWD_WB" : "FWD_B";
  }
  problem.option("dir", dir);
  problem.option("alg", short_algorithm(problem));
  add_three_types(problem, problem.since(3, 2));
  if (const Memory* bia = problem.find("bia"); bia != nullptr && problem.since(3, 8)) {
    problem.option("bia-dt", bia->dtype);
  }
  problem.option("stag", tag_of(source(problem)));
  problem.option("wtag", tag_of(problem.get("wei")));
  problem.option("dtag", tag_of(destination(problem)));
}

/// A grouped input is `sparse:grouped:DIMENSION:COUNT`. The log lacks the sizes, so they are even.
void add_groups(Problem& problem, const Memory& src) {
  const auto dimension = to_int(src.strides);
  const auto count = to_int(src.group_count);
  const auto dims = split(cut(problem.shape, ':').before, 'x');
  constexpr std::int64_t max_groups = 65536;
  if (!dimension || *dimension < 0 || *dimension >= std::ssize(dims) || count < 1 ||
      count > max_groups) {
    throw Refusal("unknown grouping");
  }
  const std::int64_t size = to_int(dims[*dimension]).value_or(0);
  std::string sizes;
  for (std::int64_t group = 0; group < *count; ++group) {
    sizes.append(group == 0 ? "" : "+");
    append_number(sizes, (size / *count) + (group < size % *count ? 1 : 0));
  }
  problem.option("grouped", with_colons({src.strides, src.group_count, sizes}));
}

/// The log does not say how many values a sparse tensor has, so benchdnn takes its default.
void add_encodings(Problem& problem) {
  std::vector<std::string_view> encodings;
  for (const char* name : {"src", "wei", "dst"}) {
    const Memory& memory = problem.get(name);
    encodings.push_back(memory.kind == "sparse" ? memory.tag : "");
    if (memory.kind != "sparse") problem.option(name[0] + std::string("tag"), tag_of(memory));
  }
  problem.option("encoding", with_colons(encodings));
}

void matmul(Problem& problem) {
  const Memory* const bia = bias(problem);
  copy_aux(problem, {"runtime_dims_masks"});
  if (bia != nullptr) problem.option("bia_mask", flag_of(*bia, "_mask"));
  add_three_types(problem, problem.since(3, 0));
  if (bia != nullptr) problem.option(problem.since(3, 8) ? "bia-dt" : "bia_dt", bia->dtype);
  if (problem.get("src").tag == "grouped") {
    // Of the other two tensors one is grouped too, and has no tag.
    const bool splits_k = problem.get("wei").tag == "grouped";
    problem.option(splits_k ? "dtag" : "wtag", tag_of(problem.get(splits_k ? "dst" : "wei")));
    add_groups(problem, problem.get("src"));
    return;
  }
  if (problem.get("src").kind == "sparse" || problem.get("wei").kind == "sparse")
    return add_encodings(problem);
  add_tags_or_strides(problem, {&problem.get("src"), &problem.get("wei"), &problem.get("dst")},
                      problem.since(2, 3));
}

/// benchdnn can ask for a compensation in the output only, and cannot name a packed layout.
void reorder(Problem& problem) {
  const Memory& src = problem.get("src");
  const Memory& dst = problem.get("dst");
  if (src.tag == "any" || dst.tag == "any") throw Refusal("layout without a name");
  copy_aux(problem, {"runtime-dim-mask"});
  add_two_types(problem);
  add_tags_or_strides(problem, {&src, &dst}, problem.since(3, 4));
  std::string flags;
  for (const auto& [key, flag] : {std::pair{":s8m", "s8s8_comp:"}, {":zpm", "zp_comp:"}}) {
    const std::string_view mask = flag_of(dst, key);
    if (!mask.empty()) append_item(flags, "+", flag).append(mask);
  }
  problem.option("oflag", flags);
}

void pooling(Problem& problem) {
  problem.option("dir", direction(problem));
  copy_aux(problem, {"alg"});
  if (problem.since(3, 2)) {
    problem.option("dt", with_colons({source(problem).dtype, destination(problem).dtype}));
  } else {
    problem.option("cfg", source(problem).dtype);
  }
  problem.option("tag", source(problem).tag);
}

/// 1.0 joins the parameters to the algorithm's name, and 0.x leaves them out.
void eltwise(Problem& problem) {
  std::string logged(problem.aux("alg"));
  if (!problem.aux("alpha").empty())
    logged = with_colons({logged, problem.aux("alpha"), problem.aux("beta")});
  const std::string algorithm = current_eltwise(problem, logged);
  auto parts = split(algorithm, ':');
  parts.resize(3, "0");
  problem.option("dir", direction(problem));
  problem.option("alg", parts[0]);
  problem.option("alpha", parts[1]);
  problem.option("beta", parts[2]);
  add_one_tensor(problem);
}

void softmax(Problem& problem) {
  problem.option("dir", direction(problem));
  const std::string_view implied = problem.kind == "logsoftmax" ? "LOGSOFTMAX" : "SOFTMAX";
  const std::string_view logged = problem.aux("alg");
  problem.option("alg", contains(logged, "_") && problem.since(2, 6) ? logged
                        : contains(logged, "log")                    ? "LOGSOFTMAX"
                                                                     : implied);
  copy_aux(problem, {"axis"});
  problem.since(2, 6) ? add_two_tensors(problem) : add_one_tensor(problem);
}

/// To 1.1 the flags are a number, and to 2.7 `S` stands for both scale and shift.
void add_normalization(Problem& problem) {
  std::string flags(problem.aux("flags"));
  if (const auto bits = to_int(flags)) {
    flags = std::string((*bits & 1) != 0 ? "G" : "").append((*bits & 2) != 0 ? "S" : "");
    if (*bits >= 4) flags += 'R';
  }
  if (const std::size_t at = flags.find('S'); at != std::string::npos && problem.since(3, 0)) {
    flags.replace(at, 1, "CH");
  }
  problem.option("dir", direction(problem));
  problem.option("flags", flags);
}

void batch_normalization(Problem& problem) {
  add_normalization(problem);
  add_one_tensor(problem);
}

/// Also group normalization.
void layer_normalization(Problem& problem) {
  add_normalization(problem);
  const bool is_layer = problem.kind == "layer_normalization";
  const Memory& src = source(problem);
  const Memory* const dst = problem.since(2, 7) ? problem.find("dst") : nullptr;
  problem.option("dt",
                 dst != nullptr ? with_colons({src.dtype, dst->dtype}) : with_colons({src.dtype}));
  const Memory* const scale = problem.find("scale", "shift");
  if (is_layer && scale != nullptr && problem.since(3, 4)) problem.option("ss_dt", scale->dtype);
  problem.option("tag", dst != nullptr ? with_colons({tag_of(src), tag_of(*dst)})
                                       : with_colons({tag_of(src)}));
  const Memory* const stats = problem.find("stats");
  if (is_layer && stats != nullptr) problem.option("stat_tag", tag_of(*stats));
}

/// The first `most` inputs, and the output.
void add_inputs(Problem& problem, std::size_t most, bool has_one_type) {
  std::vector<std::string_view> types;
  std::vector<std::string_view> tags;
  for (const Memory& memory : problem.memories) {
    if (memory.name != "src" || types.size() == most) continue;
    types.push_back(memory.dtype);
    tags.push_back(tag_of(memory));
  }
  problem.option("sdt",
                 has_one_type ? with_colons({problem.get("src").dtype}) : with_colons(types));
  problem.option("ddt", problem.get("dst").dtype);
  problem.option("stag", with_colons(tags));
  problem.option("dtag", tag_of(problem.get("dst")));
}

void binary(Problem& problem) {
  problem.option("alg", short_algorithm(problem));
  add_inputs(problem, 2, false);
  problem.shape = problem.shape.substr(0, problem.shape.find(':', problem.shape.find(':') + 1));
}

void concat(Problem& problem) {
  if (!problem.aux("num").empty()) throw Refusal("sizes not in the log");
  copy_aux(problem, {"axis"});
  add_inputs(problem, problem.memories.size(), true);
}

/// To 1.0 the line has one input, and their number.
void sum(Problem& problem) {
  const auto count = to_int(problem.aux("num"));
  if (problem.memories.size() == 2 && count > 1 && count <= 64) {
    problem.memories.insert(problem.memories.begin(), *count - 1, Memory(problem.get("src")));
  }
  add_inputs(problem, problem.memories.size(), false);
}

void reduction(Problem& problem) {
  problem.option("alg", short_algorithm(problem));
  copy_aux(problem, {"p", "eps"});
  add_two_tensors(problem);
}

void resampling(Problem& problem) {
  problem.option("dir", direction(problem));
  problem.option("alg", short_algorithm(problem));
  problem.since(2, 2) ? add_two_types(problem) : problem.option("dt", source(problem).dtype);
  problem.option("tag", source(problem).tag);
}

void lrn(Problem& problem) {
  problem.option("dir", direction(problem));
  problem.option("alg", to_upper(cut(short_algorithm(problem), '_').before));
  add_one_tensor(problem);
}

void shuffle(Problem& problem) {
  problem.option("dir", direction(problem));
  copy_aux(problem, {"axis", "group"});
  problem.option("group", problem.aux("group_size"));
  add_one_tensor(problem);
}

void prelu(Problem& problem) {
  problem.option("dir", direction(problem));
  problem.option("sdt", with_colons({source(problem).dtype, problem.get("wei").dtype}));
  problem.option("stag", with_colons({tag_of(source(problem)), tag_of(problem.get("wei"))}));
}

/// A float type, followed by that of a wider bias; for integers, the types of the four states.
std::string rnn_configuration(const Problem& problem) {
  const std::string_view input = problem.get("src_layer").dtype;
  const auto type_of = [&](std::string_view name, std::string_view other = {}) {
    const Memory* const memory = problem.find(name, other);
    return memory != nullptr && memory->is_present() ? memory->dtype : input;
  };
  if (input == "u8" || input == "s8") {
    const std::string state(type_of("src_iter", "dst_iter"));
    return (state + std::string(input) + state).append(type_of("dst_layer"));
  }
  const bool names_bias = input == "bf16" || problem.since(3, 11);
  return std::string(input).append(names_bias && type_of("bias") != input ? type_of("bias") : "");
}

void rnn(Problem& problem) {
  // To 1.0 the direction is joined to the cell's name.
  std::string_view cell = problem.aux("alg");
  const std::string_view way = problem.aux("direction").empty() ? cell : problem.aux("direction");
  cell = cell.substr(0, cell.find('_', cell.find('_') + 1));
  problem.option("prop", direction(problem));
  problem.option("alg", to_upper(cell));
  problem.option("direction", cut_last(way, '_').after);
  problem.option("activation", to_upper(cut(problem.aux("activation"), '_').after));
  copy_aux(problem, {"flags"});
  problem.option("cfg", rnn_configuration(problem));
  if (problem.since(3, 5)) {
    const std::string side = problem.find("diff_src_layer") != nullptr ? "diff_" : "";
    const auto tag = [&](const char* name) { return tag_of(problem.get(side + name)); };
    problem.option("tag", with_colons({tag("src_layer"), tag("wei_layer"), tag("dst_layer")}));
  }
  bool is_strided = false;
  for (const Memory& memory : problem.memories) {
    if (!memory.is_present()) continue;
    if (memory.name == "wei_peephole") problem.option("with-peephole", "true");
    if (memory.name == "wei_proj") problem.option("with-projection", "true");
    if (memory.name == "src_layer" || memory.name == "src_iter")
      is_strided |= !memory.strides.empty();
  }
  problem.option("trivial-strides", is_strided ? "false" : "true");
}

void brgemm(Problem& problem) {
  copy_aux(problem, {"bs", "beta"});
  add_three_types(problem, true);
  const std::string_view strides = strides_of(problem.get("wei"));
  if (strides.empty()) problem.option("wtag", tag_of(problem.get("wei")));
  problem.option("strides", with_colons({"", strides, ""}));
  const auto leading = [&](const char* name) { return cut(problem.get(name).strides, 'x').before; };
  problem.option("ld", with_colons({leading("src"), "", leading("dst")}));
}

void sdpa(Problem& problem) {
  if (problem.prop_kind == "backward") problem.option("dir", direction(problem));
  const Memory* const mask = problem.find("msk");
  problem.option("mask",
                 problem.aux("msk").empty() && mask != nullptr ? "buffer" : problem.aux("msk"));
  const std::string_view scale = cut(problem.aux("scl"), ':').before;
  if (scale != "mul") problem.option("scale", scale);
  const auto names = {"query", "key", "val", "dst"};
  std::vector<std::string_view> types;
  for (const char* name : names) types.push_back(problem.get(name).dtype);
  if (std::ranges::count(types, types.front()) == std::ssize(types)) types.resize(1);
  problem.option("dt", with_colons(types));
  if (mask != nullptr) problem.option("mdt", mask->dtype);
  for (const char* name : names)
    problem.option(name[0] + std::string("tag"), tag_of(problem.get(name)));
}

void zero_pad(Problem& problem) {
  problem.option("dt", source(problem).dtype);
  problem.option("tag", tag_of(source(problem)));
}

constexpr Driver drivers[]{
    {"batch_normalization", "bnorm", batch_normalization},
    {"binary", "binary", binary},
    {"brgemm", "brgemm", brgemm},
    {"concat", "concat", concat},
    {"convolution", "conv", weighted},
    {"deconvolution", "deconv", weighted},
    {"eltwise", "eltwise", eltwise},
    {"group_normalization", "gnorm", layer_normalization},
    {"inner_product", "ip", weighted},
    {"layer_normalization", "lnorm", layer_normalization},
    {"logsoftmax", "softmax", softmax},
    {"lrn", "lrn", lrn},
    {"matmul", "matmul", matmul},
    {"pooling", "pool", pooling},
    {"prelu", "prelu", prelu},
    {"reduction", "reduction", reduction},
    {"reorder", "reorder", reorder},
    {"resampling", "resampling", resampling},
    {"rnn", "rnn", rnn},
    {"sdpa", "sdpa", sdpa},
    {"shuffle", "shuffle", shuffle},
    {"softmax", "softmax", softmax},
    {"sum", "sum", sum},
    {"zero_pad", "zeropad", zero_pad},
};

}  // namespace

const Driver* find_driver(std::string_view kind) {
  consume_suffix(kind, "_v2");
  const auto* const found = std::ranges::find(drivers, kind, &Driver::kind);
  return found != std::end(drivers) ? found : nullptr;
}

}  // namespace perfhost::benchdnn
