#include "common/libraries/benchdnn/problem.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace perfhost::benchdnn {
namespace {

constexpr onednn::Version oldest_target{2, 0};
constexpr onednn::Version usual_target{3, 11};

/// A space would start another argument, a comma another value, and `=` or `/` could name a file.
void require_plain(std::string_view text) {
  const auto is_plain = [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("_:.+-").find(c) != std::string::npos;
  };
  if (!std::ranges::all_of(text, is_plain)) throw Refusal("odd characters");
}

/// 0.x names layouts in words, of which benchdnn still knows the regular ones, and mostly no types.
void complete_0x(onednn::Memory& memory, std::string_view impl) {
  if (memory.tag == "undef") {
    memory.dtype = "undef";
    memory.tag = {};
  } else if (memory.dtype.empty()) {
    if (contains(impl, "int8") || contains(impl, "s8") || contains(impl, "bf16")) {
      throw Refusal("data types not in the log");
    }
    memory.dtype = "f32";
  }
  if (memory.tag == "blocked" || contains(memory.tag, "_")) memory.tag = "any";
}

}  // namespace

Problem::Problem(const Record& record, std::optional<onednn::Version> target)
    : kind(record.kind.value_or("")),
      prop_kind(record.prop_kind.value_or("")),
      shape(record.shape.value_or("")),
      memories(onednn::parse_memories(record.mds.value_or(""))),
      attributes(onednn::parse_attributes(record.attrs.value_or(""))),
      aux_(record.aux.value_or("")) {
  const auto logged = onednn::parse_version(record.library_version.value_or(""));
  target_ = target.value_or(std::max(logged.value_or(usual_target), oldest_target));
  is_before_3_ = logged ? logged->major < 3 : record.marker == "dnnl" || record.marker == "mkldnn";
  consume_suffix(kind, "_v2");
  for (onednn::Memory& memory : memories) {
    if (memory.kind.empty()) complete_0x(memory, record.impl.value_or(""));
    if (memory.tag.empty() && memory.is_present()) memory.tag = "any";  // opaque, packed, Winograd
  }
}

std::string_view Problem::aux(std::string_view key) const {
  return onednn::aux_value(aux_, key).value_or("");
}

const onednn::Memory* Problem::find(std::string_view name, std::string_view other) const {
  const auto found = std::ranges::find(memories, name, &onednn::Memory::name);
  if (found != memories.end()) return &*found;
  return other.empty() ? nullptr : find(other);
}

const onednn::Memory& Problem::get(std::string_view name, std::string_view other) const {
  const onednn::Memory* const memory = find(name, other);
  if (memory == nullptr || memory->dtype.empty()) throw Refusal("tensors not in the log");
  return *memory;
}

void Problem::option(std::string_view name, std::string_view value) {
  if (value.empty()) return;
  require_plain(value);
  options_.append(" --").append(name).append("=").append(value);
}

std::string Problem::finish() const {
  require_plain(shape);
  if (shape.empty() || shape.starts_with('-')) throw Refusal("odd characters");
  return (options_ + ' ').append(shape);
}

}  // namespace perfhost::benchdnn
