// Logs that were once read as something that they are not.
#include "support/run.hpp"

namespace perfhost::test::input_cases_test {

Result run(const std::string& pipeline, const std::string& name,
           const Words& more = {"--format", "csv"}) {
  Words words{"run", pipeline, source_path("tests/cases/" + name)};
  words.insert(words.end(), more.begin(), more.end());
  return Folder().perfhost(words);
}

TEST(InputCases, ATimeThatAConsoleWrappedIsRefused) {
  const Result result = run("summary", "wrapped_time.log", {"--strict"});
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr(":2: wrapped line: '2.5' may be the end of the time 64"));
  std::string loss = read_file(source_path("tests/cases/wrapped_time.log"));
  loss.insert(loss.find('\n'), ".25");
  EXPECT_EQ(run_on_text(stage("auto"), loss, {"--strict"}).status, 0);
}

TEST(InputCases, ATableWithoutTimesNamesItsHeadings) {
  EXPECT_THAT(run_on_text(stage("auto"), "name,cost\na,1\n").err,
              HasSubstr("none of the headings 'name, cost' is a time"));
  EXPECT_THAT(run_on_text(stage("auto"), "name,latency_us\na,1\n").err, Not(HasSubstr("warning")));
}

TEST(InputCases, ABatchedTrsmHasItsKindBeforeItsName) {
  const Table rows = run("records", "rocblas_batched_trsm.log").csv();
  EXPECT_THAT(rows.column("op"), ElementsAre("matmul", "trsm", "trsm"));
  EXPECT_EQ(rows.sum("flops"), (2.0 * 64 * 64 * 64) + (2 * 100.0 * 512 * 512 * 512));
  EXPECT_EQ(
      run("records", "rocblas_batched_trsm.yaml").csv().where("op", "trsm").sum("flops", "calls"),
      3 * 100.0 * 512 * 512 * 512);
}

TEST(InputCases, AnActivationIsTimedTenTimesByDefault) {
  EXPECT_THAT(run("records", "miopen_new.log").csv().column("time_ms"),
              ElementsAre("2", "0.03", "0.04"));
}

TEST(InputCases, ATypeThatOpenvinoCutIsStillKnown) {
  const Words ops = run("records", "openvino_cut_types.log").csv().column("op");
  EXPECT_THAT(Words(ops.begin(), ops.begin() + 3), ElementsAre("sdpa", "matmul", "deconvolution"));
}

TEST(InputCases, OpenvinosColumnsMayBeInAnyOrder) {
  const Result result = run_on_text(
      stage("auto"),
      "realTime (ms),layerType,layerName,execType,cpuTime "
      "(ms),execStatus\n0.6,Convolution,\"a,b\",jit_avx2_f32,0.5,EXECUTED\n0.6,,Total,,0.5,\n");
  const Table rows = result.csv();
  EXPECT_THAT(rows.column("name"), ElementsAre("a,b"));
  EXPECT_EQ(rows.text(0, "op") + ' ' + rows.text(0, "time_ms") + ' ' + rows.text(0, "cpu_time_ms"),
            "convolution 0.6 0.5");
  EXPECT_THAT(result.err, Not(HasSubstr("warning")));
}

TEST(InputCases, DelegatesThatShareATableOfKernelsAreNotOpaque) {
  const std::string said = run("summary", "tflite_internal_two_graphs.log").err;
  EXPECT_THAT(said, Not(HasSubstr("does not list")));
  EXPECT_THAT(said, HasSubstr("share one table of kernels"));
}

TEST(InputCases, BenchdnnGetsTheProblemThatRan) {
  const auto command = [](const std::string& name) {
    return Folder()
        .perfhost({"run", "verbose_converter", "-i", source_path("tests/cases/" + name)})
        .out;
  };
  EXPECT_THAT(command("dn_sdpa_bwd.log"), HasSubstr(" --dir=BWD_DW "));
  EXPECT_THAT(command("dn_grouped_k.log"), HasSubstr(" --dtag=abc --grouped=1:64:"));
  EXPECT_THAT(command("dn_sparse.log"), HasSubstr(" --wtag=ab --dtag=ab --encoding=csr:: "));
  EXPECT_THAT(command("dn_sparse.log"), Not(HasSubstr("--stag")));
}

}  // namespace perfhost::test::input_cases_test
