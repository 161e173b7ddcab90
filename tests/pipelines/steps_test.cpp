// Each expected time is worked out from the events above it.
#include <fmt/format.h>

#include "support/gpu_job.hpp"

namespace perfhost::test::steps_test {

void expect_us(const Table& table, std::size_t row,
               std::initializer_list<std::pair<const char*, double>> expected) {
  for (const auto& [column, us] : expected)
    EXPECT_NEAR(table.number(row, column), us / 1000, 1e-9) << column;
}

TEST(Steps, SplitsAStepIntoPartsThatAddUp) {
  GpuTrace trace;
  trace.step(3, 0, 1000)
      .work({"gemm", 10, 100, 300})              // 100 to 400
      .collective("allreduce", 8, 20, 300, 300)  // hidden up to 400, exposed up to 600
      .work({"Memcpy DtoH (Device -> Pinned)", 30, 550, 150, 9})  // alone from 600 to 700
      .work({"relu", 40, 710, 40})                                // queued, after a gap of 10
      .work({"relu", 50, 800, 50})                                // queued, after a gap of 50
      .work({"relu", 880, 900, 20});  // launched late, after a gap of 50
  const Table steps = trace.run("steps").csv();
  ASSERT_EQ(steps.size(), 1);
  EXPECT_EQ(steps.text(0, "step"), "3");
  expect_us(steps, 0,
            {{"step_ms", 1000},
             {"compute_ms", 410},
             {"exposed_comm_ms", 200},
             {"exposed_copy_ms", 100},
             {"idle_ms", 290},
             {"comm_ms", 300},
             {"idle_gap_ms", 10},
             {"idle_host_ms", 11 + 50 + 80},
             {"idle_other_ms", 89 + 50}});
  EXPECT_NEAR(steps.number(0, "overlap_pct"), 100.0 / 3, 1e-9);

  const Table whole = trace.run("steps", {"--whole", "--format", "csv"}).csv();
  EXPECT_EQ(whole.text(0, "step"), "");
  expect_us(whole, 0,
            {{"step_ms", 820}, {"idle_ms", 110}, {"idle_host_ms", 50}, {"idle_other_ms", 50}});
}

TEST(Steps, EndWithTheirWorkWhenTheHostRunsAhead) {
  GpuTrace trace;
  trace.work({"earlier", -1, 0, 250})
      .step(1, 0, 100)
      .work({"gemm", 10, 250, 400})
      .step(2, 100, 100)
      .work({"gemm", 110, 650, 500})
      .step(3, 200, 5);  // the one that leaving the profiler closes
  const Table steps = trace.run("steps").csv();
  ASSERT_EQ(steps.size(), 2);
  expect_us(steps, 0, {{"step_ms", 400}, {"compute_ms", 400}, {"launch_delay_ms", 239}});
  expect_us(steps, 1, {{"step_ms", 500}, {"compute_ms", 500}, {"launch_delay_ms", 539}});
}

TEST(Steps, ALostLaunchInTheMiddleDoesNotMoveTheStart) {
  GpuTrace trace;
  trace.step(1, 0, 1000).work({"gemm", 10, 20, 100}).work({"lost", -1, 500, 100});
  expect_us(trace.run("steps").csv(), 0,
            {{"step_ms", 1000}, {"compute_ms", 200}, {"idle_unknown_ms", 380}});
  EXPECT_DOUBLE_EQ(trace.run("summary").csv().where("scope", "device").sum("per_iteration_ms"),
                   0.2);
}

TEST(Steps, EachDeviceHasItsRows) {
  GpuTrace trace;
  trace.step(1, 0, 500)
      .work({"gemm", 10, 20, 100})
      .work({.name = "gemm", .launch = 12, .start = 20, .duration = 300, .device = 1});
  const Table steps = trace.run("steps").csv();
  EXPECT_THAT(steps.column("scope"), ElementsAre("device 0", "device 1"));
  EXPECT_THAT(steps.column("compute_ms"), ElementsAre("0.1", "0.3"));
}

GpuTrace server() {
  GpuTrace trace;
  trace.annotation("execute_8_context_1(8)_generation_0(0)", 0, 400)
      .annotation("step[EXTEND bs=1 toks=8]", 10, 380)
      .work({"flash_fwd", 20, 30, 300});
  for (const int start : {400, 500}) {
    trace.annotation("step[DECODE bs=1]", start, 100).work({"gemv", start + 10, start + 20, 40});
  }
  return trace;
}

TEST(Steps, AServersAnnotationsAreStepsAndTellPrefillFromDecode) {
  EXPECT_THAT(server().run("steps").csv().column("step_ms"), ElementsAre("0.4", "0.1", "0.1"));
  const Table device = server()
                           .run("summary", {"--by", "annotation", "category", "--format", "csv"})
                           .csv()
                           .where("scope", "device");
  EXPECT_THAT(device.column("annotation"),
              ElementsAre("step[EXTEND bs=1 toks=8]", "step[DECODE bs=1]"));
  EXPECT_THAT(device.column("category"), ElementsAre("attention", "matmul"));
  EXPECT_THAT(device.column("total_ms"), ElementsAre("0.3", "0.08"));
  // The prefill is no warm-up for the decodes.
  EXPECT_THAT(server().run("layers").csv().where("scope", "device").column("category"),
              ElementsAre("attention", "matmul"));
}

TEST(Steps, AMarkAroundSeveralStepsIsNone) {
  EXPECT_EQ(server().step(1, 0, 600).run("steps").csv().size(), 3);
}

TEST(Steps, APatternChoosesThemInEveryPipeline) {
  const Words flags{"--step", "DECODE", "--format", "csv"};
  EXPECT_THAT(server().run("steps", flags).csv().column("step_ms"), ElementsAre("0.1", "0.1"));
  EXPECT_DOUBLE_EQ(
      server().run("summary", flags).csv().where("scope", "device").sum("per_iteration_ms"), 0.04);
  EXPECT_THAT(server().run("layers", flags).csv().where("scope", "device").column("wall_ms"),
              ElementsAre("0.1"));
  for (const char* pipeline : {"steps", "ranks", "summary", "layers", "advise"}) {
    const Result none = server().run(pipeline, {"--step", "train"});
    EXPECT_EQ(none.status, 1) << pipeline;
    EXPECT_THAT(none.err, HasSubstr("no annotation that matches 'train'")) << pipeline;
    EXPECT_THAT(none.err, HasSubstr("'step[DECODE bs=1]'")) << pipeline;
  }
  const Result invalid = server().run("steps", {"--step", "step[DECODE"});
  EXPECT_EQ(invalid.status, 2);
  EXPECT_THAT(invalid.err, HasSubstr("put a backslash before"));
}

TEST(Steps, WithoutMarksAreTheRepeatsOfTheWork) {
  GpuTrace trace;
  for (int start = 0; start < 4000; start += 1000) {
    trace.work({"gemm", start, start + 10, 200}).work({"relu", start + 5, start + 210, 100});
  }
  const Result result = trace.run("steps");
  EXPECT_THAT(result.csv().column("step_ms"), ElementsAre("0.31", "1", "1", "1"));
  EXPECT_THAT(result.err, HasSubstr("marks no steps, so they are the repeats"));
  EXPECT_THAT(
      trace.run("steps", {"--iterations", "2", "--format", "csv"}).csv().column("compute_ms"),
      ElementsAre("0.6", "0.6"));
}

TEST(Steps, NameTheHostsCodeThatKeepsTheDeviceIdle) {
  GpuTrace trace;
  trace.step(1, 0, 1000)
      .annotation("load_batch", 0, 800)
      .call("aten::stack", 100, 300)
      .work({"gemm", 899, 900, 100});
  const Table steps = trace.run("steps").csv();
  EXPECT_EQ(steps.text(0, "idle_range"), "load_batch");
  EXPECT_EQ(steps.text(0, "idle_operator"), "aten::stack");
  expect_us(steps, 0, {{"idle_range_ms", 800}, {"idle_operator_ms", 300}});
  EXPECT_THAT(unwrapped(trace.run("steps", {}).out),
              testing::StartsWith(
                  "A step takes 1.00 ms: 10% compute, 90% idle. The device is idle for 900 us. "
                  "For 900 us of that it waits for the host to launch work. Meanwhile the host "
                  "spends 800 us in 'load_batch'"));
}

TEST(Steps, DoNotBlameAHostThatIsBlockedOnTheDevice) {
  GpuTrace trace;
  trace.step(1, 0, 1000)
      .add(pytorch_trace::span("cuda_runtime", "cudaStreamSynchronize", 0, 880))
      .work({"gemm", 899, 900, 100});
  const std::string out = unwrapped(trace.run("steps", {}).out);
  EXPECT_THAT(out, HasSubstr("For 880 us of that the host is blocked on the device"));
  EXPECT_THAT(out, Not(HasSubstr("launch")));
}

TEST(Steps, SayNothingOfIdlenessOrCommunicationWhereThereIsLittle) {
  GpuTrace trace;
  trace.step(1, 0, 1000).work({"gemm", 0, 10, 980}).collective("allreduce", 8, 2, 20, 900);
  const std::string out = trace.run("steps", {}).out;
  EXPECT_THAT(out, HasSubstr("98% compute"));
  for (const char* phrase : {"is idle for", "Computing hides", "MFU"})
    EXPECT_THAT(out, Not(HasSubstr(phrase)));
}

TEST(Steps, GiveMfuWithTheShareThatHasNoFlops) {
  GpuTrace trace;
  trace.step(1, 0, 1000)
      .call(
          "aten::mm", 0, 10,
          R"("Input Dims":[[4096,4096],[4096,4096]],"Input type":["c10::BFloat16","c10::BFloat16"])")
      .work({"gemm", 2, 20, 250})
      .work({"splitk_reduce", 4, 270, 50})
      .work({"mystery", 20, 320, 100});
  const Table steps = trace.run("steps").csv();
  const double flops = 2.0 * 4096 * 4096 * 4096;
  EXPECT_EQ(steps.number(0, "flops"), flops);
  // NVIDIA's data sheet gives an H100 SXM 989.4 dense TFLOP/s in bf16.
  EXPECT_NEAR(steps.number(0, "mfu_pct"), 100 * flops / (1e-3 * 989.4e12), 0.01);
  EXPECT_DOUBLE_EQ(steps.number(0, "no_flops_pct"), 25);
}

TEST(Steps, WarnOnlyIfTheDevicesClockIsAnother) {
  EXPECT_THAT(GpuTrace().step(1, 5000, 100).work({"gemm", 5010, 0, 50}).run("steps").err,
              HasSubstr("clock is not the host's"));
  EXPECT_THAT(GpuTrace().step(1, 5000, 100).work({"gemm", 5010, 5008, 50}).run("steps").err,
              Not(HasSubstr("clock")));
}

TEST(Steps, OnACpuAreTheUnionOfTheCallsAndTheRest) {
  GpuTrace trace;
  trace.step(1, 0, 1000)
      .call("aten::linear", 100, 400)
      .call("aten::copy_", 150, 50)
      .call("aten::relu", 400, 200, "", 2);
  const Table steps = trace.run("steps").csv();
  expect_us(steps, 0, {{"step_ms", 1000}, {"compute_ms", 500}, {"idle_ms", 500}});
  EXPECT_EQ(steps.text(0, "idle_host_ms"), "");
}

std::string onednn_log(bool has_timestamps) {
  std::string log;
  for (int start = 1000; start < 1030; start += 10) {
    for (const auto& [offset, size] : {std::pair{0, 8}, {4, 16}}) {
      log += fmt::format(
          "onednn_verbose,{}primitive,exec,cpu,matmul,gemm:jit,undef,src_f32::blocked:ab::f0 "
          "wei_f32::blocked:ab::f0 dst_f32::blocked:ab::f0,,,{}x8:8x8,2\n",
          has_timestamps ? fmt::format("{}.000000,", start + offset) : "", size);
    }
  }
  return log;
}

TEST(Steps, ServeALogWithTimestampsAndSayHowToGetThem) {
  const Folder folder;
  const Words command{"run", "steps", "-", "--device", "zen4", "--format", "csv"};
  const Table steps = folder.perfhost(command, onednn_log(true)).csv();
  EXPECT_THAT(steps.column("step_ms"), ElementsAre("6", "10", "10"));
  EXPECT_THAT(steps.column("compute_ms"), ElementsAre("4", "4", "4"));

  const Result untimed = folder.perfhost(command, onednn_log(false));
  EXPECT_EQ(untimed.status, 1);
  EXPECT_THAT(untimed.err,
              HasSubstr("has no timestamps; record it with ONEDNN_VERBOSE_TIMESTAMP=1"));
}

// With two floats, as pandas writes them.
constexpr const char* table_of_spans =
    R"(name,span_kind,track,span_id,launch_span_id,span_start_ns,span_end_ns,time_ms
run,step,main,0,,0,1000000,0
go,launch,main,1,,1000,2000,0.001
my_gemm,device,queue,2,1.0,500000.0,1200000,0.7
run,step,main,3,,1000000,2000000,0
go,launch,main,4,,1001000,1002000,0.001
my_gemm,device,queue,5,4,1200000,1500000,0.3
)";

