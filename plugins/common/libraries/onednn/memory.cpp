#include "common/libraries/onednn/memory.hpp"

#include <algorithm>
#include <perfhost/text.hpp>

#include "common/model/dims.hpp"

namespace perfhost::onednn {
namespace {

std::string_view next_token(std::string_view& text) {
  const std::string_view token = consume_while(text, [](char c) { return c != ':'; });
  consume(text, ":");
  return token;
}

bool is_flags(std::string_view text) {
  return text.size() > 1 && text[0] == 'f' && is_digit(text[1]);
}

/// To 3.5 the name and the type are joined by `_`, which both may hold: `diff_src_f8_e4m3`.
void read_joined_name(std::string_view joined, Memory& memory) {
  if (is_dtype(joined)) {
    memory.name = "data";
    memory.dtype = joined;
    return;
  }
  memory.name = joined;
  for (std::size_t at = 0; (at = joined.find('_', at + 1)) != std::string_view::npos;) {
    if (!is_dtype(joined.substr(at + 1))) continue;
    memory.name = joined.substr(0, at);
    memory.dtype = joined.substr(at + 1);
    return;
  }
}

/// 0.x: `fsrc:nchw`, `in:f32_nchw`, or a shuffle's `dt:f32` and `fmt:nchw`.
Memory parse_format(std::string_view name, std::string_view value) {
  if (name == "in" || name == "out") {
    const auto [dtype, tag] = cut(value, '_');
    return {.name = name == "in" ? "src" : "dst", .dtype = dtype, .tag = tag};
  }
  if (name == "dt") return {.name = "data", .dtype = value};
  if (name == "fmt") return {.name = "data", .tag = value};
  consume(name, "f");
  return {.name = name, .tag = value};
}

}  // namespace

bool is_dtype(std::string_view word) {
  if (word == "undef" || word == "boolean") return true;
  if (word.starts_with("bf") || word.starts_with("tf")) word.remove_prefix(1);
  return word.size() > 1 && is_digit(word[1]) &&
         (word[0] == 'f' || word[0] == 's' || word[0] == 'u' || word[0] == 'e');
}

[[gnu::flatten]] Memory parse_memory(std::string_view word) {
  const std::string_view first = next_token(word);
  std::string_view rest = word;
  const std::string_view second = next_token(rest);
  if (second.size() == word.size()) return parse_format(first, second);

  Memory memory;
  if (is_dtype(second)) {
    memory.name = first;
    memory.dtype = second;
    word = rest;
  } else {
    read_joined_name(first, memory);
  }
  memory.properties = next_token(word);
  memory.kind = next_token(word);
  memory.tag = next_token(word);
  if (!is_flags(word)) memory.strides = next_token(word);
  if (memory.tag == "grouped") memory.group_count = next_token(word);
  while (!word.empty() && !is_flags(word)) next_token(word);  // vendors' kinds say more
  memory.flags = word;
  return memory;
}

std::vector<Memory> parse_memories(std::string_view mds) {
  std::vector<Memory> memories;
  for (const std::string_view word : words(mds)) {
    const Memory memory = parse_memory(word);
    if (word.starts_with("fmt:") && !memories.empty()) {
      memories.back().tag = memory.tag;
    } else {
      memories.push_back(memory);
    }
  }
  return memories;
}

Memory find_memory(std::string_view mds, std::string_view name) {
  const std::vector<Memory> memories = parse_memories(mds);
  const auto found = std::ranges::find(memories, name, &Memory::name);
  return found != memories.end() ? *found : Memory();
}

bool may_broadcast(std::string_view mds) { return contains(mds, ":0x") || contains(mds, "x0"); }

model::Dims stored_dims(const Memory& memory, const model::Dims& dims) {
  const auto strides = model::parse_tensors(memory.strides);
  return strides && memory.tag != "grouped" ? model::stored_dims(dims, strides->front()) : dims;
}

int rank_of(std::string_view tag) {
  if (tag == "any" || tag == "undef" || tag == "blocked") return 0;
  return static_cast<int>(consume_while(tag, is_letter).size());
}

}  // namespace perfhost::onednn
