#include "support/run.hpp"

namespace perfhost::test::openvino_parser_test {

const std::string header = "layerName;execStatus;layerType;execType;realTime (ms);cpuTime (ms)\n";
const std::string conv = "conv1;EXECUTED;Convolution;jit_avx2_f32;0.25;0.25\n";
const std::string total = "Total;;;;0.25;0.25\n\n";
const std::string console_conv =
    "conv1   Status.EXECUTED   layerType: Convolution   execType: jit_avx2_f32   "
    "realTime (ms): 0.250   cpuTime (ms): 0.250\n";

Result parse(const std::string& text, const Words& more = {}) {
  return run_on_text(stage("auto"), text, more);
}

TEST(OpenvinoParser, AveragesTheInferRequests) {
  const Result result = parse(read_file(sample("openvino_counters_synthetic.csv")));
  const Table records = result.csv();
  EXPECT_EQ(records.size(), 14U);
  EXPECT_NEAR(records.sum("time_ms", "calls") / records.number(0, "iterations"), (1.38 + 1.44) / 2,
              1e-9);
  EXPECT_EQ(records.where("op", "convolution").size(), 6U);
  EXPECT_EQ(records.where("scope", "").size(), 14U);
  EXPECT_THAT(result.err, Not(HasSubstr("warning")));
}

TEST(OpenvinoParser, EveryFormAndUnitGivesTheSameRecord) {
  const Words forms{
      "conv1   EXECUTED   layerType: Convolution   realTime: 250   cpu: 250   execType: "
      "jit_avx2_FP32\n",
      console_conv,
      "[ INFO ] " + console_conv + "[ INFO ] Total time:     0.25 seconds\n",
      "conv1Status.EXECUTEDlayerType: ConvolutionrealTime: 0:00:00.000250cpu: 0:00:00.000250 "
      "execType: jit_avx2_FP32\nTotal time:     0:00:00.000250 microseconds\n",
      header + conv + total,
      "Title\n\n" + header + ";;;;;\nconv1;EXECUTED;Convolution;jit_avx2_f32;0,25;0,25;\n" + total,
      "layerName,execStatus,layerType,execType,realTime (ms),cpuTime (ms),\"proportion (%)\n\"\n"
      "\"conv1\",Status.EXECUTED,Convolution,jit_avx2_f32,0.250,0.250,100.00%\n\n"
      "Total time: 0.25 milliseconds\nTotal CPU time: 0.25 milliseconds\n"};
  for (const std::string& form : forms) {
    SCOPED_TRACE(form);
    const Result result = parse(form, {"--strict"});
    const Table records = result.csv();
    EXPECT_THAT(records.column("time_ms"), ElementsAre("0.25"));
    EXPECT_EQ(records.text(0, "name"), "conv1");
    EXPECT_EQ(records.text(0, "op"), "convolution");
    EXPECT_EQ(records.text(0, "isa"), "avx2");
    EXPECT_EQ(records.text(0, "dtype"), "f32");
    EXPECT_THAT(result.err, Not(HasSubstr("warning")));
  }
}

TEST(OpenvinoParser, ClockTimesInAReportWereDividedByAThousand) {
  const Result result = parse(header + "a;Status.EXECUTED;Add;ref_f32;0:00:00.000002;0:00:00\n");
  EXPECT_THAT(result.csv().column("time_ms"), ElementsAre("2"));
  EXPECT_THAT(result.err, HasSubstr("whole milliseconds"));
}

TEST(OpenvinoParser, ReadsMachineAndPrecisionFromTheImplementation) {
  std::string report = header;
  for (const char* impl : {"brgemm_avx512_amx_sparse_I8", "ocl::sdpa::opt__f16",
                           "convolution_gpu_bfyx_f16", "jit_uni_BF16", "undef"}) {
    report += std::string("a;b;EXECUTED;Convolution;") + impl + ";1;2\n";
  }
  const Table records = parse(report).csv();
  EXPECT_THAT(records.column("engine"), ElementsAre("cpu", "gpu", "gpu", "cpu", ""));
  EXPECT_THAT(records.column("isa"), ElementsAre("avx512_core_amx", "", "", "", ""));
  EXPECT_THAT(records.column("dtype"), ElementsAre("int8", "f16", "", "bf16", ""));
  EXPECT_EQ(records.text(0, "name"), "a;b");
  EXPECT_EQ(records.text(0, "cpu_time_ms"), "2");
}

TEST(OpenvinoParser, AnUnusedRequestIsNoIteration) {
  const std::string unused = header + "conv1;NOT_RUN;Convolution;undef;0;0\nTotal;;;;0;0\n";
  EXPECT_THAT(parse(header + conv + total + unused).csv().column("iterations"), ElementsAre("1"));
  const Result nothing = parse(unused);
  EXPECT_EQ(nothing.status, 1);
  EXPECT_THAT(nothing.err, HasSubstr("no layer was executed"));
}

TEST(OpenvinoParser, KeepsAppendedBenchmarksApart) {
  const std::string other = header + "fc;EXECUTED;MatMul;jit_avx2_f32;0.25;0.25\n" + total;
  EXPECT_THAT(parse(header + conv + total + other).csv().column("scope"),
              ElementsAre("report 1", "report 2"));

  const auto request = [](const std::string& number) {
    return "Performance counts for " + number + "-th infer request\n" + console_conv +
           "Total time: 0.250 milliseconds\nFull device name: Acme X1\n";
  };
  const Table records = parse(request("0") + request("1") + request("0")).csv();
  EXPECT_THAT(records.column("iterations"), ElementsAre("2", "2", "1"));
  EXPECT_EQ(records.text(0, "device_name"), "Acme X1");
}

TEST(OpenvinoParser, NamesWhatIsWrong) {
  const std::pair<std::string, std::string> cases[]{
      {"", "no closing Total line"},
      {"Total;;;;7;7\n", "add up to 0.25 ms, but the Total line says 7 ms"},
      {"fc;EXECUTED;MatMul;ref;0.1\n", "does not fit its header"},
      {"fc;EXECUTED;MatMul;ref;nan;0\n", "impossible time"},
      {"fc;RAN;MatMul;ref;1;1\n", "unknown status"},
      {"fc EXECUTED layerType: MatMul realTime: 0.5 cpu: 0.5 execType: ref\n",
       "whole microseconds"},
      {"fc EXECUTED layerType: MatMul realTime: 25\n", "cut before"},
      {"layerName;execStatus;realTime (s)\n", "should have"}};
  for (const auto& [line, cause] : cases) {
    const Result result = parse(header + conv + line);
    EXPECT_EQ(result.csv().size(), 1U) << line;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
}

TEST(OpenvinoParser, SaysHowToGetCounters) {
  const Result result =
      parse("[Step 11/11] Dumping statistics report\n[ INFO ] Count: 9 iterations\n");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("run it with -pc"));
}

TEST(OpenvinoParser, AgreesWithTheTotalsOfPublicReports) {
  SKIP_WITHOUT_SHARED();
  const auto read = [](const std::string& name) {
    return run_on_file(stage("auto"), shared("data/public/openvino/" + name), {"--strict"}).csv();
  };
  EXPECT_NEAR(read("average_ssd_cpu.csv").sum("time_ms", "calls"), 27.552, 1e-9);
  const Table gpu = read("average_ssd_gpu.csv");
  EXPECT_NEAR(gpu.sum("time_ms", "calls"), 14.738, 1e-9);
  EXPECT_NEAR(gpu.sum("cpu_time_ms", "calls"), 4.951, 1e-9);
  EXPECT_NEAR(read("pc_stdout_old_microseconds.txt").sum("time_ms", "calls"), 2.452, 1e-9);
}

}  // namespace perfhost::test::openvino_parser_test
