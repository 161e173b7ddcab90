#include "instruction.hpp"

#include <algorithm>
#include <map>
#include <perfhost/model/accuracy.hpp>
#include <perfhost/model/classify.hpp>
#include <perfhost/model/collectives.hpp>
#include <perfhost/model/data_types.hpp>

#include "common/base/text.hpp"
#include "common/model/operators.hpp"
#include "common/model/work.hpp"
#include "products.hpp"

namespace perfhost::xla {
namespace {

namespace op = model::op;
using Instructions = std::vector<const Instruction*>;

/// `list` has a space at each end.
bool is_listed(std::string_view opcode, std::string_view list) {
  return contains(list, ' ' + std::string(opcode) + ' ');
}

bool is_collective(std::string_view opcode) {
  if (!consume_suffix(opcode, "-start")) consume_suffix(opcode, "-done");
  return is_listed(opcode,
                   " all-reduce all-gather reduce-scatter all-to-all ragged-all-to-all "
                   "collective-permute collective-broadcast send recv ");
}

bool takes_a_part(std::string_view opcode) {
  return is_listed(opcode, " slice dynamic-slice gather ");
}

bool only_moves(std::string_view opcode) {
  return takes_a_part(opcode) ||
         is_listed(opcode,
                   " parameter constant tuple get-tuple-element bitcast reshape copy transpose "
                   "convert concatenate pad reverse dynamic-update-slice ");
}

std::string op_for(std::string_view opcode) {
  if (is_collective(opcode)) return std::string(model::collective_named(opcode));
  if (opcode == "copy-start" || opcode == "copy-done") return std::string(op::transfer);
  if (opcode == "copy") return std::string(op::reorder);
  if (opcode == "reduce-window") return std::string(op::pooling);
  if (opcode == "broadcast" || opcode == "iota") return "fill";  // not the collective
  if (opcode.starts_with("dynamic-") && opcode.ends_with("slice")) return std::string(op::slice);
  if (is_listed(opcode, " select compare exponential exponential-minus-one log-plus-one and or "))
    return std::string(op::eltwise);
  return model::op_of(model::Framework::xla, opcode);
}

/// A fusion without a product is named after the costliest kind of instruction in it.
std::string op_of_fusion(const Instructions& body) {
  for (const std::string_view opcode : {"all-reduce", "all-gather", "reduce-scatter", "custom-call",
                                        "sort", "scatter", "gather", "reduce-window", "reduce"}) {
    if (std::ranges::count(body, opcode, &Instruction::opcode) > 0) return op_for(opcode);
  }
  const bool moves = std::ranges::all_of(body, only_moves, &Instruction::opcode);
  return std::string(moves ? op::reorder : op::eltwise);
}

/// The instruction itself, or for a fusion all that it holds.
Instructions contents_of(const Program& program, const Instruction& instruction) {
  Instructions all{&instruction};
  std::vector<const Computation*> entered;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Computation* body = all[i]->opcode == "fusion" ? program.body_of(*all[i]) : nullptr;
    if (body == nullptr) continue;
    if (is_among(body, entered)) throw model::Uncountable::unreadable();
    entered.push_back(body);
    for (const auto& [id, inner] : body->instructions) all.push_back(&inner);
  }
  std::erase_if(all, [](const Instruction* each) { return each->opcode == "fusion"; });
  return all;
}

double bytes_of(const std::vector<Tensor>& tensors) {
  std::vector<model::Tensor> counted;
  for (const auto& [dims, type] : tensors) counted.push_back({model::product(dims), type});
  return model::readable(model::bytes_of(counted));
}

/// An update is made in place, so only its part is written.
double bytes_written(const Instruction& instruction) {
  const Instructions operands = instruction.operands();
  const bool updates = instruction.opcode == "dynamic-update-slice" && operands.size() > 1;
  return bytes_of((updates ? *operands[1] : instruction).results());
}

/// Of the values that `users` take from `inputs`: of one that they only slice, the slices.
double bytes_read(const Instructions& inputs, const Instructions& users) {
  std::map<const Instruction*, double> taken;
  for (const Instruction* input : inputs) taken[input] = 0;
  for (const Instruction* user : users) {
    for (bool is_first = true; const Instruction* operand : user->operands()) {
      const bool is_whole = !std::exchange(is_first, false);
      const auto input = taken.find(operand);
      if (input == taken.end() || (!is_whole && user->opcode == "dynamic-update-slice")) continue;
      const Instruction& part = !is_whole && takes_a_part(user->opcode) ? *user : *operand;
      input->second =
          std::min(input->second + bytes_of(part.results()), bytes_of(operand->results()));
    }
  }
  double bytes = 0;
  for (const Instruction* input : inputs) bytes += std::exchange(taken[input], 0);
  return bytes;
}

double traffic_of(const Program& program, const Instruction& instruction) {
  const Computation* body = instruction.opcode == "fusion" ? program.body_of(instruction) : nullptr;
  if (body == nullptr) {
    const double read = bytes_read(instruction.operands(), {&instruction});
    if (instruction.opcode != "custom-call") return read + bytes_written(instruction);
    return read + bytes_of({instruction.results().front()});  // the rest is scratch
  }
  Instructions parameters;
  Instructions users;
  for (const auto& [id, inner] : body->instructions)
    (inner.opcode == "parameter" ? parameters : users).push_back(&inner);
  const auto root = body->instructions.find(body->root);
  return bytes_read(parameters, users) +
         bytes_written(root != body->instructions.end() ? root->second : instruction);
}

void set_products(const std::vector<Product>& products, XlaKernel& kernel) {
  const Product& main = *std::ranges::max_element(products, {}, &Product::flops);
  kernel.op = main.op;
  kernel.direction = main.direction;
  kernel.src_dtype = main.src_type;
  kernel.wei_dtype = main.wei_type;
  kernel.dst_dtype = main.dst_type;
  kernel.dtype = model::dtype_class(main.src_type);
  if (products.size() == 1) kernel.shape = main.shape;
  kernel.work.flops = 0;
  for (const Product& product : products) *kernel.work.flops += product.flops;
}

std::vector<Tensor> inputs_of(const Instruction& instruction) {
  std::vector<Tensor> inputs;
  for (const Instruction* operand : instruction.operands())
    std::ranges::move(operand->results(), std::back_inserter(inputs));
  return inputs;
}

void describe_work(const Program& program, const Instruction& instruction, XlaKernel& kernel) {
  const Instructions contents = contents_of(program, instruction);
  if (instruction.opcode == "fusion") kernel.op = op_of_fusion(contents);
  std::vector<Product> products;
  for (const Instruction* each : contents) {
    if (auto product = product_of(*each)) products.push_back(std::move(*product));
  }
  const std::vector<Tensor> results = instruction.results();
  if (!results.empty()) kernel.dst_dtype = results.front().type;
  if (!products.empty()) {
    set_products(products, kernel);
  } else if (is_collective(instruction.opcode)) {
    if (instruction.opcode.ends_with("-done")) return;
    // The result of a start holds the inputs too, before the outputs.
    const double input = bytes_of(inputs_of(instruction));
    const double output =
        bytes_of(results) - (instruction.opcode == "all-gather-start" ? input : 0);
    const double whole = kernel.op == op::all_gather ? output : input;
    if (whole < 0x1p62) kernel.work.message_bytes = static_cast<std::int64_t>(whole);
    return;
  } else if (kernel.op == "custom_call" || instruction.opcode == "custom-call") {
    kernel.work.operands = model::format_operands(inputs_of(instruction));
    return;  // it may multiply, so that its bytes alone would mislead
  } else if (kernel.op == op::transfer || results.empty()) {
    return;
  } else if (kernel.op == op::eltwise || kernel.op == op::reorder) {
    kernel.shape = model::format_dims(results.front().dims);
  }
  kernel.work.bytes = traffic_of(program, instruction);
}

/// `Dense_0` of `transpose(jvp(Dense_0))`; empty for a part that JAX itself adds.
std::string_view scope_in(std::string_view part) {
  while (contains(part, "(") && consume_suffix(part, ")")) {
    const auto [transform, inner] = cut(part, '(');
    if (transform == "jit" || transform == "pjit") return {};
    part = inner;
  }
  const bool is_control =
      part.starts_with("branch_") ||
      is_listed(part,
                " while body cond closed_call checkpoint remat "
                "rematted_computation custom_jvp_call custom_vjp_call shard_map ");
  return is_control || contains(part, "->") ? "" : part;
}

}  // namespace

