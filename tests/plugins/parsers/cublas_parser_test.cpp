#include "support/run.hpp"

namespace perfhost::test::cublas_parser_test {

const std::string calls = read_file(sample("cublas_calls_synthetic.log"));
const std::string lt = read_file(sample("cublas_lt_synthetic.log"));

TEST(Cublas, CountsTheWorkOfEachCall) {
  const Table rows = run_on_text(stage("auto"), calls).csv();
  EXPECT_THAT(rows.column("dtype"), ElementsAre("tf32", "c64", "bf16"));
  EXPECT_THAT(rows.column("shape"), ElementsAre("40x96:96x24", "40x96:96x24", "6x40x96:6x96x24"));
  EXPECT_EQ(rows.sum("flops"), (2 + 8 + (6 * 2)) * 40 * 24 * 96);
  EXPECT_THAT(rows.column("time_ms"), ElementsAre("", "", ""));
  EXPECT_THAT(run_on_text(stage("auto"), calls.substr(0, calls.rfind("i!  k:"))).err,
              HasSubstr("this gemm has no k"));
}

TEST(Cublas, CountsOnlyTheTraceOfAnLtProduct) {
  const Result result = run_on_text(stage("auto"), lt);
  EXPECT_THAT(result.csv().column("shape"), ElementsAre("40x96:96x24"));
  EXPECT_EQ(result.csv().text(0, "dtype"), "bf16");
  EXPECT_EQ(result.csv().number(0, "flops"), 184'320);
  EXPECT_THAT(result.err, Not(HasSubstr("warning")));
  EXPECT_THAT(run_on_text(stage("auto"), calls + lt).csv().column("scope"),
              ElementsAre("", "", "cublaslt", ""));
}

TEST(Cublas, WarnsOfAKeyThatMayBeABatch) {
  const auto with = [](const std::string& word) {
    return run_on_text(stage("auto"), std::string(lt).insert(lt.rfind("Ddesc=[") + 7, word + ' '));
  };
  EXPECT_EQ(with("batchCount=3").csv().number(0, "flops"), 3 * 184'320);
  EXPECT_THAT(with("matrices=3").err, HasSubstr("'matrices' in Ddesc is not known"));
}

}  // namespace perfhost::test::cublas_parser_test