TEST(Steps, KnowNoFormat) {
  const Folder folder;
  const Table steps =
      folder.perfhost({"run", "steps", "-", "--format", "csv"}, table_of_spans).csv();
  EXPECT_THAT(steps.column("step_ms"), ElementsAre("1.2", "0.8"));
  EXPECT_THAT(steps.column("compute_ms"), ElementsAre("0.7", "0.3"));
  const Table layers = folder.perfhost({"run", "layers", "-", "--format", "csv"}, table_of_spans)
                           .csv()
                           .where("name", "my_gemm");
  EXPECT_THAT(layers.column("iterations"), ElementsAre("2"));
  EXPECT_THAT(layers.column("wall_ms"), ElementsAre("1"));
}

TEST(Steps, GiveTheSameFromTheSpansOfATraceAsFromTheTrace) {
  const Folder folder;
  const std::string trace = sample("pytorch_training_h200.json.gz");
  ASSERT_EQ(folder.perfhost({"run", "records", trace, "--spans", "-o", "spans.csv"}).status, 0);
  const Table direct = folder.perfhost({"run", "steps", trace, "--format", "csv"}).csv();
  const Table saved = folder.perfhost({"run", "steps", "spans.csv", "--format", "csv"}).csv();
  ASSERT_EQ(direct.size(), 3);
  for (const char* column :
       {"step_ms", "compute_ms", "exposed_copy_ms", "idle_host_ms", "flops", "idle_operator"}) {
    EXPECT_EQ(saved.column(column), direct.column(column)) << column;
  }
  const Table layers = folder.perfhost({"run", "layers", trace, "--warmup", "0", "--format", "csv"})
                           .csv()
                           .where("scope", "device");
  const double busy_ms = direct.sum("step_ms") - direct.sum("idle_ms");
  EXPECT_NEAR(layers.number(0, "wall_ms"), direct.sum("step_ms") / 3, 1e-9);
  EXPECT_NEAR(layers.number(0, "coverage_pct"), 100 * busy_ms / direct.sum("step_ms"), 1e-9);
}

