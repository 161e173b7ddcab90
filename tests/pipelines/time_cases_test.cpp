// Small inputs on which a list of kernels gives the wrong idea of a step. Each expected value can
// be read off its file in tests/cases.
#include "support/gpu_job.hpp"

namespace perfhost::test::time_cases_test {

Result run(const char* pipeline, const std::string& name, Words flags = {"--format", "csv"}) {
  flags.insert(flags.begin(), {"run", pipeline, source_path("tests/cases/" + name)});
  return Folder().perfhost(flags);
}

Table device_summary(const std::string& name, const char* by = "op") {
  return run("summary", name, {"--by", by, "--format", "csv"}).csv().where("scope", "device");
}

TEST(WallTime, ComesFromTheMarksOfTheSteps) {
  const Table findings = run("advise", "wall_steps.json").csv().where("rule", "low_coverage");
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings.text(0, "scope"), "device");
  EXPECT_DOUBLE_EQ(findings.number(0, "ms_at_stake"), 8);
  EXPECT_THAT(findings.text(0, "evidence"), HasSubstr("A step takes 10.0 ms"));
  EXPECT_THAT(run("layers", "ort_cuda.json").csv().column("wall_ms"), testing::Each("0.6"));
}

TEST(Coverage, IsAUnion) {
  EXPECT_THAT(run("advise", "overlap_collective.json")
                  .csv()
                  .where("rule", "low_coverage")
                  .text(0, "evidence"),
              HasSubstr("busy for 40%"));
}

TEST(WorkFromBeforeTheRecording, IsInTheTotalButInNoIteration) {
  const Table device = device_summary("earlier_step.json", "category");
  EXPECT_THAT(device.column("per_iteration_ms"), ElementsAre("0.2"));
  EXPECT_THAT(device.column("total_ms"), ElementsAre("0.4"));
  EXPECT_THAT(run("summary", "earlier_step.json").err,
              HasSubstr("50% of the device time was launched before the first step"));
  EXPECT_THAT(run("summary", "wall_steps.json").err, Not(HasSubstr("before the first step")));
  EXPECT_THAT(run("layers", "earlier_step.json").csv().where("scope", "device").column("op"),
              ElementsAre("matmul"));
}

TEST(AGraphWithinAnOperator, HasARecordForEachKernel) {
  const Table device = device_summary("graph_in_op.json", "category");
  EXPECT_THAT(device.column("category"), ElementsAre("matmul", "attention", "communication"));
  EXPECT_THAT(device.column("total_ms"), ElementsAre("0.4", "0.35", "0.25"));
  EXPECT_THAT(device_summary("graph_in_op.json").column("op"), ElementsAre("unattributed"));
  for (const char* pipeline : {"summary", "layers", "roofline"}) {
    EXPECT_THAT(run(pipeline, "graph_in_op.json", {}).out, HasSubstr("attention (")) << pipeline;
  }
}

TEST(ACollective, HasItsKindAsItsOp) {
  const Table device = device_summary("collectives.json");
  EXPECT_THAT(device.column("op"), ElementsAre("all_reduce", "all_gather"));
  EXPECT_THAT(device.column("total_ms"), ElementsAre("3.99", "1"));
  EXPECT_THAT(run("summary", "collectives.json").out, Not(HasSubstr("record_param_comms")));
}

TEST(AKernelWithoutAnOperator, GetsItsTrueCause) {
  const std::string bare = run("summary", "bare_launch.json").err;
  EXPECT_THAT(bare, HasSubstr("33% launched outside any operator"));
  EXPECT_THAT(bare, Not(HasSubstr("graph")));
  EXPECT_THAT(run("summary", "graph_in_op.json").err, HasSubstr("100% replayed from graphs"));
  EXPECT_THAT(GpuTrace().work({"kernel", -1, 5, 7}).run("summary").err,
              HasSubstr("100% with no launch in the trace"));
  for (const char* name : {"wall_steps.json", "earlier_step.json"})
    EXPECT_THAT(run("summary", name).err, Not(HasSubstr("no operator")));

  const Table device = device_summary("launched_in_annotation.json", "annotation");
  EXPECT_THAT(device.column("annotation"), ElementsAre("route_tokens", "expert_ffn", ""));
  EXPECT_THAT(device.column("total_ms"), ElementsAre("0.7", "0.2", "0.1"));
  EXPECT_THAT(run("summary", "launched_in_annotation.json", {}).out, HasSubstr("route_tokens"));
}

