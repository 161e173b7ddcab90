#include "support/run.hpp"

namespace perfhost::test::tunableop_parser_test {

TEST(Tunableop, CountsEachKindOfGemm) {
  const Table rows = run_on_file(stage("auto"), sample("tunableop_results_synthetic.csv")).csv();
  EXPECT_THAT(rows.column("dtype"), ElementsAre("f16", "f32", "bf16", "f8"));
  EXPECT_THAT(rows.column("time_ms"), ElementsAre("0.02", "0.01", "0.004", "0.008"));
  EXPECT_EQ(rows.sum("flops"), 1.212e10 + (2 * 8 * 64 * 32 * 16) + (2 * 1024 * 16 * 2048));
  EXPECT_THAT(rows.column("lda"), ElementsAre("2000", "", "64", "2048"));
  EXPECT_EQ(rows.text(3, "dst_dtype"), "bf16");
  EXPECT_EQ(rows.text(0, "solution_index"), "111");
}

TEST(Tunableop, GivesNoTimeWhereNoneWasMeasured) {
  const std::string gemm = "GemmTunableOp_float_NN,nn_5_4_3";
  const Result result =
      run_on_text(stage("auto"), gemm + "\n" + gemm + ",Default,0\n" + gemm +
                                     ",Gemm_Roc\nGemmTunableOp_float_NN,nn_5_4\n");
  EXPECT_THAT(result.csv().column("time_ms"), ElementsAre("", ""));
  EXPECT_THAT(result.err, HasSubstr("row without a time"));
  EXPECT_THAT(result.err, HasSubstr("unreadable sizes"));
}

}  // namespace perfhost::test::tunableop_parser_test
