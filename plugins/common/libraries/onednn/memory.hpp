// The memory descriptors of a oneDNN verbose line, in every generation's spelling.
#pragma once

#include <perfhost/model/shapes.hpp>
#include <string_view>
#include <vector>

namespace perfhost::onednn {

/// One tensor. The members view the text that was parsed; what it does not give is empty.
struct Memory {
  std::string_view name;        ///< src, wei, diff_dst_layer...; 0.x's `in` and `out` are src, dst
  std::string_view dtype;       ///< `undef` for an absent tensor
  std::string_view properties;  ///< `a` if the library chose the layout, `p` if it is padded
  std::string_view kind;        ///< blocked, any, opaque...; empty in 0.x
  std::string_view tag;         ///< abcd, aBcd16b...; in 0.x nchw, nChw16c...
  std::string_view strides;     ///< if the tag is `grouped`, the dimension that varies
  std::string_view group_count;
  std::string_view flags;  ///< such as `f0`, `f1:s8m1` or `f0_mask2`

  bool is_present() const { return dtype != "undef" && tag != "undef"; }
};

/// One word of the `mds` field.
Memory parse_memory(std::string_view word);
std::vector<Memory> parse_memories(std::string_view mds);

/// The first tensor of that name in the `mds` field; all of it is empty if there is none.
Memory find_memory(std::string_view mds, std::string_view name);

/// A quick test that is true of every `mds` field in which a tensor has a stride of 0.
bool may_broadcast(std::string_view mds);
/// Those of a tensor's sizes that are in memory: 1 along each axis whose stride is 0.
model::Dims stored_dims(const Memory& memory, const model::Dims& dims);

/// Whether `word` is spelt like one of oneDNN's data types, future ones included.
bool is_dtype(std::string_view word);

/// The number of dimensions that a tag implies, or 0 if it implies none.
int rank_of(std::string_view tag);

}  // namespace perfhost::onednn
