// The options that several drivers share: tensors, direction and algorithm. Internal.
#pragma once

#include "common/libraries/benchdnn/problem.hpp"

namespace perfhost::benchdnn {

using onednn::Memory;

/// `any` where the library chose the layout, so that it may choose again.
inline std::string_view tag_of(const Memory& memory) {
  const bool is_compensated =
      memory.name == "wei" && !memory.flags.empty() && cut(memory.flags, ':').before != "f0";
  return contains(memory.properties, "a") || is_compensated ? "any" : memory.tag;
}

/// Empty if a tag describes the tensor.
inline std::string_view strides_of(const Memory& memory) {
  const std::string_view tag = tag_of(memory);
  return tag != "any" && to_lower(tag) == tag ? memory.strides : "";
}

/// The value in a tensor's flags that follows `key`, such as `s8m`.
inline std::string_view flag_of(const Memory& memory, std::string_view key) {
  const std::size_t at = memory.flags.find(key);
  if (at == std::string_view::npos) return {};
  std::string_view rest = memory.flags.substr(at + key.size());
  return consume_while(rest, is_digit);
}

inline const Memory& source(const Problem& problem) {
  if (problem.find("src", "data") == nullptr) return problem.get("diff_src", "diff");
  return problem.get("src", "data");
}

/// Old lines give one tensor for both sides. With a fused depthwise step, it is that step's input.
inline const Memory& destination(const Problem& problem) {
  const Memory* found = problem.find("src_fused", "dst");
  if (found == nullptr) found = problem.find("diff_dst");
  return found != nullptr && found->is_present() ? *found : source(problem);
}

inline const Memory* bias(const Problem& problem) {
  const Memory* const found = problem.find("bia");
  return found != nullptr && found->is_present() ? found : nullptr;
}

inline std::string_view direction(const Problem& problem) {
  if (problem.prop_kind == "forward_training") return "FWD_D";
  if (problem.prop_kind == "forward_inference") return "FWD_I";
  if (problem.prop_kind == "backward_data") return "BWD_D";
  if (problem.prop_kind == "backward_weights") return "BWD_W";
  return problem.prop_kind == "backward" ? "BWD_DW" : "";
}

/// `direct` for `convolution_direct`.
inline std::string_view short_algorithm(const Problem& problem) {
  return cut(problem.aux("alg"), '_').after;
}

inline void copy_aux(Problem& problem, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) problem.option(key, problem.aux(key));
}

inline void add_one_tensor(Problem& problem) {
  problem.option("dt", source(problem).dtype);
  problem.option("tag", source(problem).tag);
}

inline void add_two_types(Problem& problem) {
  problem.option("sdt", source(problem).dtype);
  problem.option("ddt", destination(problem).dtype);
}

inline void add_two_tensors(Problem& problem) {
  add_two_types(problem);
  problem.option("stag", tag_of(source(problem)));
  problem.option("dtag", tag_of(destination(problem)));
}

inline void add_three_types(Problem& problem, bool has_dt) {
  const std::string_view src = source(problem).dtype;
  const std::string_view wei = problem.get("wei").dtype;
  const std::string_view dst = destination(problem).dtype;
  if (has_dt) {
    problem.option("dt", with_colons({src, wei, dst}));
  } else if (src == wei && src == dst && (src == "f32" || src == "f16")) {
    problem.option("cfg", src);
  } else {
    problem.option("cfg", std::string(src).append(wei).append(dst));
  }
}

/// A tag for each tensor that has no strides, and then the strides.
inline void add_tags_or_strides(Problem& problem, std::initializer_list<const Memory*> tensors,
                                bool has_strides) {
  std::vector<std::string_view> strides;
  for (const Memory* memory : tensors) {
    strides.push_back(has_strides ? strides_of(*memory) : "");
    if (strides.back().empty())
      problem.option(memory->name[0] + std::string("tag"), tag_of(*memory));
  }
  if (has_strides) problem.option("strides", with_colons(strides));
}

}  // namespace perfhost::benchdnn