// ---- Where a call stands

GpuTrace training_step() {
  GpuTrace trace;
  trace.step(1, 0, 1000)
      .annotation("model", 0, 300)
      .module("Net_0", 0, 300)
      .module("Linear_0", 10, 100)
      .call("aten::t", 12, 2, R"("Sequence number":5)")
      .call("aten::mm", 20, 50, R"("Sequence number":6)")
      .work({"gemm", 30, 40, 100})
      .module("ReLU_3", 150, 100)
      .call("aten::relu", 160, 50, R"("Sequence number":7)")
      .work({"relu", 170, 180, 10})
      .call("autograd::engine::evaluate_function: ReluBackward0", 400, 50, R"("Sequence number":7)",
            2)
      .call("aten::threshold_backward", 410, 20, "", 2)
      .work({.name = "relu_grad", .launch = 415, .start = 420, .duration = 20, .thread = 2})
      .call("autograd::engine::evaluate_function: MmBackward0", 500, 50, R"("Sequence number":6)",
            2)
      .call("aten::mm", 510, 20, "", 2)
      .work({.name = "gemm", .launch = 515, .start = 520, .duration = 200, .thread = 2})
      .annotation("Optimizer.step#SGD.step", 800, 100)
      .call("aten::_foreach_add_", 810, 20)
      .work({"multi_tensor_apply", 815, 820, 40});
  return trace;
}

