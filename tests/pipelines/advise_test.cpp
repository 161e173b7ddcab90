#include "support/onednn_log.hpp"
#include "support/run.hpp"

namespace perfhost::test::advise_test {

using namespace onednn_log;

// At this roof, convolution(400) takes 10 ms.
Table advise(const std::string& log, Words more = {}) {
  more.insert(more.begin(), {"run", "advise", "-", "--format", "csv", "--device", "zen3",
                             "--frequency", "1", "--bandwidth", "100000"});
  return Folder().perfhost(more, log).csv();
}

std::string four_times(const std::string& lines) {
  return repeated(4, [&](int) { return lines; });
}

void expect_only(const Table& findings, const std::string& rule, double ms_at_stake) {
  ASSERT_THAT(findings.column("rule"), ElementsAre(rule));
  EXPECT_NEAR(findings.number(0, "ms_at_stake"), ms_at_stake, 0.01);
}

const std::string healthy = exec(convolution(400), 10.5);
const std::string packing = reorder("abcd", "ABcd8b8a", "400x400x1x1");

TEST(Advise, IsSilentOnAHealthyLog) {
  EXPECT_EQ(advise(header() + exec(packing, 50) + four_times(healthy)).size(), 0U);
}

TEST(Advise, FindsWeightsPackedInEveryIteration) {
  const std::string activations = exec(reorder("abcd", "ABcd8b8a", "1x400x100x10"), 1);
  const Table findings = advise(header() + four_times(exec(packing, 2) + activations + healthy));
  expect_only(findings, "weight_reorders", 2);
  EXPECT_THAT(findings.text(0, "evidence"), HasSubstr("400x400x1x1 (layer 1, line 7)"));
}

TEST(Advise, FindsRoundTripsBetweenLayouts) {
  expect_only(advise(header() + four_times(healthy + exec(reorder("aBcd8b", "abcd", "1x8x2x2"), 1) +
                                           exec(reorder("abcd", "aBcd8b", "1x8x2x2"), 0.5) +
                                           exec(reorder("aBcd8b", "abcd", "1x8x4x4"), 0.25))),
              "layout_round_trips", 1.5);
}

TEST(Advise, ClaimsNoReorderTwiceAndRanksByTime) {
  const std::string iteration = exec(reorder("ab", "ba", "4x8"), 7) + exec(packing, 2) + healthy;
  const Table findings = advise(header() + four_times(iteration));
  EXPECT_THAT(findings.column("rule"), ElementsAre("reorder_heavy", "weight_reorders"));
  EXPECT_THAT(findings.column("ms_at_stake"), ElementsAre("7", "2"));
  expect_only(advise(header() + four_times(iteration), {"--skip", "weight_reorders"}),
              "reorder_heavy", 9);
}

TEST(Advise, BlamesAFallbackOnlyIfItIsSlowAndGivesTheReason) {
  const std::string fallback = convolution(400, 10, "x64:gemm:jit");
  const std::string creation =
      "onednn_verbose,v1,primitive,create:dispatch,convolution,too odd,src/jit_avx2_conv.cpp:1\n"
      "onednn_verbose,v1,primitive,create:dispatch,convolution,not for this "
      "ISA,src/jit_sse41.cpp:2\n" +
      cache_miss(fallback, 1);
  const Table findings = advise(header() + creation + four_times(exec(fallback, 40)));
  expect_only(findings, "slow_fallback", 40 - (10 / 0.5));
  EXPECT_THAT(findings.text(0, "evidence"), HasSubstr("25% of the roof, refused with 'too odd'"));
  expect_only(advise(header() + four_times(exec(fallback, 13))), "far_from_roof", 3);
  expect_only(advise(header() + four_times(exec(convolution(400, 10, "brgemm:avx2"), 40))),
              "far_from_roof", 30);
}

TEST(Advise, JudgesAFallbackByTheTunedKernelsOfItsLog) {
  const auto beside_tuned = [](double tuned_ms, double fallback_ms) {
    return advise(header() + four_times(exec(convolution(400), tuned_ms) +
                                        exec(convolution(400, 10, "x64:gemm:jit"), fallback_ms)))
        .where("rule", "slow_fallback");
  };
  EXPECT_NEAR(beside_tuned(12, 40).sum("ms_at_stake"), 40 - 12, 0.01);
  EXPECT_EQ(beside_tuned(36, 40).size(), 0U);  // the roof is wrong, or something slows them both
}

TEST(Advise, SaysWhenItsTimesAreThoseOfTheWholeLog) {
  const std::string log = header() + four_times(healthy);
  EXPECT_THAT(run_on_text(stage("auto") + stage("advisor"), log).err, HasSubstr("whole log"));
  EXPECT_THAT(run_on_text(stage("auto") + stage("steady_state") + stage("advisor"), log).err,
              Not(HasSubstr("whole log")));
}

TEST(Advise, FindsAnIsaBelowTheDevices) {
  expect_only(advise(header("SSE4.1") + four_times(exec(convolution(400), 35))), "isa_capped", 25);
}

TEST(Advise, TellsACacheThatThrashesFromShapesThatAreNew) {
  expect_only(advise(header() + four_times(cache_miss(convolution(400), 3) + healthy)),
              "cache_thrash", 3);
  const std::string growing = repeated(4, [](int i) {
    const std::string kernel = convolution(40, 10 + i);
    return cache_miss(kernel, 2) + exec(kernel, 0.1) + healthy;
  });
  expect_only(advise(header() + growing), "dynamic_shapes", 2);
}

TEST(Advise, FindsAKernelFarSlowerThanItsPeers) {
  const std::string peers =
      repeated(5, [](int i) { return exec(convolution(400, 10 + i), 10 + i); });
  const Table findings = advise(header() + four_times(peers + exec(convolution(400, 9), 60)));
  ASSERT_THAT(findings.column("rule"), ElementsAre("outlier_kernel"));
  EXPECT_NEAR(findings.number(0, "ms_at_stake"), 51, 2);
  EXPECT_EQ(findings.text(0, "positions"), "6");
}

TEST(Advise, PutsCoverageAndNoiseFirst) {
  // The steady calls take 100, 400 and 400 ms of the 2400 from the first start to the last end.
  const std::string log =
      repeated(4, [](int i) { return exec_at(1000.0 * i, convolution(400), i == 1 ? 100 : 400); });
  const Table findings = advise(header() + log);
  EXPECT_THAT(findings.column("rule"),
              ElementsAre("low_coverage", "noisy_machine", "far_from_roof"));
  EXPECT_NEAR(findings.number(0, "ms_at_stake"), 500, 0.01);
  EXPECT_EQ(findings.text(1, "ms_at_stake"), "");
}

TEST(Advise, ReportsADelegateAsOpaqueUnlessItsInsideIsListed) {
  const std::string heading =
      "============================== Run Order ==============================\n"
      "node type, first, avg_ms, %, cdf%, mem KB, times called, name\n";
  const std::string nodes = "Operator-wise Profiling Info for Regular Benchmark Runs:\n" + heading +
                            "TfLiteHexagonDelegate, 9, 9, 90%, 90%, 0, 1, [a, b]:7\n"
                            "SOFTMAX, 1, 1, 10%, 100%, 0, 1, [out]:6\n\n"
                            "Timings (microseconds): count=2 curr=10000(all same)\n";
  const std::string inside = "Delegate internal: \n" + heading +
                             "DelegateOpInvoke, 8, 8, 100%, 100%, 0, 1, Delegate/Conv:0\n\n"
                             "Timings (microseconds): count=2 curr=8000(all same)\n";
  const Table findings = advise(nodes);
  expect_only(findings, "opaque_delegate", 9);
  EXPECT_THAT(findings.text(0, "evidence"), HasSubstr("90% of the time is opaque"));
  EXPECT_EQ(advise(nodes + inside).size(), 0U);
}

TEST(Advise, FindsTilesThatAreMostlyPadding) {
  expect_only(
      advise("op,engine,shape,name,time_ms\nmatmul,gpu,64x512:512x256,Cijk_MT256x256x64_X,8\n"),
      "tile_quantization", 6);
}

TEST(Advise, RefusesAnUnknownRule) {
  const Result result = Folder().perfhost({"run", "advise", "-", "--skip", "reorders"}, healthy);
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("weight_reorders"));
}

