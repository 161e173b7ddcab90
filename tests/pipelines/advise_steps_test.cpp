// The rules on steps and on frameworks' operators: where each speaks, and where it is silent.

#include "support/gpu_job.hpp"
#include "support/onednn_log.hpp"

namespace perfhost::test::advise_steps_test {

using pytorch_trace::inputs;

Result run(const std::string& path, Words flags = {}) {
  flags.insert(flags.begin(), {"run", "advise", path, "--format", "csv"});
  return Folder().perfhost(flags);
}

Table advise_case(const std::string& name, const Words& flags = {}) {
  return run(source_path("tests/cases/" + name), flags).csv();
}

Table advise(const std::string& log, const Words& flags = {"--device", "zen3"}) {
  const Folder folder;
  return run(folder.write("run.log", log), flags).csv();
}

Table found(const GpuTrace& trace, const char* rule) {
  return trace.run("advise").csv().where("rule", rule);
}

std::string first_after_caveats(const Table& findings) {
  for (const std::string& rule : findings.column("rule")) {
    if (rule != "low_coverage" && rule != "noisy_machine") return rule;
  }
  return "";
}

/// Steps of 10 ms that the device fills; `fill(trace, start)` adds what a test is about.
GpuTrace four_steps(auto fill) {
  GpuTrace trace;
  for (int step = 0; step < 4; ++step) fill(trace.step(step, 10'000 * step, 10'000), 10'000 * step);
  return trace;
}

GpuTrace& product(GpuTrace& trace, int launch, int start, int duration) {
  return trace.call("aten::mm", launch - 1, 4).work({"gemm", launch, start, duration});
}

const char* const loader = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__";

TEST(DataLoader, IsBlamedForTheTimeInWhichNothingElseRuns) {
  const Table findings = advise_case("dataloader_gpu.json");
  ASSERT_EQ(first_after_caveats(findings), "data_loader");
  const Table finding = findings.where("rule", "data_loader");
  EXPECT_NEAR(finding.number(0, "ms_at_stake"), 8, 0.01);
  EXPECT_NEAR(finding.number(0, "step_gain_ms"), 8, 0.01);
  EXPECT_THAT(finding.text(0, "advice"), HasSubstr("num_workers"));
  EXPECT_EQ(findings.where("rule", "host_bound").size(), 0);
}

TEST(DataLoader, IsFoundOnACpuToo) {
  const Table finding =
      found(four_steps([](GpuTrace& trace, int at) {
              trace.annotation(loader, at, 8000).call("aten::mm", at + 8000, 2000);
            }),
            "data_loader");
  EXPECT_NEAR(finding.number(0, "step_gain_ms"), 8, 0.01);
  EXPECT_THAT(finding.text(0, "advice"), Not(HasSubstr("pin_memory")));
}

TEST(DataLoader, IsSilentWhileTheDeviceComputes) {
  const GpuTrace trace = four_steps([](GpuTrace& each, int at) {
    product(each, at + 2, at + 5, 9990).annotation(loader, at + 100, 8000);
  });
  EXPECT_EQ(found(trace, "data_loader").size(), 0);
}

GpuTrace kernels_every_100_us(int duration) {
  return four_steps([=](GpuTrace& trace, int at) {
    for (int launch = at + 2; launch < at + 10'000; launch += 100)
      product(trace, launch, launch + 3, duration);
  });
}

TEST(HostBound, NeedsADeviceThatWaitsForLaunches) {
  const Table finding = found(kernels_every_100_us(10), "host_bound");
  EXPECT_NEAR(finding.number(0, "ms_at_stake"), 9, 0.01);
  EXPECT_NEAR(finding.number(0, "step_gain_ms"), 9, 0.15);
  EXPECT_THAT(finding.text(0, "advice"), HasSubstr("torch.compile(mode=\"reduce-overhead\")"));
  EXPECT_EQ(found(kernels_every_100_us(95), "host_bound").size(), 0);
}

TEST(BlockingSync, CostsWhatTheHostCouldHaveDoneMeanwhile) {
  const auto with_host_work = [](int host_us) {
    return four_steps([=](GpuTrace& trace, int at) {
      product(trace, at + 2, at + 5, 5000)
          .call("aten::item", at + 10, 5000)
          .add(pytorch_trace::span("cuda_runtime", "cudaStreamSynchronize", at + 11, 4996));
      product(trace, at + 5012 + host_us, at + 5015 + host_us, 4980 - host_us)
          .add(pytorch_trace::span("cuda_runtime", "cudaDeviceSynchronize", at + 5020 + host_us,
                                   4978 - host_us));
    });
  };
  const Table finding = found(with_host_work(3000), "blocking_sync");
  EXPECT_NEAR(finding.number(0, "step_gain_ms"), 3, 0.05);
  EXPECT_THAT(finding.text(0, "evidence"), HasSubstr("'aten::item'"));
  EXPECT_EQ(found(with_host_work(0), "blocking_sync").size(), 0);
}

TEST(ExposedCommunication, CountsOnlyWhatNoKernelHides) {
  const Table findings = advise_case("exposed_comm.json");
  ASSERT_EQ(first_after_caveats(findings), "exposed_communication");
  EXPECT_NEAR(findings.where("rule", "exposed_communication").number(0, "share_pct"), 87, 0.5);
  const GpuTrace hidden = four_steps([](GpuTrace& trace, int at) {
    product(trace, at + 2, at + 5, 9990).collective("allreduce", 1000, at + 10, at + 13, 8000);
  });
  EXPECT_EQ(found(hidden, "exposed_communication").size(), 0);
}

TEST(HostTransfer, CountsOnlyCopiesThatNoKernelHides) {
  const auto with_product_from = [](int start) {
    return four_steps([=](GpuTrace& trace, int at) {
      trace.work({"Memcpy HtoD (Pageable -> Device)", at, at + 3, 4000, start > 5 ? 7 : 8});
      product(trace, at + 3, at + start, 9995 - start);
    });
  };
  const Table finding = found(with_product_from(4004), "host_transfer");
  EXPECT_NEAR(finding.number(0, "ms_at_stake"), 4, 0.01);
  EXPECT_THAT(finding.text(0, "advice"), HasSubstr("pin_memory=True"));
  EXPECT_EQ(found(with_product_from(5), "host_transfer").size(), 0);
}

/// Four ranks that compute for 2 ms and then meet; rank 2 computes for `late_us` more.
Table advise_job(int late_us) {
  const Folder folder;
  for (int rank = 0; rank < 4; ++rank) {
    const int computes = 2000 + (rank == 2 ? late_us : 0);
    folder.write(fmt::format("job/{}.json", rank),
                 four_steps([&](GpuTrace& trace, int at) {
                   product(trace, at + 2, at + 5, computes)
                       .collective("allreduce", 1000, at + 10, at + 6 + computes, 9990 - computes);
                 }).text(rank));
  }
  return run(folder.path("job")).csv();
}

TEST(Straggler, ComesFirstAndIsNamed) {
  const Table findings = advise_job(6000);
  ASSERT_EQ(first_after_caveats(findings), "straggler");
  EXPECT_EQ(findings.where("rule", "straggler").text(0, "rank"), "2");
  EXPECT_NEAR(findings.where("rule", "straggler").number(0, "ms_at_stake"), 6, 0.01);
}

TEST(Straggler, IsSilentAmongEqualRanksWhoseFindingsAreOne) {
  const Table findings = advise_job(0);
  EXPECT_EQ(findings.where("rule", "straggler").size(), 0);
  const Table exposed = findings.where("rule", "exposed_communication");
  ASSERT_EQ(exposed.size(), 1);
  EXPECT_THAT(exposed.text(0, "evidence"), HasSubstr("On all 4 ranks"));
}

struct Call {
  const char* name;
  const char* dims;
};

/// On a CPU, 1 ms each.
Table advise_calls(const std::vector<Call>& calls, const char* rule) {
  const GpuTrace trace = four_steps([&](GpuTrace& each, int at) {
    for (const Call& call : calls)
      each.call(call.name, std::exchange(at, at + 1000), 1000, inputs(call.dims));
  });
  return advise(trace.text()).where("rule", rule);
}

TEST(UnfusedAttention, NeedsASoftmaxBetweenTwoProductsOfTheScores) {
  const Call scores{"aten::bmm", "[8,128,64],[8,64,128]"};
  const Call softmax{"aten::_softmax", "[8,128,128]"};
  const Call values{"aten::bmm", "[8,128,128],[8,128,64]"};
  const Table finding =
      advise_calls({scores, {"aten::mul", "[8,128,128],[]"}, softmax, values}, "unfused_attention");
  EXPECT_NEAR(finding.number(0, "ms_at_stake"), 2, 0.01);
  EXPECT_THAT(finding.text(0, "advice"), HasSubstr("scaled_dot_product_attention"));
  const Call router{"aten::mm", "[128,64],[64,128]"};
  EXPECT_EQ(advise_calls({router, softmax, {"aten::mm", "[128,128],[128,64]"}}, "unfused_attention")
                .size(),
            0);
}

TEST(ElementwiseChain, NeedsThreeInARow) {
  const Call add{"aten::add", "[64,64],[64,64]"};
  const Call mm{"aten::mm", "[64,64],[64,64]"};
  const Table finding = advise_calls(
      {mm, add, {"aten::mul", "[64,64],[64,64]"}, {"aten::relu", "[64,64]"}}, "elementwise_chain");
  EXPECT_NEAR(finding.number(0, "ms_at_stake"), 2, 0.01);
  EXPECT_THAT(finding.text(0, "evidence"), HasSubstr("aten::add, aten::mul, aten::relu"));
  EXPECT_EQ(advise_calls({add, add, mm, add, add}, "elementwise_chain").size(), 0);
}

TEST(EmulatedDtype, NeedsASlowProductInATypeThatTheDeviceLacks) {
  const auto in_bf16 = [](const char* shape, double time_ms) {
    return advise(fmt::format("op,engine,dtype,shape,time_ms\nmatmul,cpu,bf16,{},{}\n", shape,
                              time_ms),
                  {"--device", "zen3", "--cores", "1", "--frequency", "3"})
        .where("rule", "emulated_dtype");
  };
  // 2 GFLOP take 21 ms in f32 at 96 GFLOP/s.
  EXPECT_THAT(in_bf16("1000x1000:1000x1000", 200).text(0, "advice"), HasSubstr("f32"));
  EXPECT_EQ(in_bf16("1000x1000:1000x1000", 25).size(), 0);
  EXPECT_EQ(in_bf16("1x4096:4096x4096", 200).size(), 0);
}

TEST(UnratedMajority, NamesWhatHasNoWork) {
  const Table findings = advise_case("unrated_majority.json", {"--device", "zen3"});
  EXPECT_EQ(findings.text(0, "rule"), "unrated_majority");
  EXPECT_THAT(findings.text(0, "evidence"),
              testing::AllOf(HasSubstr("95%"), HasSubstr("QLinearConv")));
  EXPECT_EQ(advise_calls({{"aten::mm", "[64,64],[64,64]"}}, "unrated_majority").size(), 0);
}

TEST(SlowFallback, NamesTheSolverOrOperatorWithOrWithoutAShape) {
  const Table solver = advise_case("naive_solver.txt", {"--device", "rx7900xtx"});
  EXPECT_EQ(solver.text(0, "rule"), "slow_fallback");
  EXPECT_THAT(solver.text(0, "evidence"), HasSubstr("ConvDirectNaiveConvFwd"));
  EXPECT_THAT(
      advise_calls({{"aten::_slow_conv2d_forward", ""}}, "slow_fallback").text(0, "evidence"),
      HasSubstr("slow_conv2d"));
  const std::string table = "library,op,impl,time_ms\nopenvino,convolution,";
  EXPECT_EQ(advise(table + "ref_any_f32,9\n").where("rule", "slow_fallback").size(), 1);
  EXPECT_EQ(advise(table + "jit_avx2_f32,9\n").where("rule", "slow_fallback").size(), 0);
}

TEST(NoisyMachine, TakesASlowFirstCallForWarmUp) {
  EXPECT_EQ(advise_case("cold_call_gpu.log", {"--device", "arc-a770"})
                .where("rule", "noisy_machine")
                .size(),
            0);
}

TEST(UnratedMajority, DoesNotTakeAKernelOfCommunicationForComputing) {
  const auto findings = [](const char* kernel) {
    GpuTrace trace = product(GpuTrace().step(1, 0, 10'000), 2, 10, 1000);
    return trace.work({kernel, 500, 1010, 8000})
        .run("advise")
        .csv()
        .where("rule", "unrated_majority");
  };
  EXPECT_DOUBLE_EQ(findings("mystery_kernel").sum("ms_at_stake"), 9);
  EXPECT_DOUBLE_EQ(findings("ncclDevKernel_Generic").sum("ms_at_stake"), 1);
}

TEST(LowCoverage, DoesNotCallADeviceIdleThatRunsEarlierWork) {
  const Result late = product(GpuTrace().step(1, 0, 10'000), 2, 9000, 1010).run("advise");
  EXPECT_EQ(late.csv().where("rule", "low_coverage").size(), 0);
  EXPECT_THAT(late.err, HasSubstr("starts 9.00 ms late"));
  const Result idle = product(GpuTrace().step(1, 0, 10'000), 8997, 9000, 1000).run("advise");
  EXPECT_EQ(idle.csv().where("rule", "low_coverage").size(), 1);
  EXPECT_THAT(idle.err, Not(HasSubstr("late")));
}

TEST(StepGain, IsNothingForAKernelOffTheCriticalPath) {
  const auto gain_ms = [](int duration) {
    const GpuTrace trace = four_steps([=](GpuTrace& each, int at) {
      each.call("aten::mm", at + 1, 4, inputs("[512,512],[512,512]"))
          .work({"gemm", at + 2, at + 5, duration})
          .add(pytorch_trace::span("cuda_runtime", "cudaDeviceSynchronize", at + 9000, 998));
    });
    return found(trace, "far_from_roof").number(0, "step_gain_ms");
  };
  EXPECT_NEAR(gain_ms(5000), 0, 0.01);
  EXPECT_NEAR(gain_ms(9990), 1, 0.02);
}

TEST(NoFinding, SaysHowMuchWasExamined) {
  using namespace onednn_log;
  const Result result = Folder().perfhost(
      {"run", "advise", "-", "--device", "zen3", "--frequency", "1", "--bandwidth", "100000"},
      header() + repeated(4, [](int) { return exec(convolution(400), 10.5); }));
  EXPECT_THAT(unwrapped(result.out + result.err),
              HasSubstr("1 layer, 10.5 ms in all, 100% of it with a roof"));
}

TEST(FoldSpans, GivesTheRecordsOfAReadingWithoutSpans) {
  const std::string totals = stage("aggregate", "by = ['scope', 'category']") +
                             stage("sort", "by = ['scope', 'category']");
  for (const std::string& path : {sample("pytorch_training_h200.json.gz"),
                                  recording("torchprof_block.json"), recording("ort_block.json")}) {
    const Table plain =
        run_on_file(stage("auto") +
                        stage("filter", "where = \"scope != 'host' or scope is null\"") + totals,
                    path)
            .csv();
    const Table folded =
        run_on_file(stage("auto", "spans = true") + stage("fold_spans") +
                        stage("filter", "where = \"scope != 'host' or scope is null\"") + totals,
                    path)
            .csv();
    EXPECT_EQ(folded.column("calls"), plain.column("calls")) << path;
    EXPECT_NEAR(folded.sum("total_ms"), plain.sum("total_ms"), 1e-6) << path;
  }
}

TEST(RealTraces, OpenWithTheirKnownFault) {
  SKIP_WITHOUT_SHARED();
  for (const auto& [path, rule] :
       {std::pair{"public/gpu_traces/b200_vllm_tp8_eager.json.gz", "host_bound"},
        {"public/gpu_traces/v100_dlrm_8_ranks", "straggler"},
        {"public/gpu_traces/rtx2080ti_dataloader_bound.json.gz", "data_loader"},
        {"frameworks/bert_pt_bf16.json.gz", "emulated_dtype"},
        {"frameworks/rn18_pt_frozen.json.gz", "unrated_majority"}}) {
    const Words flags = std::string_view(path).starts_with("frame")
                            ? Words{"--device", "zen3", "--cores", "1"}
                            : Words{};
    EXPECT_EQ(first_after_caveats(run(shared(std::string("data/") + path), flags).csv()), rule);
  }
  EXPECT_THAT(run(shared("data/frameworks/llama_pt_decode_bf16.json.gz"),
                  {"--device", "zen3", "--cores", "1"})
                  .out,
              Not(HasSubstr("emulated_dtype")));
}

}  // namespace perfhost::test::advise_steps_test
