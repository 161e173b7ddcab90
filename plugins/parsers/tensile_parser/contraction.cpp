#include "contraction.hpp"

#include <perfhost/model/data_types.hpp>

namespace perfhost::rocm::tensile {
namespace {

/// Tensile's letters for types, the longer before the shorter.
constexpr std::pair<std::string_view, std::string_view> type_letters[]{
    {"4xi8", "i8"}, {"I8", "i8"}, {"F8N", "f8"}, {"B8N", "bf8"}, {"F8", "f8"}, {"B8", "bf8"},
    {"F4", "f4"},   {"F6", "f6"}, {"B6", "f6"},  {"S", "s"},     {"D", "d"},   {"H", "h"},
    {"B", "bf16"},  {"C", "c"},   {"Z", "z"},    {"X", "xf32"},  {"I", "i32"}};

/// Empty unless all of the token is types.
std::vector<std::string_view> types_in(std::string_view token) {
  std::vector<std::string_view> types;
  while (!token.empty()) {
    const auto* found = std::ranges::find_if(
        type_letters, [&](const auto& entry) { return consume(token, entry.first); });
    if (found == std::end(type_letters)) return {};
    types.push_back(found->second);
  }
  return types;
}

/// `BBS` is input, output and compute type, and `F8B8BS` has one for each input. `SB` has one type,
/// then B for beta, then H if the sums are f32.
void add_types(Arguments& call, std::string_view token) {
  const std::vector<std::string_view> types = types_in(token);
  if (types.empty()) return;
  if (types.size() < 3 || types.size() > 4 || token.ends_with("BH")) {
    call.add("precision", types.front());
    if (types.front() == "i8") call.add("d_type", "i32");
    return;
  }
  call.add("a_type", types.front());
  call.add("b_type", types[types.size() - 3]);
  call.add("d_type", types[types.size() - 2]);
  call.add("compute_type", types.back());
}

/// Inputs that are converted for the multiply get a token of their own, as in `F8H_HHS`; the result
/// is then the type that they are converted to.
std::string_view add_named_types(Arguments& call, const std::vector<std::string_view>& parameters) {
  if (parameters.empty()) return {};
  const auto stored = types_in(parameters[0]);
  const auto multiplied = types_in(parameters.size() > 1 ? parameters[1] : "");
  if (stored.size() != 2 || multiplied.size() < 3) {
    add_types(call, parameters[0]);
    return {};
  }
  add_types(call, parameters[1]);
  call.add("a_type", stored[0]);
  call.add("b_type", stored[1]);
  return multiplied.front();
}

/// An operand such as `Alik` lists its indices from the fastest on. A is not transposed if it
/// starts with i, and B is if it starts with j. A closing C conjugates it.
void add_transposes(Arguments& call, std::string_view a, std::string_view b) {
  call.add("transa", a.starts_with("Ai") ? "N" : (a.ends_with('C') ? "C" : "T"));
  call.add("transb", !b.starts_with("Bj") ? "N" : (b.ends_with('C') ? "C" : "T"));
}

/// Finds `A..._B...` in a name, and gives the parts after them.
std::vector<std::string_view> read_operands(Arguments& call, std::string_view name) {
  std::vector<std::string_view> parts = split(name, '_');
  const auto a = std::ranges::adjacent_find(parts, [](std::string_view x, std::string_view y) {
    return x.size() > 2 && x[0] == 'A' && x[1] >= 'i' && y.size() > 2 && y[0] == 'B' && y[1] >= 'i';
  });
  if (a == parts.end()) return {};
  add_transposes(call, a[0], a[1]);
  parts.erase(parts.begin(), a + 2);
  return parts;
}

}  // namespace

BlasKernel describe_contraction(const std::vector<std::string_view>& sizes,
                                std::string_view kernel_name, std::string_view operation,
                                Arguments call, const TypeOption& type) {
  read_operands(call, operation);
  const std::vector<std::string_view> parameters = read_operands(call, kernel_name);
  const std::string_view multiplied = add_named_types(call, parameters);
  std::string isa;
  for (std::string_view parameter : parameters) {
    if (parameter == "MX") call.add("compute_type", "xf32");
    if (consume(parameter, "ISA") && parameter != "000") isa = "gfx" + std::string(parameter);
  }
  type.apply(call);

  const bool is_gemm = sizes.size() == 3 || sizes.size() == 4;
  call.add("function", is_gemm ? "matmul" : "contraction");
  if (is_gemm) {
    call.add("m", sizes[0]);
    call.add("n", sizes[1]);
    call.add("batch_count", sizes.size() == 4 ? sizes[2] : "1");
    call.add("k", sizes.back());
  }
  BlasKernel kernel = describe_call("tensile", call);
  if (!is_gemm) {
    for (const std::string_view size : sizes) kernel.problem.append(" ").append(size);
  }
  if (!operation.empty()) kernel.native_op = operation;
  if (!multiplied.empty()) kernel.dtype = model::dtype_class(memory_type(multiplied));
  kernel.name = kernel_name;
  kernel.isa = isa == "gfx9010" ? "gfx90a" : isa;
  return kernel;
}

}  // namespace perfhost::rocm::tensile