TEST(Context, OfAKernelIsThatOfItsLaunchAndAGradientHasItsForwardModule) {
  for (const Words& flags : {Words{}, Words{"--spans"}}) {
    const Table device = training_step().run("records", flags).csv().where("scope", "device");
    EXPECT_THAT(device.column("module"),
                ElementsAre("Linear_0", "ReLU_3", "ReLU_3", "Linear_0", ""));
    EXPECT_THAT(device.column("module_type"), ElementsAre("Linear", "ReLU", "ReLU", "Linear", ""));
    EXPECT_EQ(device.text(3, "module_path"), "Net_0/Linear_0");
    EXPECT_THAT(device.column("annotation"),
                ElementsAre("model", "model", "", "", "Optimizer.step#SGD.step"));
    EXPECT_THAT(device.column("training_pass"),
                ElementsAre("forward", "forward", "backward", "backward", "optimizer"));
  }
}

TEST(Context, GroupsTheTimeOfHostAndDeviceAndChangesNoTotal) {
  const Table by_module =
      training_step().run("summary", {"--by", "module_type", "--format", "csv"}).csv();
  const Table linear = by_module.where("module_type", "Linear");
  EXPECT_DOUBLE_EQ(linear.where("scope", "device").sum("total_ms"), 0.3);
  EXPECT_DOUBLE_EQ(linear.where("scope", "host").sum("total_ms"), 0.002 + 0.05 + 0.05);
  const Table by_op = training_step().run("summary").csv();
  EXPECT_DOUBLE_EQ(by_module.sum("total_ms"), by_op.sum("total_ms"));
  EXPECT_EQ(by_module.sum("calls"), by_op.sum("calls"));
}

TEST(Context, OfAGradientIsUnknownIfTwoThreadsHaveItsNumber) {
  const Table device = training_step()
                           .call("aten::mm", 20, 50, R"("Sequence number":6)", 3)
                           .run("records", {})
                           .csv()
                           .where("scope", "device");
  EXPECT_THAT(device.column("module"), ElementsAre("Linear_0", "ReLU_3", "ReLU_3", "", ""));
}

}  // namespace perfhost::test::steps_test
