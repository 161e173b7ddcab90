#include "support/run.hpp"

namespace perfhost::test::gemm_efficiency_test {

const std::string header = "transA,transB,M,N,K,alpha,lda,beta,ldb,ldc,rocblas-Gflops,us\n";

Table analyse(const std::string& results, Words flags) {
  flags.insert(flags.begin(), {"run", "gemm_efficiency", "-", "--format", "csv"});
  return Folder().perfhost(flags, results).csv();
}

Table analyse_samples(const std::string& library) {
  return analyse(read_file(sample(library + "_results_synthetic.log")),
                 {"--calls", sample(library + "_calls_synthetic.log")});
}

TEST(GemmEfficiency, RanksByTimeLostAndListsTheUnmatched) {
  const Table records = analyse_samples("rocblas");
  EXPECT_THAT(records.column("calls"), ElementsAre("48", "96", "24", "24", "24", "1", "", "2"));
  EXPECT_EQ(records.text(6, "status"), "not called");
  EXPECT_EQ(records.text(7, "status"), "not measured");
  // Two samples, of 96.4 and 98 us, against the 163.4 TFLOP/s of the banner's MI300X in the calls'
  // f32.
  EXPECT_EQ(records.text(1, "samples"), "2");
  EXPECT_NEAR(records.number(1, "lost_ms"), 96 * (0.0972 - 2.0 * 1024 * 4096 * 1024 / 163.43e9),
              1e-3);
}

TEST(GemmEfficiency, ServesHipblaslt) {
  const Table records = analyse_samples("hipblaslt");
  EXPECT_THAT(records.column("calls"), ElementsAre("3", "6", "2"));
  EXPECT_THAT(records.column("bound"), ElementsAre("compute", "memory", "compute"));
  EXPECT_NEAR(records.number(0, "tile_eff_pct"), 100.0 * 2048 / (10 * 224), 1e-9);
}

TEST(GemmEfficiency, AddsTheCallsOfAllRanksAndLogs) {
  const Folder folder;
  const std::string call = "./rocblas-bench -f gemm -r f32_r -m 10 -n 10 -k 10\n";
  const Table records =
      analyse(header + "N,N,10,10,10,1,10,0,10,10,1,2\n",
              {"--calls", folder.write("a.log", "[rank0]:" + call + "[rank1]:" + call), "--calls",
               folder.write("b.log", call), "--device", "mi210"});
  EXPECT_THAT(records.column("calls"), ElementsAre("3"));
}

TEST(GemmEfficiency, NeverGivesComplexCallsToARealResult) {
  const Folder folder;
  const std::string calls =
      folder.write("calls", "./rocblas-bench -f gemm -r z -m 10 -n 10 -k 10\n");
  const Table records = analyse(header + "N,N,10,10,10,1,10,0,10,10,1,2\n", {"--calls", calls});
  EXPECT_THAT(records.column("status"), ElementsAre("not called", "not measured"));
}

TEST(GemmEfficiency, SaysSoIfTheResultsAreACallLog) {
  const Result result =
      Folder().perfhost({"run", "gemm_efficiency", sample("rocblas_calls_synthetic.log")});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("calls but no results"));
}

TEST(GemmEfficiency, UsesTheDensePeakOfTheMi300x) {
  const Table records = analyse(
      "a_type,b_type,c_type,d_type,compute_type,transA,transB,M,N,K,alpha,lda,beta,ldb,ldc,ldd,"
      "batch_count,rocblas-Gflops,us\n"
      "bf16_r,bf16_r,bf16_r,bf16_r,f32_r,T,N,8192,8192,8192,1,8192,0,8192,8192,8192,1, 653693, "
      "1682\n",
      {"--device", "mi300x"});
  EXPECT_NEAR(records.number(0, "peak_gflops"), 1307400, 50);
  EXPECT_NEAR(records.number(0, "efficiency_pct"), 50, 0.05);
}

TEST(GemmEfficiency, RatesAVastGemm) {
  const Table records =
      analyse(header + "N,N,65536,65536,65536,1,65536,0,65536,65536, 562950, 1e+06\n",
              {"--device", "mi300x", "--dtype", "bf16"});
  EXPECT_NEAR(records.number(0, "intensity"), 21845.3, 0.05);
  EXPECT_EQ(records.text(0, "flops"), "562949953421312");
  EXPECT_EQ(records.text(0, "bound"), "compute");
}

TEST(GemmEfficiency, RatesASkinnyGemmAgainstMemory) {
  const Table records = analyse(header + "N,N,2,2,4000000,1,2,0,4000000,2, 0.32, 100000\n",
                                {"--device", "mi100", "--dtype", "f64"});
  EXPECT_NEAR(records.number(0, "intensity"), 0.25, 1e-6);
  EXPECT_EQ(records.text(0, "bound"), "memory");
  EXPECT_NEAR(records.number(0, "gbps"), 1.28, 1e-6);
  EXPECT_NEAR(records.number(0, "efficiency_pct"), 0.10, 0.005);
}

TEST(RocmFiles, AllHaveASummary) {
  SKIP_WITHOUT_SHARED();
  const Words paths = files_in(shared("data/public/rocm"));
  ASSERT_FALSE(paths.empty());
  for (const std::string& path : paths) {
    const Result result =
        Folder().perfhost({"run", "summary", path, "--strict", "--format", "csv"});
    EXPECT_GT(result.csv().sum("calls"), 0) << path;
  }
}

}  // namespace perfhost::test::gemm_efficiency_test
