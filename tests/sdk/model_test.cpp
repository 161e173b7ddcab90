#include <perfhost/model/classify.hpp>
#include <perfhost/model/data_types.hpp>
#include <perfhost/model/shapes.hpp>
#include <set>

#include "support/run.hpp"

namespace perfhost::test::model_test {

std::string_view category(std::string_view op, std::string_view impl = "",
                          std::string_view name = "") {
  return name_of(model::category_of(op, impl, name));
}

TEST(Operations, HaveDistinctNamesAndSpellings) {
  std::set<std::string_view> names;
  std::set<std::string_view> spellings;
  for (const model::Operation& operation : model::operations) {
    EXPECT_TRUE(names.insert(operation.name).second) << operation.name;
    for (const std::string_view word : words(operation.spellings)) {
      EXPECT_TRUE(spellings.insert(word).second) << word;
      EXPECT_EQ(model::spelling_of(word), word);
    }
  }
  for (const auto& [kind, all] : detail::operator_words) {
    for (const std::string_view word : words(all))
      EXPECT_TRUE(spellings.insert(word).second) << word;
  }
}

TEST(Categories, FollowTheOpFirst) {
  EXPECT_EQ(category("inner_product"), "matmul");
  EXPECT_EQ(category("convolution", "gemm:jit"), "convolution");
  EXPECT_EQ(category("sdpa"), "attention");
  EXPECT_EQ(category("reduce"), "communication");
  EXPECT_EQ(category("reduction"), "reduction");
  EXPECT_EQ(category("Conv2D"), "convolution");
  EXPECT_EQ(category("embedding_dense_backward"), "embedding");
  EXPECT_EQ(category("vllm_moe_forward", "nvjet_tst_128x256"), "moe");
  EXPECT_EQ(category("empty_strided"), "overhead");
}

TEST(Categories, ThenFollowTheKernelsName) {
  for (const auto& [name, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"ncclDevKernel_Generic_4", "communication"},
           {"triton_poi_fused_addmm_layer_norm_1", "elementwise"},
           {"sm80_xmma_fprop_implicit_gemm_tf32", "convolution"},
           {"Cijk_Alik_Bljk_BBS_BH_MT256x128x64", "matmul"},
           {"void flash_fwd_kernel<64>", "attention"},
           {"reshape_and_cache_flash_kernel", "data_movement"},
           {"Memcpy HtoD (Pageable -> Device)", "transfer"},
           {"Memcpy DtoD (Device -> Device)", "data_movement"},
           {"multi_tensor_apply_kernel", "optimizer"},
           {"my_kernel", "other"}}) {
    EXPECT_EQ(category("unattributed", name, name), expected) << name;
    EXPECT_EQ(category("", "", name), expected) << name;
  }
  EXPECT_EQ(category("autograd", "cutlass_80_tensorop_s1688gemm"), "matmul");
}

TEST(Categories, IgnoreTheNameOfALayer) {
  EXPECT_EQ(category("my_op", "", "/encoder/attention/MyOp"), "other");
  EXPECT_EQ(category("", "", ""), "other");
}

TEST(DataTypes, IncludeTheNarrowFloats) {
  EXPECT_EQ(model::dtype_class("f4_e2m1"), "f4");
  EXPECT_EQ(model::dtype_class("f6_e3m2"), "f6");
  EXPECT_EQ(model::rated_class("c64"), "f64");
  EXPECT_EQ(model::rated_class("u8"), "int8");
  EXPECT_TRUE(model::is_complex("c32"));
  EXPECT_FALSE(model::is_complex("custom"));
}

TEST(ShapeWriters, GiveWhatTheExtractorsCount) {
  // ConvTranspose2d(kernel 3, stride 2, padding 1, output_padding 1) doubles its input.
  EXPECT_EQ(model::transposed_output_size({.input = 8, .kernel = 3, .stride = 2, .padding = 1}, 1),
            16);
  const std::string shape = model::format_attention({2, 4, 16, 8}, {2, 4, 32, 8}, {2, 4, 32, 8});
  const Table rows = run_on_text(stage("csv_parser") + stage("gemm_shape_extractor"),
                                 "op,shape,time_ms\nsdpa," + shape + ",1\n")
                         .csv();
  EXPECT_EQ(rows.number(0, "macs"), 2 * (2 * 4 * 16 * 32 * 8));
}

}  // namespace perfhost::test::model_test