TEST(Advise, RunsOnEverySample) {
  for (const std::string& path : files_in(source_path("pipelines/samples"))) {
    const Result result = Folder().perfhost({"run", "advise", path, "--device", "zen3"});
    EXPECT_EQ(result.status, 0) << path << result.err;
  }
}

// The figures of the machine that made the recordings.
Table recorded(const std::string& name) {
  return Folder()
      .perfhost({"run", "advise", recording(name + ".log"), "--format", "csv", "--device", "zen3",
                 "--frequency", "3.119", "--bandwidth", "28"})
      .csv();
}

TEST(Advise, FindsEachRecordedFaultWithinAQuarter) {
  const std::tuple<const char*, const char*, double> faults[]{
      {"resnet50_v1", "weight_reorders", 9.1},
      {"block_mkldnn_v1", "weight_reorders", 6.7},
      {"resnet50_v1", "layout_round_trips", 5.5},
      {"fix_mobilenetv2_base", "reorder_heavy", 2.6},
      {"fix_oddconv_base", "slow_fallback", 16},
      {"lstm_train_v1", "slow_fallback", 110},
      {"ab_resnet18_sse41", "isa_capped", 83},
      {"mobilenetv2_nocache_v2", "cache_thrash", 5},
      {"conv1d_dynamic_v2", "dynamic_shapes", 1.2},
      {"fix_mobilenetv2_base", "outlier_kernel", 1.3},
      {"resnet50_frozen_v1_ts", "far_from_roof", 16.5}};
  for (const auto& [log, rule, ms] : faults) {
    EXPECT_NEAR(recorded(log).where("rule", rule).sum("ms_at_stake"), ms, ms / 4) << log << rule;
  }
  EXPECT_EQ(recorded("ab_resnet18_A1").text(0, "rule"), "noisy_machine");
  EXPECT_THAT(recorded("resnet50_1thread_v1_ts").text(0, "evidence"), HasSubstr("59% is unseen"));
}

TEST(Advise, IsSilentOnRecordingsWithoutTheFault) {
  const std::pair<const char*, const char*> sound[]{
      {"resnet50_int8_v2", "weight_reorders"}, {"resnet50_int8_v2", "layout_round_trips"},
      {"resnet50_int8_v2", "reorder_heavy"},   {"resnet50_v1_ts", "low_coverage"},
      {"resnet50_v1", "noisy_machine"},        {"ab_resnet18_A2", "isa_capped"},
      {"mobilenetv2_v2", "cache_thrash"},      {"mobilenetv2_nocache_v2", "dynamic_shapes"},
      {"conv1d_dynamic_v2", "cache_thrash"},   {"fix_mobilenetv2_malloc", "outlier_kernel"}};
  for (const auto& [log, rule] : sound) {
    EXPECT_EQ(recorded(log).where("rule", rule).size(), 0U) << log << rule;
  }
  // Position 9 is the sound gemm convolution, and 11 a depthwise one that is slow.
  EXPECT_EQ(recorded("conv1d_all").where("rule", "slow_fallback").text(0, "positions"), "11");
}

}  // namespace perfhost::test::advise_test
