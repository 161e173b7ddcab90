// The replay, through `whatif` and `critical_path`. Expected steps are worked out by hand.

#include <map>

#include "support/gpu_job.hpp"
#include "support/onednn_log.hpp"

namespace perfhost::test::whatif_test {

Result run(const char* pipeline, const std::string& path, Words flags = {}) {
  flags.insert(flags.begin(), {"run", pipeline, path, "--format", "csv"});
  return Folder().perfhost(flags);
}

Result run_on(const char* pipeline, const std::string& log, const Words& flags = {}) {
  const Folder folder;
  return run(pipeline, folder.write("run.log", log), flags);
}

std::string replay_case(const std::string& name) {
  return source_path("tests/cases/replay/" + name);
}

double predicted_ms(const GpuTrace& trace, const Words& flags) {
  return run_on("whatif", trace.text(), flags).csv().number(0, "predicted_ms");
}

TEST(WhatIf, MeetsTheInventedCasesWithinTwoPercent) {
  const std::map<std::string, Words> flags{{"none", {"--faster", "matmul=1"}},
                                           {"matmul_2x", {"--faster", "matmul=2"}},
                                           {"launches_free", {"--without", "host"}},
                                           {"loader_instant", {"--without", "data_loader"}},
                                           {"no_communication", {"--without", "communication"}}};
  const Table truth(read_file(replay_case("TRUTH.tsv")), '\t');
  ASSERT_EQ(truth.size(), 9);
  for (std::size_t row = 0; row < truth.size(); ++row) {
    const Table rows =
        run("whatif", replay_case(truth.text(row, "file")), flags.at(truth.text(row, "what_if")))
            .csv();
    ASSERT_EQ(rows.size(), 1);
    EXPECT_NEAR(rows.number(0, "predicted_ms") / truth.number(row, "step_ms"), 1, 0.02)
        << truth.text(row, "file") << ' ' << truth.text(row, "what_if");
  }
}

TEST(WhatIf, RanksTheUsualScenariosAndShowsThoseThatGainNothing) {
  const Table rows = run("whatif", replay_case("launch_bound.json")).csv();
  EXPECT_EQ(rows.text(0, "scenario"), "without host");
  EXPECT_NEAR(rows.number(0, "gain_pct"), 100 * (1 - (7.0 / 25)), 1);
  EXPECT_NEAR(rows.where("scenario", "matmul 2x faster").number(0, "gain_pct"), 0, 0.1);
  EXPECT_EQ(rows.where("scenario", "without communication").size(), 0);
}

TEST(WhatIf, JoinsItsFlagsIntoOneScenario) {
  // 0.2 of host, A, B and C at half of 22, and add.
  const Table rows = run("whatif", replay_case("two_streams.json"),
                         {"--faster", "matmul=2", "--without", "communication"})
                         .csv();
  ASSERT_EQ(rows.size(), 1);
  EXPECT_NEAR(rows.number(0, "predicted_ms"), 0.2 + 11 + 2, 0.2);
}

TEST(WhatIf, AllowsForAFasterHostUnlessTheUnprofiledStepIsKnown) {
  // Six operators of 4 ms, and then 1 ms of kernel: 25 ms, 13 at half the host's time, 19 at 3/4.
  const Words change{"--faster", "matmul=2"};
  const Table wide = run("whatif", replay_case("launch_bound.json"), change).csv();
  EXPECT_NEAR(wide.number(0, "predicted_low_ms"), 13, 0.2);
  EXPECT_NEAR(wide.number(0, "predicted_high_ms"), 25, 0.2);
  const Table narrow = run("whatif", replay_case("launch_bound.json"),
                           {"--faster", "matmul=2", "--unprofiled", "19"})
                           .csv();
  EXPECT_NEAR(narrow.number(0, "predicted_ms"), 25, 0.2);
  EXPECT_NEAR(narrow.number(0, "predicted_low_ms"), 19, 0.2);
  EXPECT_NEAR(narrow.number(0, "predicted_high_ms"), 19, 0.2);
  const Result impossible = run("whatif", replay_case("launch_bound.json"), {"--unprofiled", "2"});
  EXPECT_EQ(impossible.status, 1);
  EXPECT_THAT(unwrapped(impossible.err), HasSubstr("cannot explain a step of 2.00 ms"));
}

TEST(WhatIf, KeepsAHostThatRanIntoAFullQueueFromLookingSlow) {
  // 2,000 kernels of 100 us, launched every 2 us until 1,024 are pending.
  GpuTrace trace;
  trace.step(1, 0, 98'000);
  for (int kernel = 0, free_at = 0; kernel < 2000; ++kernel) {
    const int returns = std::max(free_at + 1, kernel < 1024 ? 0 : 10 + (100 * (kernel - 1023)));
    const std::string correlation = fmt::format(R"("correlation":{})", kernel + 1);
    trace
        .add(pytorch_trace::span("cuda_runtime", "cudaLaunchKernel", free_at, returns - free_at,
                                 correlation))
        .add(pytorch_trace::kernel("gemm", 10 + (100 * kernel), 100, kernel + 1));
    free_at = returns + 1;
  }
  EXPECT_NEAR(predicted_ms(trace, {"--faster", "all=10"}), 20, 0.5);
}

TEST(WhatIf, OnACpuShortensTheCallsAndKeepsTheTimeBetweenThem) {
  using namespace onednn_log;
  const std::string log = repeated(5, [](int step) {
    return exec_at(10.0 * step, matmul("4x8:8x2"), 4) +
           exec_at((10.0 * step) + 7, convolution(8), 3);
  });
  const Table rows = run_on("whatif", log, {"--faster", "matmul=4"}).csv();
  EXPECT_NEAR(rows.number(0, "step_ms"), 10, 0.01);
  EXPECT_NEAR(rows.number(0, "predicted_ms"), 7, 0.01);
}

TEST(WhatIf, ScalesRatedKernelsByTheirIdealTimeInAnotherType) {
  // An H100 multiplies 66.9 TFLOP/s in f32 and 989 in bf16.
  GpuTrace trace;
  trace.step(1, 0, 20)
      .call("aten::mm", 0, 10, pytorch_trace::inputs("[8192,8192],[8192,8192]"))
      .work({"gemm", 2, 5, 30'000})
      .work({"unknown", 12, 30'005, 1000});
  const Result result = run_on("whatif", trace.text(), {"--as-dtype", "bf16"});
  EXPECT_NEAR(result.csv().number(0, "predicted_ms"), (30 * 66.9 / 989) + 1, 0.05);
  EXPECT_THAT(result.err, HasSubstr("this is an estimate"));
  EXPECT_THAT(run_on("whatif", trace.text()).err, Not(HasSubstr("estimate")));
}

TEST(WhatIf, SaysWhenAChangeHasNothingToActOn) {
  const Words flags{"--without", "data_loader"};
  EXPECT_THAT(run("whatif", replay_case("two_streams.json"), flags).err,
              HasSubstr("changes nothing"));
  EXPECT_THAT(run("whatif", replay_case("blocking_sync.json"), flags).err,
              Not(HasSubstr("changes nothing")));
}

TEST(WhatIf, RefusesAChangeThatItCannotRead) {
  for (const auto& [change, fault] : {std::pair{"matmuls=2", "is no category"},
                                      {"matmul", "needs a factor"},
                                      {"matmul=0", "needs a factor"},
                                      {"matmul=2,matmul=3", "given twice"}}) {
    const Result result = run("whatif", replay_case("two_streams.json"), {"--faster", change});
    EXPECT_EQ(result.status, 2) << change;
    EXPECT_THAT(result.err, HasSubstr(fault));
  }
}

void expect_refusal(const std::string& log, const char* reason, const Words& flags = {}) {
  const Result result = run_on("whatif", log, flags);
  EXPECT_EQ(result.status, 1) << reason;
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(unwrapped(result.err), HasSubstr(reason));
}

GpuTrace one_step() { return GpuTrace().step(1, 0, 100).call("aten::mm", 0, 50); }

TEST(WhatIf, RefusesWhatItWouldGetWrong) {
  using namespace onednn_log;
  expect_refusal(one_step().work({"gemm", -1, 10, 50}).text(), "has a launch");
  expect_refusal(one_step().work({"gemm", 1, 5, 20}).work({"gemm", 3, 900, 20}).text(),
                 "for no cause");
  expect_refusal(one_step().work({"gemm", 1, 5, 20}).work({"gemm", 3, 7, 20, 7, "", 1, 1}).text(),
                 "several devices");
  expect_refusal(one_step()
                     .add(pytorch_trace::span("cuda_runtime", "cudaStreamBeginCapture", 2, 1))
                     .work({"gemm", 4, 7, 20})
                     .text(),
                 "captures a graph");
  expect_refusal(one_step().collective("send", 8, 1, 5, 20).text(), "stage of a pipeline",
                 {"--without", "communication"});
  expect_refusal(one_step().work({"gemm", 1, 5, 20}).text(), "no rated kernel",
                 {"--as-dtype", "f8"});
  expect_refusal(exec_at(0, matmul("4x8:8x2", "gpu"), 1), "has no launches");
  expect_refusal(exec(matmul("4x8:8x2")), "TIMESTAMP");

  GpuTrace threads = GpuTrace().step(1, 0, 1000);
  for (int kernel = 0; kernel < 40; ++kernel)
    threads.work({"gemm", 10 * kernel, (10 * kernel) + 3, 5, 7, "", 1 + (kernel % 2)});
  expect_refusal(threads.text(), "side by side");
}

TEST(CriticalPath, AddsUpToTheStepAndLeavesOutWhatIsHidden) {
  const Table streams = run("critical_path", replay_case("two_streams.json")).csv();
  EXPECT_NEAR(streams.sum("path_ms"), 29.2, 0.1);
  EXPECT_NEAR(streams.sum("share_pct"), 100, 1e-6);
  EXPECT_NEAR(streams.where("category", "matmul").sum("path_ms"), 22, 0.01);
  EXPECT_NEAR(streams.where("category", "communication").sum("path_ms"), 5, 0.01);

  const Table launches = run("critical_path", replay_case("launch_bound.json")).csv();
  EXPECT_EQ(launches.text(0, "category"), "host");
  EXPECT_NEAR(launches.number(0, "path_ms"), 24, 0.1);
  EXPECT_EQ(launches.where("category", "matmul").size(), 0);
}

// ---- Real traces

std::string public_trace(const std::string& name) {
  return shared("data/public/" + name + ".json.gz");
}

TEST(WhatIf, ReplaysPublicTracesWithinThreePercent) {
  SKIP_WITHOUT_SHARED();
  for (const char* name : {"gpu_traces/a100_ddp_rank0_of_2", "gpu_traces/b200_vllm_tp8_eager",
                           "gpu_traces/h100_qwen_forward", "gpu_traces/mi300_sglang_decode_graph",
                           "gpu_traces/v100_dlrm_8_ranks/rank0", "pytorch/mi300_resnet_train"}) {
    const Table rows = run("whatif", public_trace(name)).csv();
    EXPECT_NEAR(rows.number(0, "replayed_ms") / rows.number(0, "step_ms"), 1, 0.03) << name;
  }
}

TEST(WhatIf, RefusesSampledTraces) {
  SKIP_WITHOUT_SHARED();
  for (const std::string& path : files_in(shared("data/public/gpu_traces/sampled_128_ranks"))) {
    const Result result = run("whatif", path);
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(unwrapped(result.err), HasSubstr("seems to lack events"));
  }
}

TEST(WhatIf, PredictsWhatLoaderWorkersDidToARealStep) {
  SKIP_WITHOUT_SHARED();
  const Table rows =
      run("whatif", public_trace("gpu_traces/v100_loader_0_workers"), {"--without", "data_loader"})
          .csv();
  EXPECT_NEAR(rows.number(0, "predicted_ms") / 126.2, 1, 0.07);
}

TEST(WhatIf, PredictsAQuantisedModelWithinAFifth) {
  SKIP_WITHOUT_SHARED();
  const Table predicted = run("whatif", shared("data/frameworks/bert_ort.json.gz"),
                              {"--as-dtype", "int8", "--device", "zen3"})
                              .csv();
  const Table real = run("whatif", shared("data/frameworks/bert_ort_q.json.gz")).csv();
  EXPECT_NEAR(predicted.number(0, "predicted_ms") / real.number(0, "step_ms"), 1, 0.2);
}

}  // namespace perfhost::test::whatif_test
