#include <fmt/core.h>

#include "support/run.hpp"

namespace perfhost::test::nsys_parser_test {

const std::string training = sample("nsys_training_synthetic.sqlite");

Result run(const Folder& folder, const std::string& pipeline, const std::string& input,
           Words more = {}) {
  more.insert(more.begin(), {"run", pipeline, input, "--format", "csv"});
  return folder.perfhost(more);
}

/// The sample, after some SQL.
Result after(const std::string& sql, const std::string& pipeline = "records",
             const Words& more = {}) {
  const Folder folder;
  folder.write("make.sql", read_file(source_path("tests/cases/nsys_training.sql")) + sql);
  const Result made = folder.shell("sqlite3 -bail run.sqlite < make.sql");
  EXPECT_EQ(made.status, 0) << made.err;
  return run(folder, pipeline, "run.sqlite", more);
}

Result printed(const std::string& text) {
  const Folder folder;
  return run(folder, "records", folder.write("stats.txt", text));
}

TEST(Nsys, GivesEachKernelAndCopyWithTheRangeAroundItsLaunch) {
  const Result result = run(Folder(), "records", training);
  const Table first = result.csv().where("iteration", "1");
  EXPECT_THAT(first.column("op"), ElementsAre("transfer", "matmul", "softmax"));
  EXPECT_THAT(first.column("time_ms"), ElementsAre("0.1", "0.5", "0.2"));
  EXPECT_THAT(first.column("annotation"), ElementsAre("", "attention", "aten::softmax"));
  EXPECT_THAT(first.column("grid"), ElementsAre("", "64x4x1:128x1x1", "512x1x1:32x4x1"));
  EXPECT_EQ(first.number(0, "bytes"), 2e6);
  EXPECT_EQ(first.text(1, "device_name"), "NVIDIA H200");
  EXPECT_THAT(result.out + result.err, Not(HasSubstr("hunter2")));
  EXPECT_THAT(result.err, Not(HasSubstr("warning")));
}

TEST(Nsys, SplitsItsStepsAndServesEveryPipeline) {
  const Folder folder;
  const Table steps = run(folder, "steps", training).csv();
  EXPECT_THAT(steps.column("step_ms"), ElementsAre("1", "1", "1"));
  EXPECT_EQ(steps.number(1, "compute_ms"), 0.7);
  EXPECT_EQ(steps.number(1, "exposed_copy_ms"), 0.1);
  EXPECT_EQ(run(folder, "summary", training, {"--step", "attention"}).csv().number(0, "iterations"),
            3);
  EXPECT_THAT(run(folder, "summary", training, {"--step", "decode"}).err, HasSubstr("attention"));
  for (const char* pipeline : {"roofline", "advise", "whatif", "layers"})
    EXPECT_EQ(run(folder, pipeline, training).status, 0) << pipeline;
}

TEST(Nsys, TiesAKernelToALaunchOfItsOwnProcess) {
  const std::string second = R"(
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT start, end, {}, 7, correlationId, 8 << 24, 0, 1, 1, 1, 1, 1, 1
      FROM CUPTI_ACTIVITY_KIND_KERNEL LIMIT 1;)";
  const Table apart = after(fmt::format(fmt::runtime(second), 1)).csv();
  EXPECT_THAT(apart.where("scope", "device 1").column("annotation"), ElementsAre(""));
  EXPECT_THAT(apart.where("scope", "device 1").column("rank"), ElementsAre("1"));
  EXPECT_EQ(apart.where("scope", "device 0").where("annotation", "attention").size(), 3U);
  EXPECT_EQ(
      after(fmt::format(fmt::runtime(second), 0)).csv().where("scope", "process 1/device").size(),
      1U);
}

