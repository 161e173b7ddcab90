#include "support/run.hpp"

namespace perfhost::test::hipblaslt_parser_test {

Result parse(const std::string& text, const std::string& options = "") {
  return run_on_text(stage("auto", options), text);
}

/// The problem has 2e6 flops.
std::string candidate(int number, int microseconds) {
  return "[" + std::to_string(number) +
         "]:transA,transB,grouped_gemm,batch_count,m,n,k,a_type,b_type,d_type,hipblaslt-Gflops,us\n"
         "    T,N,0,1,100,100,100,f8_r,bf8_r,bf16_r," +
         std::to_string(2000 / microseconds) + "," + std::to_string(microseconds) +
         "\n    --Solution name:  kernel" + std::to_string(number) + "\n";
}

const std::string command =
    "hipblaslt-bench --api_method c -m 8 -n 16 -k 32  --transA T --transB N --bias_vector "
    "--a_type f32_r --b_type f32_r --c_type f32_r --d_type f32_r --compute_type xf32_r --iters 50 "
    "\n";
const std::string profile =
    "- { function: matmul, M: 8, N: 16, K: 32, transA: T, transB: N, batch_count: 1, : , : , "
    "a_type: f32_r, b_type: f32_r, d_type: f32_r, compute_type: c_xf32_r, iters: 9, call_count: 2 "
    "}\n";

TEST(HipblasltResults, KeepOnlyTheWinner) {
  const std::string contest = candidate(0, 40) + candidate(1, 10) + candidate(2, 20);
  const Table records = parse(contest + "Winner: \n" + candidate(1, 10) + candidate(0, 50)).csv();
  EXPECT_THAT(records.column("time_ms"), ElementsAre("0.01", "0.05"));
  EXPECT_THAT(records.column("name"), ElementsAre("kernel1", "kernel0"));
  EXPECT_EQ(records.text(0, "dtype"), "f8");
  EXPECT_EQ(records.number(0, "bytes"), 100 * 100 * (1 + 1 + 2));
  EXPECT_THAT(parse(contest).csv().column("name"), ElementsAre("kernel1"));
}

TEST(HipblasltResults, OfAFailedRunAreRejectedByLine) {
  const Result result = parse(
      "[0]:transA,transB,batch_count,m,n,k,a_type,d_type,compute_type,hipblaslt-Gflops,hipblaslt-"
      "GB/s,us\n"
      "    N,N,1,512,512,512,f32_r,f32_r,f32_r,inf,inf,0\n"
      "    N,N,1,512,512,512,f32_r,f32_r,f32_r,13421.8,146.484,20\n");
  EXPECT_THAT(result.csv().column("time_ms"), ElementsAre("0.02"));
  EXPECT_EQ(result.csv().text(0, "dtype"), "f32");
  EXPECT_THAT(result.err, HasSubstr(":2:"));
  EXPECT_THAT(result.out, Not(HasSubstr("inf")));
}

TEST(HipblasltResults, WithoutInputTypesSayWhatIsAssumed) {
  const std::string old =
      "[0]transA,transB,grouped_gemm,m,n,k,d_type,hipblaslt-Gflops,us\nN,N,0,10,10,10,fp16_r, 1, "
      "2\n";
  EXPECT_EQ(parse(old).csv().text(0, "dtype"), "f16");
  EXPECT_THAT(parse(old).err, HasSubstr("dtype"));
  const Table told = parse(old, "dtype = 'f8'").csv();
  EXPECT_EQ(told.text(0, "dtype"), "f8");
  EXPECT_EQ(told.text(0, "dst_dtype"), "f16");
}

TEST(HipblasltResults, OfATuningFileGiveTheGpu) {
  const Table records =
      parse(
          "Git Version: 0\n    "
          "transA,transB,m,n,k,a_type,hipblaslt-Gflops,us,solution_index,gcnArchName,CUs\n"
          "    T,N,10,10,10,bf16_r,1,2,77,gfx942:xnack-,304\n")
          .csv();
  EXPECT_EQ(records.text(0, "time_ms"), "0.002");
  EXPECT_EQ(records.text(0, "isa"), "gfx942");
  EXPECT_EQ(records.text(0, "compute_units"), "304");
}

TEST(HipblasltCalls, CountLinesAndNotIterations) {
  for (const std::string& text :
       {command + command, "      2 " + command, profile, command + command + profile}) {
    const Table records = parse(text).csv();
    EXPECT_EQ(records.sum("calls"), 2) << text;
    EXPECT_EQ(records.text(0, "shape"), "8x32:32x16");
    EXPECT_EQ(records.text(0, "dtype"), "tf32");
  }
  EXPECT_EQ(parse("hipblaslt-bench -m 1 -n 2 -k 3\n").csv().text(0, "dtype"), "f16");
}

TEST(HipblasltCalls, OfAGroupSumTheirMembers) {
  const Table records =
      parse("hipblaslt-bench --grouped_gemm -m 2 -n 3 -k 4 -m 5 -n 6 -k 7\n").csv();
  EXPECT_EQ(records.number(0, "flops"), 2 * (2 * 3 * 4 + 5 * 6 * 7));
  EXPECT_EQ(records.text(0, "shape"), "");
}

TEST(HipblasltPublic, HaveTheirRecords) {
  SKIP_WITHOUT_SHARED();
  const std::pair<std::string, std::size_t> files[]{
      {"bench_mi350x.txt", 1},        {"bench_v600.txt", 1},
      {"bench_verify_freq.txt", 3},   {"cmds_qwen3.txt", 39},
      {"tuning_file_gfx950.txt", 20}, {"profile_llama8b_broken_yaml.yaml", 15}};
  for (const auto& [name, records] : files) {
    const Result result =
        run_on_file(stage("auto"), shared("data/public/rocm/hipblaslt_" + name), {"--strict"});
    EXPECT_EQ(result.csv().where("library", "hipblaslt").size(), records) << name;
    EXPECT_THAT(result.err, Not(HasSubstr("GFLOP/s")));
  }
}

}  // namespace perfhost::test::hipblaslt_parser_test
