#include "support/run.hpp"

namespace perfhost::test::onednn_normalizer_test {

TEST(OnednnNormalizer, ThreeGenerationsAgree) {
  const std::string start = "exec,cpu,matmul,ref,undef,";
  const std::string log =
      "dnnl_verbose," + start + "src_f8_e4m3::blocked:ab:f0 bia_undef::undef::f0," +
      "scratchpad_mode:user;zero_points:'src:0:3_wei:2';post_ops:'sum;eltwise_clip:0:6;';,,m1n2k3,"
      "1\n" +
      "onednn_verbose," + start + "src_f8_e4m3::blocked:ab::f0 bia_undef::undef:::," +
      "attr-scratchpad:user attr-zero-points:src:0+wei:2 attr-post-ops:sum+eltwise_clip:0:6 "
      ",,1x3:3x2,1\n" +
      "onednn_verbose,v1,primitive," + start + "src:f8_e4m3::blocked:ab::f0 bia:undef::undef:::," +
      "attr-post-ops:sum:1+eltwise_clip:0:6 attr-scratchpad:user "
      "attr-zero-points:src:0:s32+wei:2:s32,,1x3:3x2,1\n";
  const Table table = run_on_text(stage("onednn_parser") + stage("onednn_normalizer"), log).csv();
  ASSERT_EQ(table.size(), 3U);
  EXPECT_THAT(table.column("normal_mds"),
              testing::Each("src:f8_e4m3::blocked:ab::f0 bia:undef::undef:::f0"));
  EXPECT_THAT(table.column("normal_attrs"),
              testing::Each("attr-post-ops:sum+eltwise_clip:0.0:6.0 attr-scratchpad:user "
                            "attr-zero-points:src:0:s32+wei:2:s32"));
}

}  // namespace perfhost::test::onednn_normalizer_test
