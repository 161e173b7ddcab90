#include <perfhost/transform.hpp>

#include "common/base/text.hpp"
#include "common/libraries/onednn/attributes.hpp"
#include "common/libraries/onednn/memory.hpp"

namespace perfhost::onednn {
namespace {

std::string canonical_mds(std::string_view mds) {
  std::string text;
  for (const Memory& memory : parse_memories(mds)) {
    append_item(text, " ", memory.name);
    for (const std::string_view part :
         {memory.dtype, memory.properties, memory.kind, memory.tag, memory.strides,
          memory.flags.empty() ? "f0" : memory.flags}) {
      text.append(":").append(part);
    }
  }
  return text;
}

std::string canonical_quantization(const Quantization& logged, std::string_view usual_type) {
  std::string text(logged.argument);
  append_item(text, ":", logged.mask);
  append_item(text, ":", logged.dtype.empty() ? usual_type : logged.dtype);
  if (!logged.groups.empty()) append_item(text, ":", logged.groups);
  return text;
}

std::string canonical_member(std::string_view name, std::string_view member) {
  if (name == "post-ops") return canonical_post_op(member);
  if (name == "oscale") return canonical_quantization(parse_quantization_values(member), "f32");
  if (name == "scales") return canonical_quantization(parse_quantization(member), "f32");
  if (name == "zero-points" || name == "precomputed-reductions") {
    return canonical_quantization(parse_quantization(member), "s32");
  }
  return std::string(member);
}

std::string canonical_attrs(std::string_view attrs) {
  const auto attributes = parse_attributes(attrs);
  std::string text;
  for (const std::string_view name :
       {"acc-mode", "deterministic", "dropout", "fpmath", "oscale", "post-ops", "rounding-mode",
        "scales", "scratchpad", "zero-points", "precomputed-reductions"}) {
    const Attribute* const attribute = find_attribute(attributes, name);
    if (attribute == nullptr) continue;
    std::string members;
    for (const std::string_view member : attribute->members) {
      append_item(members, "+", canonical_member(name, member));
    }
    append_item(text, " ", "attr-");
    text.append(name).append(":").append(members);
  }
  return text;
}

}  // namespace

struct Normalizer {
  static constexpr About about{
      "onednn_normalizer", "Spells oneDNN's descriptors and attributes one way for all versions",
      "Group or join by its columns where logs come from different versions. The spelling is that "
      "of oneDNN's verbose converter: descriptors as 3.6 prints them; attributes in a fixed order, "
      "without defaults, the values of scales, or attributes that are unknown."};

  struct In {
    std::optional<std::string_view> component, mds, attrs;
    void declare(auto& column) {
      column("component", component);
      column("mds", mds);
      column("attrs", attrs);
    }
  };

  struct Out {
    std::string mds, attrs;
    void declare(auto& column) {
      column("normal_mds", mds, "a primitive's memory descriptors");
      column("normal_attrs", attrs, "a primitive's attributes");
    }
  };

  Out operator()(const In& in) const {
    if (in.component == "graph") return {};
    return {canonical_mds(in.mds.value_or("")), canonical_attrs(in.attrs.value_or(""))};
  }
};

}  // namespace perfhost::onednn

PERFHOST_TRANSFORM(perfhost::onednn::Normalizer)