TEST(ABlockingCall, IsAWaitAndNoReorder) {
  const Table host = run("summary", "sync_copy.json").csv().where("scope", "host");
  EXPECT_DOUBLE_EQ(host.where("op", "wait").sum("total_ms"), 5);
  EXPECT_DOUBLE_EQ(host.where("op", "reorder").sum("total_ms"), 0.1);
  const Result advice = run("advise", "sync_copy.json");
  EXPECT_THAT(advice.out, HasSubstr("wait for the device for 5.00 ms"));
  EXPECT_THAT(advice.out, Not(HasSubstr("channels_last")));
  EXPECT_THAT(run("advise", "wall_steps.json").err, Not(HasSubstr("no finding is about")));
}

TEST(ACopyOverALink, IsATransferThatMovesItsBytesOnce) {
  const Table transfer = run("roofline", "h2d.json").csv().where("op", "transfer");
  EXPECT_EQ(transfer.number(0, "bytes"), 1e8);
  EXPECT_DOUBLE_EQ(transfer.number(0, "gbps"), 50);
  EXPECT_EQ(transfer.text(0, "bound"), "link");
  const Result advice = run("advise", "transfer_as_reorder.json");
  EXPECT_EQ(advice.csv().where("rule", "host_transfer").sum("ms_at_stake"), 6);
  EXPECT_THAT(advice.out, Not(HasSubstr("reorder_heavy")));

  GpuTrace unsized;
  unsized.call("aten::copy_", 0, 10, pytorch_trace::inputs("[1000],[1000]"))
      .work({"Memcpy HtoD (Pinned -> Device)", 2, 20, 10});
  EXPECT_EQ(unsized.run("roofline").csv().where("op", "transfer").number(0, "bytes"), 4000);
}

TEST(DeviceWork, OfAnUnknownCategoryIsKeptAndNamed) {
  EXPECT_DOUBLE_EQ(device_summary("accelerator_category.json").sum("total_ms"), 7.9);
  EXPECT_THAT(run("summary", "accelerator_category.json").err,
              HasSubstr("category 'mtia_ccp_events'"));
  EXPECT_DOUBLE_EQ(device_summary("ort_webgpu.json").where("op", "matmul").sum("total_ms"), 30);
  EXPECT_THAT(run("summary", "ort_webgpu.json").err, Not(HasSubstr("no kernels")));
}

TEST(CopiesWhileLoading, AreSetUp) {
  EXPECT_THAT(run("summary", "ort_cuda.json").err, Not(HasSubstr("unfinished")));
  EXPECT_DOUBLE_EQ(device_summary("ort_cuda.json").sum("total_ms"), 0.4);
  const Table setup =
      run("records", "ort_cuda.json", {"--events", "create"}).csv().where("scope", "device");
  EXPECT_THAT(setup.column("time_ms"), ElementsAre("5"));
}

TEST(ALoop, IsNotAddedToItsBody) {
  const Result result = run("summary", "litert_while.log");
  EXPECT_NEAR(result.csv().sum("total_ms"), 10, 1e-9);
  EXPECT_NEAR(result.csv().where("op", "while").sum("total_ms"), 10 - 0.11 - 9.8, 1e-9);
  EXPECT_THAT(result.err, HasSubstr("latency 10.02 ms"));
}

Table of_table(const char* pipeline, std::string_view table) {
  return Folder().perfhost({"run", pipeline, "-", "--format", "csv"}, table).csv();
}

TEST(ATable, HasTheIterationsOfItsColumn) {
  constexpr const char* table =
      "iteration,name,time_ms\n0,a,1\n0,a,2\n0,a,3\n10,a,4\n10,a,5\n10,a,6\n";
  const Table layers = of_table("layers", table);
  EXPECT_THAT(layers.column("min_ms"), ElementsAre("1", "2", "3"));
  EXPECT_THAT(layers.column("iterations"), testing::Each("2"));
  EXPECT_THAT(of_table("summary", table).column("per_iteration_ms"), ElementsAre("10.5"));
}

TEST(ATable, HasTheIterationsOfItsRepeatedBlocks) {
  const Table layers =
      of_table("layers", "name,calls,time_ms\na,4,9\nb,2,9\na,4,1\nb,2,3\na,4,2\nb,2,4\n");
  EXPECT_THAT(layers.column("min_ms"), ElementsAre("1", "3"));
  EXPECT_THAT(layers.column("iterations"), testing::Each("2"));
}

}  // namespace perfhost::test::time_cases_test
