// `@kernel`: every stage tells kernels apart as their parser does.
#include "host/acme.hpp"

namespace perfhost::test::kernel_identity_test {

const std::string by_kernel = stage("auto") + stage("aggregate", "by = ['@kernel']");

/// Two results of 2000x500x2000 that differ in their transposes alone.
const std::string transposes =
    "transA,transB,M,N,K,alpha,lda,beta,ldb,ldc,rocblas-Gflops,us\n"
    "N,N,2000,500,2000,1,2000,0,2000,2000,10000,400\n"
    "T,N,2000,500,2000,1,2000,0,2000,2000,100000,40\n";

Table roofline(const std::string& log, const Words& more = {}) {
  Words words{"run", "roofline", "-", "--device", "mi100", "--format", "csv"};
  words.insert(words.end(), more.begin(), more.end());
  return Folder().perfhost(words, log).csv();
}

TEST(KernelIdentity, RooflineKeepsComputeTypesApart) {
  const Table rows = roofline(read_file(source_path("tests/cases/compute_types.txt")));
  ASSERT_THAT(rows.column("compute_type"), ElementsAre("f16", "f32"));
  // 4 GFLOP in 400 and in 40 us, of the MI100's 184.6 TFLOP/s.
  EXPECT_NEAR(rows.number(0, "efficiency_pct"), 5.42, 0.01);
  EXPECT_NEAR(rows.number(1, "efficiency_pct"), 54.2, 0.1);
}

TEST(KernelIdentity, RooflineKeepsTransposesApartAlsoAfterARoundTrip) {
  EXPECT_THAT(roofline(transposes).column("trans_a"), ElementsAre("N", "T"));
  const std::string table = Folder().perfhost({"run", "records", "-"}, transposes).out;
  EXPECT_THAT(roofline(table).column("trans_a"), ElementsAre("N", "T"));
}

TEST(KernelIdentity, TheReportListsBothKernels) {
  const Folder folder;
  folder.write("p.toml", read_file(source_path("pipelines/report.toml")) +
                             stage("csv_sink", "from = 'kernels'"));
  const Table rows = folder.perfhost({"run", "p.toml", "-", "--device", "mi100"}, transposes).csv();
  EXPECT_THAT(rows.column("time_ms"), ElementsAre("0.4", "0.04"));
}

TEST(KernelIdentity, AdviceRatesEachKernelByItsOwnTime) {
  const Table findings =
      Folder()
          .perfhost({"run", "advise", source_path("tests/cases/compute_types.txt"), "--device",
                     "mi100", "--format", "csv"})
          .csv();
  // Of 0.44 ms, nearly all is the slow kernel's. By their common minimum it would be 0.08 ms.
  EXPECT_GT(findings.sum("ms_at_stake"), 0.3);
}

TEST(KernelIdentity, MeasurementsAndScalarsDoNotTellKernelsApart) {
  const Table rows = roofline(
      "transA,transB,M,N,K,alpha,lda,beta,ldb,ldc,rocblas-Gflops,us\n"
      "N,N,2000,500,2000,1,2000,0,2000,2000,10000,400\n"
      "N,N,2000,500,2000,2,2000,0,2000,2000,20000,200\n");
  EXPECT_THAT(rows.column("calls"), ElementsAre("2"));
}

TEST(KernelIdentity, AVendorsKernelStructSays) {
  const Table rows = run_on_text(by_kernel,
                                 "sized,run,relu,4x4,8,250\nsized,run,relu,2x2,8,1\n"
                                 "sized,run,relu,4x4,8,2\n")
                         .csv();
  EXPECT_THAT(rows.column("tile"), ElementsAre("4x4", "2x2"));
  EXPECT_THAT(rows.column("total_ms"), ElementsAre("252", "1"));
}

TEST(KernelIdentity, AParserThatStatesNoRolesGetsThoseOfItsStructs) {
  const Table rows =
      run_on_text(by_kernel, "unstated 4x4 1.5 a\nunstated 2x2 1.5 b\nunstated 4x4 2.5 c\n").csv();
  EXPECT_THAT(rows.column("tile"), ElementsAre("4x4", "2x2"));
  EXPECT_THAT(run_on_text(by_kernel, "ticks 2\nticks 10\n").csv().column("calls"),
              ElementsAre("2"));
}

TEST(KernelIdentity, ATablesOwnColumnsDoNotCount) {
  const Table rows =
      run_on_text(by_kernel, "op,flops,comment,time_ms\na,1,x,1\na,1,y,2\na,2,z,4\n").csv();
  EXPECT_THAT(rows.column("total_ms"), ElementsAre("3", "4"));
}

TEST(KernelIdentity, FollowsColumnsThroughStages) {
  const std::string renamed =
      stage("auto") + stage("sort", "by = ['time_ms']") +
      stage("derive", "columns = ['twice = 2 * time_ms']") +
      stage("select", "columns = ['kind = op', 'twice', 'time_ms', 'shape']");
  const Result result = run_on_text(renamed + stage("select", "columns = ['@kernel']"), acme_log());
  EXPECT_THAT(result.csv().header(), ElementsAre("kind", "shape"));
}

TEST(KernelIdentity, WorksOnTheCommandLine) {
  const Result result =
      Folder().perfhost({"run", "summary", "-", "--by", "@kernel", "--format", "csv"}, transposes);
  EXPECT_THAT(result.csv().column("trans_a"), ElementsAre("N", "T"));
}

TEST(KernelIdentity, IsRefusedWhereNoSuchColumnIsLeft) {
  expect_said(run_on_text(stage("auto") + stage("select", "columns = ['time_ms']") +
                              stage("aggregate", "by = ['@kernel']"),
                          acme_log()),
              2, {"@kernel stands for no column"});
}

}  // namespace perfhost::test::kernel_identity_test
