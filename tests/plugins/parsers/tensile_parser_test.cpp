#include "support/run.hpp"

namespace perfhost::test::tensile_parser_test {

const std::string client_header =
    "run,problem-progress,solution-progress,operation,problem-sizes,solution,validation,time-us,"
    "gflops,empty,num-cus\n";

std::string client_row(const std::string& problem, const std::string& rest) {
  return "0," + problem + ",0/9,Contraction_l_Ailk_Bjlk_Cijk_Dijk,\"(10,20,3,40)\"," + rest + "\n";
}

Result parse(const std::string& text) { return run_on_text(stage("auto"), text); }

TEST(TensileClient, GivesTheFastestValidKernelOfEachProblem) {
  const Result result =
      parse("Log level: Debug\n" + client_header + client_row("0/2", "slow,PASSED,8,6,,60") +
            client_row("0/2", "wrong,FAILED,1,48,,60") + "0,0/2,2/9,Solution Skipped (slow): x\n" +
            client_row("0/2", "fast,NO_CHECK,4,12,,60") + client_row("1/2", "none,INVALID,,,,") +
            client_row("2/2", "other,PASSED,6,8,,60"));
  const Table records = result.csv();
  EXPECT_THAT(records.column("name"), ElementsAre("fast", "other"));
  EXPECT_THAT(records.column("time_ms"), ElementsAre("0.004", "0.006"));
  EXPECT_EQ(records.text(0, "shape"), "3x10x40:3x40x20");
  EXPECT_EQ(records.text(0, "trans_a") + records.text(0, "trans_b"), "NT");
  EXPECT_THAT(result.err, HasSubstr("no kernel was valid"));
}

TEST(TensileClient, TakesTypesFromTheKernelName) {
  std::string log = client_header;
  int problem = 0;
  for (const std::string types :
       {"SB", "HBH", "BBS_BH", "F8B8HS_BH", "I8II_BH", "S_MX_B", "ZB", "F8H_HHS_BH"}) {
    log += client_row(std::to_string(problem++) + "/9",
                      "Cijk_Ailk_Bjlk_" + types + "_MT64x64x8_ISA90a,PASSED,4,12,,60");
  }
  const Table records = parse(log).csv();
  EXPECT_THAT(records.column("dtype"),
              ElementsAre("f32", "f16", "bf16", "f8", "int8", "tf32", "c64", "f16"));
  EXPECT_THAT(records.column("dst_dtype"),
              ElementsAre("f32", "f16", "bf16", "f16", "s32", "f32", "c64", "f16"));
  EXPECT_EQ(records.text(0, "isa"), "gfx90a");
}

TEST(TensileResults, WithoutAWinnerTakeTheFastestColumn) {
  const Result result = parse(
      "GFlops, SizeI, SizeJ, SizeK, SizeL, LDD, LDC, LDA, LDB, TotalFlops, "
      "Cijk_Alik_Bljk_DB_MT32x32x8, Cijk_Alik_Bljk_DB_MT64x64x8\n"
      "0, 10, 20, 3, 40, 10, 10, 40, 40, 48000, 12, 24\n"
      "1, 10, 20, 1, 40, 10, 10, 40, 40, 16000, 4, -1\n"
      "2, 10, 20, 1, 80, 10, 10, 80, 80, 32000, -1, -1\n");
  EXPECT_THAT(result.csv().column("time_ms"), ElementsAre("0.002", "0.004"));
  EXPECT_THAT(result.csv().column("problem"),
              ElementsAre("gemm_strided TN 10x20x40 b3", "gemm TN 10x20x40"));
  EXPECT_THAT(result.err, HasSubstr("every kernel failed"));
}

TEST(TensileResults, PerComputeUnitNeedAWinnersTime) {
  const std::string sizes = "GFlopsPerCU; SizeI; SizeJ; SizeK; SizeL; TotalFlops; ";
  const Table records = parse(sizes +
                              "WinnerGFlops; WinnerTimeUS; WinnerName\n"
                              "0; 10; 20; 1; 40; 16000; 0,1; 2,5; Cijk_Ailk_Bljk_SB\n")
                            .csv();
  EXPECT_EQ(records.text(0, "time_ms"), "0.0025");
  EXPECT_EQ(records.text(0, "logged_gflops"), "");
  const Result without = parse(sizes + "Cijk_Ailk_Bljk_SB\n0; 10; 20; 1; 40; 16000; 0,1\n");
  EXPECT_EQ(without.status, 1);
  EXPECT_THAT(without.err, HasSubstr("WinnerTimeUS"));
}

TEST(TensilePublic, HaveTheirWinners) {
  SKIP_WITHOUT_SHARED();
  const auto read = [](const std::string& name) {
    return run_on_file(stage("auto"), shared("data/public/rocm/" + name), {"--strict"}).csv();
  };
  EXPECT_THAT(read("tensile_results_winner.csv").column("time_ms"),
              ElementsAre("53.4116", "53.2569"));
  const Table client = read("tensile_client_log_mi350x.txt");
  EXPECT_THAT(client.column("shape"), ElementsAre("57344x8192:8192x16384"));
  EXPECT_EQ(client.text(0, "time_ms"), "11.6408");
}

}  // namespace perfhost::test::tensile_parser_test
