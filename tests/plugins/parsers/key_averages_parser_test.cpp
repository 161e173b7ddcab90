#include "support/run.hpp"

namespace perfhost::test::key_averages_parser_test {

const std::string cuda_header =
    "Name Self CPU % Self CPU CPU total % CPU total CPU time avg Self CUDA Self CUDA % CUDA total "
    "CUDA time avg CPU Mem Self CPU Mem # of Calls Input Shapes\n";
const std::string addmm =
    "aten::addmm 100.00% 1.000ms 100.00% 1.000ms 500.000us 6.000ms 100.00% 6.000ms 3.000ms 0 b "
    "1.50 Kb 2 "
    "[[16], [8, 32], [32, 16], [], []]\n";

std::string kernel(const std::string& name, const std::string& time) {
  return name + " 0.00% 0.000us 0.00% 0.000us 0.000us " + time + " 50.00% " + time +
         " 1.000ms 0 b 0 b 2 []\n";
}

TEST(KeyAverages, GivesSelfTimesAndTheFlopsOfProducts) {
  const Result result = run_on_file(stage("auto"), sample("key_averages_block.txt"));
  const Table rows = result.csv();
  EXPECT_NEAR(rows.where("name", "aten::addmm").sum("time_ms", "calls"), 373.470, 1e-9);
  EXPECT_NEAR(rows.sum("flops", "calls"), 3'623'878'656.0 + 100'663'296, 1);
  EXPECT_EQ(rows.text(0, "iterations"), "2");
  EXPECT_THAT(result.err, Not(HasSubstr("row_limit")));
}

TEST(KeyAverages, ReadsMarkdownAndSaysWhatIsMissing) {
  const Result result =
      run_on_text(stage("auto"),
                  "Here is my profile:\n| Name | Self CPU % | Self CPU | CPU total % | CPU total | "
                  "CPU time avg | # of Calls |\n"
                  "| --- | --- | --- | --- | --- | --- | --- |\n"
                  "| `aten::add_` | 78.00% | 7.800s | 78.00% | 7.800s | 1.950s | 4 |\n"
                  "| aten::gelu | 20.00% | 2.000s | 20.00% |\nSelf CPU time total: 10.000s\n");
  EXPECT_THAT(result.csv().column("name"), ElementsAre("aten::add_"));
  EXPECT_EQ(result.csv().number(0, "time_ms"), 1950);
  EXPECT_THAT(result.err, HasSubstr("row that does not fit its header"));
  EXPECT_THAT(result.err, HasSubstr("hold 78% of its 10000 ms"));
}

TEST(KeyAverages, CountsAKernelsTimeOnce) {
  const Table rows =
      run_on_text(stage("auto", "dtype = 'bf16'"),
                  cuda_header + addmm + kernel("void gemm<a, b>(int)", "6.000ms") +
                      kernel("forward", "7.000ms") +
                      "Self CPU time total: 1.000ms\nSelf CUDA time total: 6.000ms\n")
          .csv();
  EXPECT_THAT(rows.column("scope"), ElementsAre("host", "device"));
  EXPECT_THAT(rows.column("time_ms"), ElementsAre("0.5", "3"));
  EXPECT_THAT(rows.column("shape"), ElementsAre("", "8x32:32x16"));
  EXPECT_EQ(rows.text(1, "dtype"), "bf16");
}

TEST(KeyAverages, TakesTheKernelsWhereOperatorsExplainLess) {
  const std::string table = cuda_header + addmm + kernel("ampere_sgemm", "6.000ms") +
                            kernel("triton_poi_fused_add", "4.000ms");
  const Table rows = run_on_text(stage("auto"), table).csv().where("scope", "device");
  EXPECT_THAT(rows.column("op"), ElementsAre("matmul", "eltwise"));
  EXPECT_EQ(rows.sum("time_ms", "calls"), 10);
  EXPECT_EQ(run_on_text(stage("auto"), table + table).csv().where("scope", "table 2/device").size(),
            2U);
}

}  // namespace perfhost::test::key_averages_parser_test
