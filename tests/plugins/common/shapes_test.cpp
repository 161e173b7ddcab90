#include <perfhost/model/data_types.hpp>

#include "common/model/convolution.hpp"
#include "common/model/dims.hpp"
#include "support/run.hpp"

namespace perfhost::test::shapes_test {

using namespace model;

TEST(Shapes, WritesGemms) {
  EXPECT_EQ(format_gemm(1, 2, 3, 4), "2x4:4x3");
  EXPECT_EQ(format_gemm(5, 2, 3, 4), "5x2x4:5x4x3");
  EXPECT_EQ(format_dims({}), "1");
}

TEST(Shapes, ReadsOnlyWholeTensors) {
  EXPECT_EQ(parse_tensors("2x3:7"), (std::vector<Dims>{{2, 3}, {7}}));
  for (const char* bad : {"", "2x", "2x3:", "*x4", "2x-3", "99999999999999999999"}) {
    EXPECT_FALSE(parse_tensors(bad)) << bad;
  }
}

TEST(Shapes, Broadcasts) {
  EXPECT_EQ(broadcast({3, 1}, {2, 1, 5}), (Dims{2, 3, 5}));
  EXPECT_EQ(broadcast({1}, {0}), Dims{0});
  EXPECT_FALSE(broadcast({2}, {3}));
}

TEST(Shapes, WritesConvolutionsAsOneDnnDoes) {
  for (const char* shape :
       {"g2mb1_ic4oc4_iw8ow8kw3sw1dw1pw2", "mb1_ic3oc64_ih224oh112kh7sh2dh0ph3_iw9ow5kw1sw2dw0pw-1",
        "mb1_ic2oc4_id4od4kd3sd1dd0pd1_ih5oh5kh3sh1dh0ph1_iw6ow6kw3sw1dw0pw1"}) {
    EXPECT_EQ(format_convolution(parse_convolution(shape).value()), shape);
  }
  EXPECT_EQ(format_pooling({.mb = 2, .ic = 8, .axes = {{4, 2, 2, 2}}}),
            "mb2ic8_iw4ow2kw2sw2dw0pw0");
  EXPECT_EQ(format_convolution({}), "");
}

TEST(Shapes, RefusesImpossibleConvolutions) {
  for (const char* bad : {"mb1_ic3oc4", "g2mb1_ic3oc4_iw8ow8kw1", "g0mb1_ic2oc4_iw8ow8kw1",
                          "mb1_ic2oc4_iw8ow8kw1sw0", "mb1ic2oc4ih5oh5kh3", "2x3:3x4"}) {
    EXPECT_FALSE(parse_convolution(bad)) << bad;
  }
}

TEST(Shapes, FindsOutputSizes) {
  EXPECT_EQ(output_size({.input = 224, .kernel = 7, .stride = 2, .padding = 3}, 3), 112);
  EXPECT_EQ(output_size({.input = 8, .kernel = 3, .dilation = 1}, 0), 4);
  EXPECT_FALSE(output_size({.input = 2, .kernel = 3}, 0));
  EXPECT_FALSE(output_size({.input = 8, .stride = 0}, 0));
}

TEST(Shapes, KnowsDataTypes) {
  EXPECT_EQ(bits_of("f8_e4m3"), 8);
  EXPECT_EQ(bits_of("u4"), 4);
  EXPECT_EQ(bits_of("c64"), 128);
  EXPECT_FALSE(bits_of("undef"));
  EXPECT_EQ(dtype_class("u8"), "int8");
  EXPECT_EQ(dtype_class("s32"), "");
}

}  // namespace perfhost::test::shapes_test
