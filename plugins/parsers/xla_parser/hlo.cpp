#include "hlo.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace perfhost::xla {
namespace {

using protobuf::Message;

std::string_view type_numbered(std::int64_t number) {
  static constexpr std::pair<int, std::string_view> types[]{
      {1, "boolean"},  {2, "s8"},       {3, "s16"},      {4, "s32"},      {5, "s64"},
      {6, "u8"},       {7, "u16"},      {8, "u32"},      {9, "u64"},      {10, "f16"},
      {11, "f32"},     {12, "f64"},     {15, "c32"},     {16, "bf16"},    {18, "c64"},
      {19, "f8_e5m2"}, {20, "f8_e4m3"}, {21, "s4"},      {22, "u4"},      {23, "f8_e4m3"},
      {24, "f8_e5m2"}, {25, "f8_e4m3"}, {28, "f8_e4m3"}, {29, "f8_e3m4"}, {32, "f4_e2m1"},
      {33, "e8m0"}};
  for (const auto& [known, name] : types) {
    if (known == number) return name;
  }
  return {};
}

void add_tensors(Message shape, int depth, std::vector<Tensor>& tensors) {
  constexpr std::int64_t tuple = 13;
  constexpr std::int64_t token = 17;
  constexpr int max_depth = 32;
  const std::int64_t type = shape.integer(2);
  if (type == tuple) {
    if (depth == max_depth) throw protobuf::Damaged("a tuple lies within too many others");
    shape.for_each(
        4, [&](std::string_view member) { add_tensors(Message(member), depth + 1, tensors); });
  } else if (type != token) {
    tensors.push_back({shape.integers(3), type_numbered(type)});
    if (std::ranges::any_of(tensors.back().dims, [](std::int64_t size) { return size < 0; }))
      tensors.back() = {};  // a size without a bound
  }
}

}  // namespace

std::vector<Tensor> Instruction::results() const {
  std::vector<Tensor> tensors;
  add_tensors(fields.message(3), 0, tensors);
  return tensors;
}

std::vector<const Instruction*> Instruction::operands() const {
  std::vector<const Instruction*> all;
  for (const std::int64_t id : fields.integers(36)) {
    const auto found = computation->instructions.find(id);
    if (found == computation->instructions.end())
      throw protobuf::Damaged("an instruction has an operand that does not exist");
    all.push_back(&found->second);
  }
  return all;
}

Program::Program(std::string_view hlo_proto) {
  const Message module = Message(hlo_proto).message(1);
  name_ = module.text(1);
  module.for_each(3, [&](std::string_view bytes) {
    const Message fields(bytes);
    Computation& computation = computations_[fields.integer(5)];
    computation.root = fields.integer(6);
    fields.for_each(2, [&](std::string_view text) {
      const Message own(text);
      const Instruction instruction{own.text(1), own.text(2), own, &computation};
      by_name_[instruction.name] =
          &computation.instructions.emplace(own.integer(35), instruction).first->second;
    });
  });
}

const Instruction* Program::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found != by_name_.end() ? found->second : nullptr;
}

const Computation* Program::body_of(const Instruction& caller) const {
  const std::vector<std::int64_t> called = caller.fields.integers(38);
  const auto found = called.empty() ? computations_.end() : computations_.find(called.front());
  return found != computations_.end() ? &found->second : nullptr;
}

Halves split_title(std::string_view title) {
  return consume_suffix(title, ")") ? cut_last(title, '(') : Halves{title, {}};
}

void Programs::add(std::string_view title, std::string_view hlo_proto) {
  const auto [module, id] = split_title(title);
  if (id.empty()) return;
  Entry& entry = by_id_.emplace(std::piecewise_construct, std::tuple(id), std::tuple())->second;
  entry.module = module;
  entry.hlo_proto = hlo_proto;
}

const Program* Programs::find(std::string_view module, std::string_view program_id) {
  for (auto [at, end] = by_id_.equal_range(program_id); at != end; ++at) {
    Entry& entry = at->second;
    if (!module.empty() && module != entry.module) continue;
    return entry.program ? &*entry.program : &entry.program.emplace(entry.hlo_proto);
  }
  return nullptr;
}

}  // namespace perfhost::xla