void describe_instruction(const Program& program, const Instruction& instruction,
                          XlaKernel& kernel) {
  kernel.native_op =
      instruction.opcode == "fusion" ? cut(instruction.name, '.').before : instruction.opcode;
  kernel.op = op_for(instruction.opcode);
  if (instruction.opcode == "custom-call") {
    kernel.native_op = instruction.custom_call_target();
    const auto category = model::category_of_kernel(kernel.native_op);
    if (category == model::Category::attention) kernel.op = op::sdpa;
  }
  if (holds_others(instruction.opcode)) {
    kernel.category = name_of(model::Category::overhead);
    return;
  }
  try {
    describe_work(program, instruction, kernel);
  } catch (const model::Uncountable&) {
    kernel.work = {};
    kernel.shape.clear();
  }
}

void describe_by_name(std::string_view name, std::string_view hlo_category, XlaKernel& kernel) {
  std::string_view opcode = hlo_category.empty() ? cut(name, '.').before : hlo_category;
  consume(opcode, "wrapped_");
  if (opcode.starts_with("conv_general") || opcode == "convolution fusion") opcode = "convolution";
  if (opcode.starts_with("dot_general")) opcode = "dot";
  if (opcode.ends_with("fusion")) opcode = "fusion";
  kernel.native_op = opcode == "fusion" ? cut(name, '.').before : opcode;
  kernel.op = op_for(opcode);
  if (holds_others(opcode)) kernel.category = name_of(model::Category::overhead);
}

void set_op_name(std::string_view op_name, XlaKernel& kernel) {
  op_name = cut(cut(op_name, '[').before, ':').before;  // parameters, or a type, may follow
  kernel.op_name = op_name;
  if (contains(op_name, "jvp("))
    kernel.training_pass = contains(op_name, "transpose(jvp(") ? "backward" : "forward";
  if (!contains(op_name, "/")) return;
  for (const std::string_view part : split(cut_last(op_name, '/').before, '/')) {
    if (const std::string_view scope = scope_in(part); !scope.empty())
      append_item(kernel.module_path, "/", kernel.module = scope);
  }
}

}  // namespace perfhost::xla
