// Small inputs whose work or device is easy to get wrong. Each expected value follows by hand from
// its file in tests/cases.
#include "support/gpu_job.hpp"

namespace perfhost::test::work_cases_test {

const Words any_cpu{"--device", "zen3", "--cores", "1"};

Result roofline_of(const std::string& path, Words flags = {}) {
  flags.insert(flags.begin(), {"run", "roofline", path, "--format", "csv"});
  return Folder().perfhost(flags);
}

Result roofline(const std::string& name, const Words& flags = {}) {
  return roofline_of(source_path("tests/cases/" + name), flags);
}

Result roofline_of_text(const std::string& text, const Words& flags) {
  const Folder folder;
  return roofline_of(folder.write("input", text), flags);
}

std::string edited(const std::string& name, std::string_view old, std::string_view replacement) {
  std::string text = read_file(source_path("tests/cases/" + name));
  return text.replace(text.find(old), old.size(), replacement);
}

double on_device(const Result& result, const char* column) {
  return result.csv().where("scope", "device").number(0, column);
}

double probe(const char* kernel, const char* column) {
  static const Table table = roofline("probes.json").csv();
  return table.where("impl", kernel).number(0, column);
}

constexpr double mega = 1 << 20;

TEST(LoggedDevice, IsFoundByItsProperties) {
  EXPECT_NEAR(on_device(roofline("rocm_device_id.json"), "efficiency_pct"), 49, 0.1);
  EXPECT_NEAR(on_device(roofline("pt_mi250_name.json"), "peak_gflops"), 191'500, 100);
  const auto with = [](std::string_view properties) {
    return roofline_of_text(
        edited("rocm_device_id.json", R"("name": "AMD Instinct MI300X")", properties), {});
  };
  const std::string gfx942 = R"("numSms": 304, "computeMajor": 9, "computeMinor": 4)";
  EXPECT_EQ(
      on_device(with(R"("name": "", "totalGlobalMem": 206141652992, )" + gfx942), "peak_gbps"),
      5300);
  EXPECT_THAT(
      with(R"("name": "AMD Radeon Graphics", "totalGlobalMem": 274861129728, )" + gfx942).err,
      HasSubstr("mi325x (--device)"));
  EXPECT_THAT(with(R"("name": "", )" + gfx942).err, HasSubstr("may be mi300x or mi325x"));
  EXPECT_THAT(with(R"("name": "AMD Instinct MI250X/MI250")").err,
              HasSubstr("may be mi250 or mi250x"));
  EXPECT_THAT(with(R"("name": "Acme 9", )" + gfx942).err,
              HasSubstr("no shipped device is called 'Acme 9'"));
  // HIP counts a Radeon's compute units in pairs.
  EXPECT_NEAR(on_device(with(R"("name": "AMD Radeon RX 7900 XTX", "numSms": 48)"), "peak_gflops"),
              122'800, 500);
}

TEST(LoggedDevice, MayBeASliceOfACard) {
  for (const Words& flags : {Words{}, Words{"--device", "h100"}}) {
    const Result result = roofline("pt_mig.json", flags);
    EXPECT_NEAR(on_device(result, "peak_gflops"), 989'400.0 * 16 / 132, 20);
    EXPECT_EQ(on_device(result, "peak_gbps"), 3350.0 / 8);
  }
  const Result unsized = roofline_of_text(edited("pt_mig.json", R"("numSms": 16,)", ""), {});
  EXPECT_THAT(unsized.csv().column("efficiency_pct"), testing::Each(""));
  EXPECT_THAT(unsized.err, HasSubstr("give --cores"));
}

TEST(LoggedClock, SetsThePeakUnlessAFlagDoes) {
  const auto efficiency = [](Words flags) {
    flags.insert(flags.begin(),
                 {"run", "gemm_efficiency", source_path("tests/cases/logged_clock.txt"), "--device",
                  "mi300x", "--format", "csv"});
    return Folder().perfhost(flags).csv().number(0, "efficiency_pct");
  };
  EXPECT_NEAR(efficiency({}), 80.3094, 1e-3);  // as the row itself says
  EXPECT_NEAR(efficiency({"--frequency", "2"}), 80.3094 / 2, 1e-3);
}

TEST(LoggedThreads, MayBeThoseOfALargerMachine) {
  const Result result = roofline("dn_turin.log", {"--device", "zen5", "--frequency", "1"});
  EXPECT_EQ(result.csv().number(0, "peak_gflops"), 2 * 32 * 128);
  EXPECT_THAT(result.err, HasSubstr("128 cores (--cores) from the log"));
  EXPECT_THAT(result.err, Not(HasSubstr("how many threads")));
  const Result shared_cores =
      roofline_of_text(edited("dn_turin.log", "nthr:128", "nthr:16"), {"--device", "zen5"});
  EXPECT_THAT(shared_cores.err, HasSubstr("assuming 8 cores (--cores), "));
}

TEST(AssumedCores, AreAWarning) {
  EXPECT_THAT(
      roofline("inductor.json", {"--device", "zen5"}).err,
      HasSubstr("warning: roofline: the log does not say how many threads ran, so all 8 cores"));
  EXPECT_THAT(roofline("inductor.json", any_cpu).err, Not(HasSubstr("warning")));
}

TEST(HostOfADevice, IsNotRated) {
  const Result result = roofline_of(sample("pytorch_training_h200.json.gz"));
  EXPECT_THAT(result.csv().where("scope", "host").column("ideal_ms"), testing::Each(""));
  EXPECT_THAT(result.err, Not(HasSubstr("probe")));
}

TEST(TransferOverALink, IsRatedAgainstIt) {
  EXPECT_DOUBLE_EQ(on_device(roofline("h2d.json"), "efficiency_pct"), 100.0 * 50 / 64);
  EXPECT_DOUBLE_EQ(on_device(roofline("h2d.json", {"--link", "100"}), "efficiency_pct"), 50);
  const Result peer = roofline_of_text(edited("h2d.json", "HtoD (Pinned", "PtoP (Device"), {});
  EXPECT_THAT(peer.csv().column("efficiency_pct"), testing::Each(""));
}

TEST(AchievableRoof, StandsBesideThePeak) {
  EXPECT_EQ(probe("k_gqa", "achievable_gflops"), 794'500);
  EXPECT_NEAR(probe("k_gqa", "peak_gflops"), 989'400, 100);
  const Result result = roofline("probes.json", {"--roof", "achievable"});
  EXPECT_EQ(result.csv().where("impl", "k_gqa").number(0, "peak_gflops"), 794'500);
  EXPECT_THAT(result.err, HasSubstr("no achievable f8 rate is known for h100"));
}

TEST(AttentionWork, IsThatOfItsUnmaskedPairs) {
  constexpr double per_pair = 2 * 32 * 256;
  EXPECT_EQ(roofline("dn_sdpa_decode.log").csv().number(0, "flops"),
            per_pair * ((512 * 16384) - (512 * 511 / 2.0)));
  EXPECT_EQ(probe("k_causal_chunk", "flops"), per_pair * ((128 * 8192) - (128 * 127 / 2.0)));
  EXPECT_EQ(probe("k_window", "flops"), per_pair * ((513 * 514 / 2.0) + ((8192 - 513) * 513)));
  EXPECT_EQ(probe("k_varlen", "flops"), per_pair * 4 * 2048 * 2049 / 2);
  EXPECT_EQ(probe("k_flash_attn_pkg", "flops"), per_pair * 2 * 1024 * 1025 / 2);
  EXPECT_EQ(probe("k_efficient_fwd", "flops"), per_pair * 2 * 1024 * 1024);
  const Table xpu = roofline("pt_xpu_sdpa.json").csv().where("scope", "device");
  EXPECT_EQ(xpu.sum("flops"), 3.5 * 2 * 16 * 128 * 1024 * 1025 / 2);
}

TEST(Operands, HaveTheirOwnTypes) {
  EXPECT_EQ(probe("k_scaled_mm", "bytes"), 16 * mega * (1 + 1 + 2));
  EXPECT_EQ(probe("k_mul_promote", "bytes"), 16 * mega * (2 + 4 + 4));
  EXPECT_EQ(probe("k_gt", "bytes"), 16 * mega * (4 + 4 + 1));
  EXPECT_EQ(probe("k_where", "bytes"), 16 * mega * (1 + 2 + 2 + 2));
  EXPECT_EQ(probe("k_logsoftmax", "bytes"), 8192.0 * 32000 * (2 + 4));
  EXPECT_EQ(probe("k_adam", "bytes"), 16 * mega * 28);
  EXPECT_EQ(roofline("ort_skipln.json", any_cpu).csv().number(0, "bytes"), 3 * 128 * 768 * 4);
  EXPECT_EQ(roofline("dn_sdpa_kv.log").csv().number(0, "bytes"),
            (16 * mega * (1 + 0.5)) + (2 * 4096 * 2));
}

TEST(Operands, ThatAreBroadcastAreReadOnce) {
  constexpr double bytes = 4 * ((256 * 256) + (2 * 64 * 256));
  EXPECT_EQ(roofline("dn_bcast_strides.log", any_cpu).csv().number(0, "bytes"), bytes);
  EXPECT_EQ(roofline("ort_matmul_bcast_a.json", any_cpu).csv().number(0, "bytes"), bytes);
  EXPECT_EQ(probe("k_expand_copy", "bytes"), 2 * mega * (256 + 32));
  const auto bytes_of = [](const std::string& text) {
    return roofline_of_text(text, any_cpu).csv().number(0, "bytes");
  };
  const std::string call =
      "./rocblas-bench -f gemm_strided_batched -r f32_r --transposeA N --transposeB N -m 256 -n 1 "
      "-k 256 "
      "--alpha 1 --lda 256 --ldb 256 --stride_b 256 --beta 0 --ldc 256 --stride_c 256 "
      "--batch_count 64 --stride_a ";
  EXPECT_EQ(bytes_of(call + "0\n"), bytes);
  EXPECT_EQ(bytes_of(call + "65536\n"), bytes + (4 * 63 * 65536));
  EXPECT_EQ(bytes_of("onednn_verbose,v1,primitive,exec,cpu,reorder,jit:uni,undef,src:f32::blocked:"
                     "ab:0x1:f0 dst:bf16::blocked:ab::f0,,,8x100,1\n"),
            (100 * 4) + (800 * 2));
}

TEST(GroupedProducts, ReadOnlyTheMatricesThatTheyCanReach) {
  const Table table = roofline("dn_grouped_k.log").csv();
  EXPECT_EQ(table.where("m", "2048").number(0, "bytes"), 2 * mega * (2 + 2 + (64 * 4)));
  EXPECT_EQ(table.where("m", "8").number(0, "bytes"), 2 * 8 * (2048 + (2048 * 768) + 768));
  EXPECT_EQ(table.where("m", "8").text(0, "work_accuracy"), "upper_bound");
  EXPECT_EQ(on_device(roofline("grouped_mm.json"), "flops"), 1.6e10);
}

TEST(SparseProducts, HaveNoFlops) {
  const Result result = roofline("dn_sparse.log", any_cpu);
  EXPECT_EQ(result.csv().text(0, "flops") + result.csv().text(0, "efficiency_pct"), "");
  EXPECT_THAT(result.err, HasSubstr("has a sparse operand"));
}

TEST(ComputeType, IsTheOneThatTheLogShows) {
  EXPECT_NEAR(roofline("hipblaslt_fast_bf16.log").csv().number(0, "efficiency_pct"), 5.5, 0.05);
  EXPECT_NEAR(on_device(roofline("ort_cuda.json", {"--device", "h100"}), "efficiency_pct"), 69.5,
              0.1);
  const Table narrow = roofline("hipblaslt_narrow.log").csv();
  EXPECT_THAT(narrow.column("dtype"), testing::UnorderedElementsAre("f4", "f6", "f6"));
  EXPECT_NEAR(narrow.sum("efficiency_pct") / 3, 100 * 4398.0 / 10100, 0.2);
  GpuTrace trace;
  trace.call("aten::mm", 0, 10, pytorch_trace::inputs("[8,8],[8,8]"))
      .work({"Cijk_Ailk_Bljk_S_MX_B_Bias", 1, 5, 5});
  EXPECT_EQ(trace.run("roofline").csv().where("scope", "device").text(0, "dtype"), "tf32");
}

TEST(NewProducts, HaveFlops) {
  EXPECT_EQ(probe("k_scaled_mm_fp4", "flops"), 2 * 4096.0 * 4096 * 4096);
  EXPECT_EQ(probe("k_addbmm", "bytes"), 2 * ((2 * 10 * 64 * 32) + (64 * 64)));
  const Table table = roofline("pt_new_products.json").csv().where("scope", "device");
  EXPECT_EQ(table.sum("flops"),
            2 * ((3 * 4096.0 * 4096 * 4096) + (4096 * 4096) + (16.0 * 8192 * 8192)));
  EXPECT_EQ(table.where("impl", "tinygemm").number(0, "bytes"), (8 * mega) + (2 * 2 * 4096));
  EXPECT_THAT(roofline("inductor.json", any_cpu).csv().column("flops"),
              testing::UnorderedElementsAre("12000", "27648"));
  EXPECT_THAT(roofline("probes.json").csv().where("scope", "device").column("bytes"),
              testing::Each(Not("")));
}

TEST(QuantisedNodes, AreWhatTheyAre) {
  const Table quantise = roofline("dql.json", any_cpu).csv();
  EXPECT_EQ(quantise.text(0, "flops"), "");
  EXPECT_EQ(quantise.number(0, "bytes"), 100 * 1000 * (4 + 1));
  EXPECT_EQ(
      roofline("ort_qconv_nhwc_56.json", any_cpu).csv().where("op", "convolution").text(0, "shape"),
      "mb1_ic32oc64_ih64oh64kh3sh1dh0ph1_iw64ow64kw3sw1dw0pw1");
}

TEST(BlockTypes, HaveSizesAndUnknownOnesGiveNoEfficiency) {
  const auto rate = [](const std::string& type) {
    return roofline_of_text(
        "op,shape,dtype,wei_dtype,time_ms\nmatmul,1x4096:4096x4096,f32," + type + ",1\n",
        {"--device", "zen3", "--cores", "8", "--bandwidth", "10"});
  };
  EXPECT_EQ(rate("q4_K").csv().number(0, "bytes"), (16 * mega * 144 / 256) + (2 * 4 * 4096));
  EXPECT_THAT(rate("q4_K").err, Not(HasSubstr("unknown")));
  EXPECT_EQ(rate("q9_Z").csv().text(0, "efficiency_pct"), "");
  EXPECT_THAT(rate("q9_Z").err, HasSubstr("the size of the type 'q9_Z' is unknown"));
  const Result flops_only = roofline_of_text("op,dtype,flops,time_ms\nmy_op,f32,1000,1\n", any_cpu);
  EXPECT_EQ(flops_only.csv().text(0, "work_accuracy"), "lower_bound");
}

// The table has FlopCounterMode's flops, and the bytes of the real tensors that went in and came
// out.
TEST(RecordedOperators, HaveTheWorkThatPyTorchCounts) {
  const Result result = Folder().perfhost(
      {"run", "records", recording("torchprof_operators.json"), "--columns", "name"});
  EXPECT_THAT(result.err,
              Not(HasSubstr("ran on a GPU")));  // an LSTM asks whether cuDNN is acceptable
  const Table found = run_on_file(stage("pytorch_parser") + stage("parts/work.toml"),
                                  recording("torchprof_operators.json"))
                          .csv();
  const Table expected(read_file(source_path("tests/recordings/torchprof_operators.tsv")), '\t');
  ASSERT_GT(expected.size(), 20);
  for (std::size_t row = 0; row < expected.size(); ++row) {
    const Table calls = found.where("annotation", expected.text(row, "annotation"));
    EXPECT_EQ(calls.sum("flops"), expected.number(row, "flops"))
        << expected.text(row, "annotation");
    EXPECT_EQ(calls.where("name", expected.text(row, "name")).sum("bytes"),
              expected.number(row, "bytes"))
        << expected.text(row, "annotation");
  }
}

TEST(OldProbe, IsMeasuredAgainAndTheHigherFigureKept) {
  const Folder folder;
  const auto run = [&] {
    return folder.perfhost({"run", "roofline", "-", "--format", "csv"},
                           "op,engine,threads,bytes,time_ms\nx,cpu,1,1,1\n",
                           {"HOME=" + folder.path("home"), "XDG_CACHE_HOME="});
  };
  EXPECT_THAT(run().err, HasSubstr("a probe of this machine, kept in ~/.cache/perfhost"));
  const std::string file = files_in(folder.path("home/.cache/perfhost")).at(0);
  const auto bandwidth_after = [&](const char* kept, const char* age) {
    folder.shell(fmt::format(
        "sed -i 's/bandwidth_gbps = .*/bandwidth_gbps = {0}/' {1} && touch -d '{2}' {1}", kept,
        file, age));
    return run().csv().number(0, "peak_gbps");
  };
  EXPECT_EQ(bandwidth_after("0.001", "now"), 0.001);
  EXPECT_GT(bandwidth_after("0.001", "2 hours ago"), 0.001);
  EXPECT_EQ(bandwidth_after("9999", "2 hours ago"), 9999);
}

}  // namespace perfhost::test::work_cases_test