TEST(Nsys, ReadsAnOldSchemaWithoutRangesOrSizes) {
  const Table rows = after(R"(
    DROP TABLE NVTX_EVENTS; DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME; DROP TABLE TARGET_INFO_GPU;
    CREATE TABLE TARGET_INFO_GPU (deviceId, name); INSERT INTO TARGET_INFO_GPU VALUES (0, 'Tesla T4');)")
                         .csv();
  EXPECT_NEAR(rows.sum("time_ms"), 2.4, 1e-9);
  EXPECT_EQ(rows.text(0, "device_name"), "Tesla T4");
  EXPECT_EQ(after("UPDATE TARGET_INFO_GPU SET cuDevice = 1; INSERT INTO TARGET_INFO_GPU VALUES (1, "
                  "0, 'Tesla T4', 40, 7, 5);")
                .csv()
                .text(0, "device_name"),
            "");
}

TEST(Nsys, SaysWhenTheKernelsOfGraphsAreMissing) {
  const std::string launch = "UPDATE StringIds SET value = 'cudaGraphLaunch_v10000' WHERE id = 2;";
  EXPECT_THAT(after(launch).err, HasSubstr("the work of its CUDA graphs is missing"));
  EXPECT_THAT(
      after(launch + "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD graphNodeId DEFAULT 5;").err,
      Not(HasSubstr("graph")));
  const Result whole = after(launch + R"(
    CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT start, end, deviceId, globalPid, 2 AS graphId FROM CUPTI_ACTIVITY_KIND_KERNEL;
    DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL;)");
  EXPECT_NEAR(whole.csv().where("op", "cuda_graph").sum("time_ms"), 2.1, 1e-9);
  EXPECT_THAT(whole.err, HasSubstr("--cuda-graph-trace=node"));
}

TEST(Nsys, RunsNothingOfTheFilesAndRefusesADamagedOne) {
  const Result view = after(R"(
    DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY;
    CREATE VIEW CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 1 AS start, 2 AS end, 0 AS deviceId, 6 AS demangledName;)");
  EXPECT_EQ(view.status, 1);
  EXPECT_THAT(view.err, HasSubstr("no kernel, copy or fill"));
  EXPECT_THAT(after("ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP demangledName; ALTER TABLE "
                    "CUPTI_ACTIVITY_KIND_KERNEL ADD demangledName AS (6);")
                  .err,
              HasSubstr("has no column 'demangledName'"));
  EXPECT_THAT(after("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = 0 WHERE rowid = 1;").err,
              HasSubstr("ends before it starts"));

  const Folder folder;
  const std::string bytes = read_file(training);
  for (const std::size_t lost : {1, 700}) {
    const Result result =
        run(folder, "summary", folder.write("cut.sqlite", bytes.substr(0, bytes.size() - lost)));
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("cut or damaged"));
  }
  EXPECT_THAT(folder.files(), ElementsAre("cut.sqlite"));
}

TEST(Nsys, GivesTheCommandThatExportsAReportUnlessThatWasDone) {
  const Folder folder;
  folder.write("out/run.nsys-rep", "NVIDIA Tegra Profiler Report\1\2");
  EXPECT_THAT(run(folder, "summary", "out").err,
              HasSubstr("`nsys export -t sqlite out/run.nsys-rep`"));
  folder.write("out/run.sqlite", read_file(training));
  folder.write("out/run_cuda_gpu_trace.csv", read_file(sample("nsys_trace_synthetic.csv")));
  EXPECT_NEAR(run(folder, "summary", "out").csv().sum("total_ms"), 2.4, 1e-9);
  EXPECT_NEAR(folder.shell("gzip < out/run.sqlite | perfhost run summary - --format csv")
                  .csv()
                  .sum("total_ms"),
              2.4, 1e-9);
}

