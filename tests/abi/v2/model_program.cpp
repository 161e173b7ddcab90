// Uses what release 2 added to the parts of the SDK that need no host, and prints the checks that
// fail.
#include <cstdio>
#include <perfhost/model/accuracy.hpp>
#include <perfhost/model/category.hpp>
#include <perfhost/model/classify.hpp>
#include <perfhost/model/collectives.hpp>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/operations.hpp>
#include <perfhost/model/shapes.hpp>
#include <perfhost/model/span.hpp>
#include <perfhost/model/step.hpp>
#include <perfhost/origin.hpp>
#include <perfhost/tasks.hpp>
#include <perfhost/text.hpp>

#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__)

namespace {
using namespace perfhost::model;

int checks = 0;

void check(bool holds, const char* claim) {
  ++checks;
  if (!holds) std::printf("false: %s\n", claim);
}

void words() {
  CHECK(name_of(Accuracy::lower_bound) == "lower_bound" && accuracy_named("") == Accuracy::exact);
  CHECK(combined(Accuracy::lower_bound, Accuracy::upper_bound) == Accuracy::estimate);
  CHECK(category_named("attention") == Category::attention && category_names[0] == "matmul");
  CHECK(name_of(Category::data_movement) == "data_movement");
  CHECK(span_kind_named("operator") == SpanKind::op && span_kind_names[0] == "step");
  CHECK(is_mark(SpanKind::annotation) && !is_mark(SpanKind::launch));
  CHECK(is_outside_steps(phase::setup) && is_outside_steps(phase::stray));
}

void kinds_of_work() {
  CHECK(find_operation(op::sdpa)->category == Category::attention && std::size(operations) > 0);
  CHECK(operation_spelled(spelling_of("CONV_2D"))->name == op::convolution);
  CHECK(has_category(op::inner_product, Category::matmul) && is_convolution(op::deconvolution));
  CHECK(multiplies(op::moe) && !multiplies(op::eltwise));
  CHECK(category_of_kernel("ampere_sgemm_128x64_tn") == Category::matmul);
  CHECK(category_of_op(op::softmax).has_value());
  CHECK(category_of(op::matmul, "", "") == Category::matmul);
  CHECK(is_copy("Memcpy HtoD") && is_host_transfer("Memcpy HtoD") && runs_in_tf32("gemm_tf32"));
  CHECK(collective_named("nccl:_all_gather_base") == op::all_gather);
  CHECK(makes_ranks_meet(op::all_to_all) && !makes_ranks_meet(op::broadcast));
  CHECK(bus_factor(op::all_reduce, 4) == 1.5 && bus_factor(op::reduce_scatter, 4) == 0.75);
}

void types() {
  CHECK(find_data_type("f8_e4m3")->bits == 8 && bits_of("bf16") == 16 && std::size(data_types) > 0);
  CHECK(stored_bits_of("q4_K") == 4.5 && std::size(block_types) > 0);
  CHECK(dtype_class("u8") == "int8" && is_complex("c32") && rated_class("c32") == "f32");
}

void shapes() {
  CHECK(format_dims({2, 3}) == "2x3" && format_tensors({{2, 3}, {1, 3}}) == "2x3:1x3");
  CHECK(format_gemm(1, 2, 3, 4) == "2x4:4x3");
  CHECK(format_attention({2, 8}, {3, 8}, {3, 4}) == "2x8:8x3:3x4");
  CHECK(format_attention(PackedAttention{6, 9, 32, 8, 128, 128, 24}) ==
        "tq6tk9_hq32hk8_dk128dv128_pairs24");
  CHECK(format_experts(Experts{16, 2048, 768, 128, 8}) == "mb16ic2048oc768_experts128topk8");
  CHECK(format_operands({Operand{{8, 64}, "bf16"}, Operand{Dims{64}}}) == "8x64:bf16 64");
  const Axis axis{.input = 9, .output = 4, .kernel = 3, .stride = 2, .dilation = 0, .padding = 0};
  CHECK(output_size(axis, 0) == 4 && transposed_output_size(axis, 0) == 19);
  const Convolution layer{.mb = 1, .g = 2, .ic = 4, .oc = 8, .axes = {axis}};
  CHECK(format_convolution(layer) == "g2mb1_ic4oc8_iw9ow4kw3sw2dw0pw0" && axis_letters == "dhw");
  CHECK(format_pooling(layer) == "mb1ic4_iw9ow4kw3sw2dw0pw0");
}

void others() {
  CHECK(perfhost::count_newlines("a\nb\n") == 2 && perfhost::Origin().name.empty());
  std::size_t sum = 0;
  perfhost::Tasks().for_each(4, [&](std::size_t i) { sum += i; });
  CHECK(sum == 6);
}

}  // namespace

int main() {
  for (const auto group : {words, kinds_of_work, types, shapes, others}) group();
  std::printf("%d checks\n", checks);
}
