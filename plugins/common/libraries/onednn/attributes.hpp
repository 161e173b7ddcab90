// The `attrs` and `aux` fields of a oneDNN verbose line.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfhost::onednn {

/// `attr-post-ops:sum+eltwise_relu:0.1` has the name `post-ops` and two members. Older spellings
/// get the current name. The members view the text that was parsed.
struct Attribute {
  std::string_view name;
  std::vector<std::string_view> members;
};

/// Reads the grammar of 2.3 and later, and the older `post_ops:'sum;eltwise_relu;';`.
std::vector<Attribute> parse_attributes(std::string_view attrs);

/// Null if there is none of that name.
const Attribute* find_attribute(const std::vector<Attribute>& attributes, std::string_view name);

/// A member of `scales`, `zero-points` or `precomputed-reductions`.
struct Quantization {
  std::string_view argument;
  std::string_view mask;
  std::string_view value;  ///< 2.x only; `*` or `nan` if it is given at run time
  std::string_view dtype;
  std::string_view groups;
  std::string_view mode;  ///< such as dynamic_mx
  bool is_host_scalar = false;
};

Quantization parse_quantization(std::string_view member);
/// The same without an argument in front, as `oscale` has it.
Quantization parse_quantization_values(std::string_view values);

/// A post-op as `kind:argument...` with its trailing defaults left out and its real numbers
/// written with a point or an exponent, as oneDNN's converter spells it.
std::string canonical_post_op(std::string_view post_op);

/// The value of `key:value` in the aux field. It may be empty.
std::optional<std::string_view> aux_value(std::string_view aux, std::string_view key);

}  // namespace perfhost::onednn