TEST(Nsys, ReadsASummaryInAnyFormLocaleAndUnit) {
  for (const std::string& text :
       Words{"Time (%),Total Time (ns),Instances,Avg (ns),Min (ns),Max (ns),StdDev "
             "(ns),Name\n100.0,744226,9,82691.8,1,2,0.0,\"k<a, b>\"\n",
             "Time (%),Total Time (us),Instances,StdDev "
             "(us),Name\n100.0,\"744,226\",9,\"0,000\",\"k<a, b>\"\n",
             "Time (%)\tTotal Time (ms)\tInstances\tStdDev "
             "(ms)\tName\n100.0\t0.744226\t9\t0.0\tk<a, b>\n",
             "+---+\n| Time (%) | Total Time (ns) | Instances | StdDev (ns) | Name |\n+---+\n| "
             "100,0 | 744.226 | 9 | 0,0 | k<a, b> |\n+---+\n",
             "Time(%)  Total Time  Instances  Maximum  Name\n-------  ----------  ---------  "
             "-------  -------\n"
             "  100,0     744\u202F226          9   83\u202F328  k<a, b>\n",
             "[\n  {\n    \"Total Time (us)\": 744.226,\n    \"Instances\": 9,\n    \"Name\": "
             "\"k<a, b>\"\n  }\n]\n"}) {
    const Table rows = printed(text).csv();
    EXPECT_THAT(rows.column("name"), ElementsAre("k<a, b>")) << text;
    EXPECT_NEAR(rows.sum("time_ms", "calls"), 0.744226, 1e-12) << text;
  }
}

TEST(Nsys, CountsEachRunOfALogOnceAndNoTimeOfTheHost) {
  const std::string stats = read_file(sample("nsys_stats_synthetic.txt"));
  const std::string trace = read_file(sample("nsys_trace_synthetic.csv"));
  EXPECT_NEAR(printed(stats).csv().sum("time_ms", "calls"), 2.4, 1e-9);
  EXPECT_THAT(printed(stats + '\n' + trace).csv().column("start_ms"),
              ElementsAre("1.1", "1.2", "1.7"));
  EXPECT_EQ(printed(stats + '\n' + stats).csv().where("scope", "run 2/device").size(), 3U);
  const Result host = printed(stats.substr(0, stats.find("[6/8]")));
  EXPECT_EQ(host.status, 1);
  EXPECT_THAT(host.err, HasSubstr("-r cuda_gpu_kern_sum"));
}

TEST(Nsys, KeepsKernelsApartWhoseNamesWereCutAlike) {
  const Result result = printed(
      "Time (%),Total Time (ns),Instances,StdDev "
      "(ns),Name\n50,10,1,0,send\n25,5,1,0,k<\u2026\n25,5,1,0,k<\u2026\n");
  EXPECT_THAT(result.csv().column("name"), ElementsAre("send", "k<\u2026", "k<\u2026 #2"));
  EXPECT_EQ(result.csv().text(0, "category"), "other");
  EXPECT_THAT(result.err, HasSubstr("names are cut"));
}

TEST(Nsys, AgreesWithAUnionInSqlOnARealTrace) {
  SKIP_WITHOUT_SHARED();
  const Folder folder;
  const std::string file =
      shared("data/public/profilers/nsys_sqlite/pytorch_2gpu_2026.2.sqlite.gz");
  folder.write("union.sql", R"(
    WITH work AS (SELECT deviceId AS d, start, end FROM CUPTI_ACTIVITY_KIND_KERNEL
                  UNION ALL SELECT deviceId, start, end FROM CUPTI_ACTIVITY_KIND_MEMCPY
                  UNION ALL SELECT deviceId, start, end FROM CUPTI_ACTIVITY_KIND_MEMSET),
    gaps AS (SELECT *, start - max(end) OVER (PARTITION BY d ORDER BY start ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS gap FROM work)
    SELECT (max(end) - min(start)) / 1e6 AS step_ms, sum(max(gap, 0)) / 1e6 AS idle_ms FROM gaps GROUP BY d;)");
  const Table expected =
      folder.shell("gzip -dc " + file + " > p.sqlite && sqlite3 -csv -header p.sqlite < union.sql")
          .csv();
  const Table steps = run(folder, "steps", file, {"--whole"}).csv();
  ASSERT_THAT(steps.column("scope"), ElementsAre("device 0", "device 1"));
  for (const std::size_t device : {0, 1}) {
    for (const char* column : {"step_ms", "idle_ms"})
      EXPECT_NEAR(steps.number(device, column), expected.number(device, column), 1e-6);
  }
}

}  // namespace perfhost::test::nsys_parser_test
