#include "support/run.hpp"

namespace perfhost::test::tflite_parser_test {

const std::string header = "node type, first, avg_ms, %, cdf%, mem KB, times called, name\n";
const std::string run_order =
    "============================== Run Order ==============================\n" + header;
const std::string regular = "Operator-wise Profiling Info for Regular Benchmark Runs:\n";
const std::string two_rows =
    "CONV_2D, 3.5, 3, 75%, 75%, 0, 1, [a]:0\n"
    "Copy (NC, X32), 0.5, 0.25, 25%, 100%, 0, 4, Delegate/Copy (NC\t X32):1\n\n";
const std::string four_ms = "Timings (microseconds): count=10 curr=4000(all same)\n";

Result parse(const std::string& text, const std::string& options = "", const Words& more = {}) {
  return run_on_text(stage("tflite_parser", options), text, more);
}

std::string keyword_sample() { return read_file(sample("tflite_keyword_synthetic.log")); }

double per_inference(const Table& records) {
  return records.sum("time_ms", "calls") / records.number(0, "iterations");
}

TEST(TfliteParser, ReadsTheRunOrderOfTheRegularRunsOnly) {
  const Result result = run_on_text(stage("auto"), keyword_sample());
  const Table records = result.csv();
  EXPECT_THAT(records.column("op"), ElementsAre("convolution", "convolution", "matmul", "binary",
                                                "convolution", "reduction", "topk_v2"));
  EXPECT_NEAR(per_inference(records), 1.4, 1e-9);
  EXPECT_EQ(records.text(2, "calls"), "100");
  EXPECT_EQ(records.text(0, "native_op"), "Convolution (NHWC, F32) IGEMM");
  EXPECT_EQ(records.text(0, "impl"), "IGEMM");
  EXPECT_EQ(records.text(0, "scope"), "");
  EXPECT_EQ(records.text(0, "threads"), "2");
  EXPECT_EQ(records.text(0, "model"), "keyword.tflite");
  EXPECT_EQ(records.text(0, "run_max_ms"), "1.54");
  EXPECT_EQ(records.text(0, "node_index"), "");
  EXPECT_EQ(records.text(6, "node_index"), "9");
  EXPECT_EQ(records.text(6, "name"), "[keyword/top_k, keyword/top_k:1]:9");
  EXPECT_THAT(result.err, Not(HasSubstr("warning")));
}

TEST(TfliteParser, GivesInitialisationOnRequest) {
  const Table records = parse(keyword_sample(), R"(events = ["exec", "create"])").csv();
  EXPECT_EQ(records.where("event", "exec").size(), 7U);
  EXPECT_NEAR(per_inference(records.where("event", "create")), 4, 1e-9);
}

TEST(TfliteParser, ReadsTheLabelsOfXnnpackAndTheGpu) {
  const Table records =
      parse(header +
            "Fully Connected (NC, QD8, F32, QC4W) GEMM, 1, 1, 25%, 25%, 0, 1, Delegate/x:0\n"
            "Convolution (NHWC, QU8) DWConv, 1, 1, 25%, 50%, 0, 1, Delegate/y:1\n"
            "Copy (NC, X32), 1, 1, 25%, 75%, 0, 1, Delegate/z:2\n"
            "convolution_2d 1 -> relu 2, 1, 1, 25%, 100%, 0, 1, Delegate/w:3\n" +
            four_ms)
          .csv();
  EXPECT_THAT(records.column("op"), ElementsAre("matmul", "convolution", "copy", "convolution"));
  EXPECT_THAT(records.column("dtype"), ElementsAre("int8", "int8", "", ""));
  EXPECT_THAT(records.column("wei_dtype"), ElementsAre("s4", "", "", ""));
  EXPECT_THAT(records.column("dst_dtype"), ElementsAre("f32", "u8", "", ""));
  EXPECT_THAT(records.column("engine"), ElementsAre("cpu", "cpu", "cpu", "gpu"));
}

TEST(TfliteParser, EveryFormOfATableGivesTheSameRecord) {
  const Words tables{
      "node type, start, first, avg_ms, %, cdf%, mem KB, times called, name\n"
      "sum (a, b) 91, 0, 2, 1.25e+00, 100%, 100%, 0, 2, [x, y]:3\n",
      "My benchmark\n\nnode type,first,avg_ms,%,cdf%,mem KB,times called,name\n,,,,,,,\n"
      "\"sum (a, b) 91\",2,1.25,100%,100%,0,2,\"[x, y]:3\"\n",
      "node type;first;avg_ms;%;cdf%;mem KB;times called;name;;\n"
      "sum (a, b) 91;2;1,25;100,00%;100,00%;0;2;[x, y]:3;;\n",
      header + "sum\u00a0(a, b) 91,\u00a02, 1,25, 100.0%, 100.0%, 0, 2, [x\t y]:3\n",
      header + "sum (a, b) 91, 2, 1,25, 100%, 100%, 0, 2, [x\t y]:3\n",
      "  [node type] [first] [avg ms] [%] [cdf%] [mem KB] [times called] [Name]\n"
      "  sum (a, b) 91  2,000  1,250  100,000%  100,000%  0,000  2  [x, y]:3\n",
      "I/tflite  (  77): " + header + "W/Battery (   9): level 80%\n" +
          "I/tflite  (  77): sum (a, b) 91, 2, 1.25, 100%, 100%, 0, 2, [x, y]:3\n",
      "2024-01-02 03:04:05.006  77-78  tflite  com.app  I  " + header +
          "2024-01-02 03:04:05.006  77-78  tflite  com.app  I  "
          "sum (a, b) 91, 2, 1.25, 100%, 100%, 0, 2, [x, y]:3\n"};
  for (const std::string& table : tables) {
    SCOPED_TRACE(table);
    const Table records = run_on_text(stage("auto"), table, {"--strict"}).csv();
    EXPECT_THAT(records.column("native_op"), ElementsAre("sum (a, b) 91"));
    EXPECT_THAT(records.column("name"), ElementsAre("[x, y]:3"));
    EXPECT_EQ(per_inference(records), 2.5);
  }
}

TEST(TfliteParser, NamesWhatIsWrongWithARow) {
  const std::pair<std::string, std::string> cases[]{
      {"ADD, 1, 0.5", "does not fit its header"},
      {"ADD, 1, -1, 1%, 1%, 0, 1, [b]:2", "impossible time"},
      {"ADD, 0.5, 1,234, 1%, 1%, 0, 1, [b]:2", "mixed decimal marks"},
      {"ADD, 1, 1, 1%, 1%, 0, 1, [b]:2ADD, 1, 1, 1%, 1%, 0, 1, [c]:3", "two rows on one line"},
      {"node type, avg_ms, first, name", "should have node type"}};
  for (const auto& [row, cause] : cases) {
    const Result result = parse(header + two_rows + row + '\n');
    EXPECT_EQ(result.csv().size(), 2U) << row;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
}

TEST(TfliteParser, TellsARepeatedTableFromANewOneWithoutBanners) {
  EXPECT_EQ(parse(header + two_rows + header + two_rows + four_ms).csv().size(), 2U);
  const Table two =
      parse(header + two_rows + header + "ADD, 1, 1, 100%, 100%, 0, 1, [b]:0\n").csv();
  EXPECT_THAT(two.column("scope"), ElementsAre("report 1", "report 1", "report 2"));
}

TEST(TfliteParser, KeepsSubgraphsAndReportsApart) {
  const Table records =
      parse(regular + "Primary graph (name: decode) profile:\n" + run_order + two_rows + four_ms +
            "Subgraph (index: 1, name: fill) profile:\n" + run_order + two_rows +
            "Subgraph (index: 1, name: fill) Timings (microseconds): count=1 curr=4000\n" +
            regular + run_order + two_rows + four_ms)
          .csv();
  EXPECT_THAT(records.where("op", "copy").column("scope"),
              ElementsAre("report 1/Primary graph (name: decode)",
                          "report 1/Subgraph (index: 1, name: fill)", "report 2"));
  EXPECT_THAT(records.where("op", "copy").column("calls"), ElementsAre("40", "4", "40"));
}

TEST(TfliteParser, WarnsWhereAReportContradictsItself) {
  const Result result =
      parse(header + "CONV_2D, 3, 3, 75%, 75%, 0, 1, [a]:0\n" + "Number of nodes executed: 2\n" +
            four_ms + "Warning: Dropping ProfileBuffer event.\n");
  EXPECT_EQ(per_inference(result.csv()), 3);
  EXPECT_THAT(result.err, HasSubstr("adds up to 3 ms, but the Timings line says 4 ms"));
  EXPECT_THAT(result.err, HasSubstr("2 nodes were executed, but its table holds 1"));
  EXPECT_THAT(result.err, HasSubstr("dropped events"));
}

TEST(TfliteParser, RecoversCallsThatAreNotWholePerRun) {
  // In 10 runs, 25 calls of 1 ms and 5 calls of 3 ms.
  const Result result = parse(header + "ADD, 1, 1, 62.5%, 62.5%, 0, 2, [a]:0\n" +
                              "MUL, 3, 3, 37.5%, 100%, 0, 0, [b]:1\n" + four_ms);
  EXPECT_THAT(result.csv().column("calls"), ElementsAre("25", "5"));
  EXPECT_THAT(result.err, HasSubstr("rounded down"));
}

TEST(TfliteParser, CountsRowsOf2018OncePerRun) {
  const Result result =
      parse(header + "ADD, 4, 4, 10%, 10%, 0, 0, [a]\n" + four_ms +
            "Average inference timings in us: Warmup: 1, Init: 2, Inference: 5000\n");
  EXPECT_EQ(per_inference(result.csv()), 4);
  EXPECT_EQ(result.csv().number(0, "coverage_pct"), 80);
}

TEST(TfliteParser, CompiledModelCountsCallsOverAllRuns) {
  const Result result = parse(
      "[node type] [start] [first] [avg ms] [%] [cdf%] [mem KB] [times called]   [Name]\n"
      "ADD 0.000 1.000 1.000 25.000% 25.000% 0.000 5   [Builtin]:0\n"
      "Delegate/Softmax (NC, F32) 1.000 3.000 3.000 75.000% 100.000% 0.000 5   [Delegate]:0\n"
      "Timings (microseconds): count=2 curr=20000\n");
  EXPECT_EQ(result.csv().sum("time_ms", "calls"), 20);
  EXPECT_THAT(result.csv().column("iterations"), ElementsAre("", ""));
  EXPECT_EQ(result.csv().text(1, "op"), "softmax");
  EXPECT_THAT(result.err, Not(HasSubstr("warning")));
}

const std::string opaque_delegate = regular + run_order +
                                    "TfLiteHexagonDelegate, 9, 9, 90%, 90%, 0, 1, [a, b]:7\n"
                                    "SOFTMAX, 1, 1, 10%, 100%, 0, 1, [out]:6\n\n"
                                    "Timings (microseconds): count=2 curr=10000(all same)\n";
const std::string delegate_internal =
    "Delegate internal: \n" + run_order +
    "DelegateOpInvoke, 8, 8, 100%, 100%, 0, 1, Delegate/Conv:0\n\n"
    "Timings (microseconds): count=2 curr=8000(all same)\n";

TEST(TfliteParser, ADelegatesKernelsAreNotAddedToIt) {
  const Result result = parse(opaque_delegate + delegate_internal);
  const Table nodes = result.csv();
  EXPECT_EQ(per_inference(nodes), 10);
  EXPECT_THAT(nodes.column("name"), ElementsAre("[a, b]:7", "[out]:6"));
  EXPECT_THAT(nodes.column("explained_ms"), ElementsAre("8", ""));
  EXPECT_THAT(result.err, HasSubstr("explain 8 of its 9 ms"));

  const Table kernels = parse(opaque_delegate + delegate_internal, "level = 'kernel'").csv();
  EXPECT_THAT(kernels.column("op"), ElementsAre("delegate", "softmax", "convolution"));
  EXPECT_THAT(kernels.column("time_ms"), ElementsAre("1", "1", "8"));
}

TEST(TfliteParser, SaysHowMuchIsOpaque) {
  EXPECT_THAT(parse(opaque_delegate).err, HasSubstr("90.0% of the time is opaque"));
}

TEST(TfliteParser, ADelegateBesideItsOwnKernelsCountsOnce) {
  const auto total_beside = [](const std::string& delegate, const std::string& console) {
    return per_inference(parse(console + header + delegate + ", 3, 3, 75%, 75%, 0, 1, [a]:0\n" +
                               "Add (ND), 1, 1, 25%, 100%, 0, 1, Delegate/Add (ND):0\n" + four_ms)
                             .csv());
  };
  const std::string latency = "Inference timings in us: Init: 1, Inference (avg): ";
  EXPECT_EQ(total_beside("TfLiteXNNPackDelegate", ""), 3);
  EXPECT_EQ(total_beside("TfLiteNnapiDelegate", ""), 4);
  EXPECT_EQ(total_beside("Acme Delegate", latency + "3100\n"), 3);
  EXPECT_EQ(total_beside("Acme Delegate", latency + "4100\n"), 4);
}

TEST(TfliteParser, NamesTheLatencyOfACutLogcatCapture) {
  std::string log;
  for (const char* line :
       {"Inference timings in us: Init: 900, First inference: 1.2e+06, Warmup (avg): 7000, "
        "Inference (avg): 6100",
        "Operator-wise Profiling Info for Regular Benchmark Runs:",
        "============================== Run Order ==============================",
        "    [node type]  [first]  [avg ms]  [%]  [cdf%]  [mem KB]  [times called]  [Name]",
        "  Copy (NC, X32)  0.700  0.500  100.000%  100.000%  0.000  12  Delegate/Copy (NC, "
        "X32):0"}) {
    log += std::string("01-02 03:04:05.007   77   77 I tflite  : ") + line + '\n';
  }
  const Result result = run_on_text(stage("auto"), log);
  EXPECT_EQ(per_inference(result.csv()), 6);
  EXPECT_EQ(result.csv().number(0, "latency_ms"), 6.1);
  EXPECT_THAT(result.err, HasSubstr("latency 6.1 ms; operators 6 ms; coverage 98.4%"));
  EXPECT_THAT(result.err, HasSubstr("no closing Timings line"));
}

TEST(TfliteParser, SaysWhereTheTablesWent) {
  const std::string latency = "INFO: Inference timings in us: Init: 1, Inference (avg): 2000\n";
  const Result moved =
      run_on_text(stage("auto"), "INFO: Op profiling output file.: [o/ops.csv]\n" + latency);
  EXPECT_EQ(moved.status, 1);
  EXPECT_THAT(moved.err, HasSubstr("o/ops.csv"));
  const Result off = run_on_text(stage("auto"), latency);
  EXPECT_EQ(off.status, 1);
  EXPECT_THAT(off.err, HasSubstr("--enable_op_profiling=true"));
}

TEST(TfliteParser, MeetsTheTruthOfEveryPublicFile) {
  SKIP_WITHOUT_SHARED();
  const Table truth(read_file(shared("data/public/tflite/TRUTH.tsv")), '\t');
  ASSERT_GT(truth.size(), 0U);
  for (std::size_t row = 0; row < truth.size(); ++row) {
    const std::string& file = truth.text(row, "file");
    SCOPED_TRACE(file);
    const Result result =
        run_on_file(stage("auto"), shared("data/public/tflite/" + file), {"--strict"});
    if (truth.number(row, "run_rows") == 0) {
      EXPECT_EQ(result.status, 1);
      EXPECT_THAT(result.err, HasSubstr("llama_q8_ekv1024_single_thread.csv"));
      continue;
    }
    const std::string& block = truth.text(row, "block");
    const Table records = result.csv().where("scope", block == "main" ? "" : block);
    EXPECT_EQ(records.size(), truth.number(row, "run_rows"));
    EXPECT_NEAR(per_inference(records), truth.number(row, "sum_avg_x_calls_ms"), 1e-6);
    EXPECT_EQ(records.text(0, "iterations"), truth.text(row, "own_runs"));
    EXPECT_EQ(result.err.find("Timings line") != std::string::npos, file.starts_with("tab_2018"))
        << result.err;
  }
}

}  // namespace perfhost::test::tflite_parser_test
