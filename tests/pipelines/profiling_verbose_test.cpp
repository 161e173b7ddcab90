#include <perfhost/text.hpp>

#include "support/run.hpp"

namespace perfhost::test::profiling_verbose_test {

constexpr double macs = 2.0 * 8 * 16 * 10 * 10 * 3 * 3 / 4;

std::string convolution(const std::string& engine, const std::string& impl,
                        const std::string& type) {
  return "onednn_verbose,exec," + engine + ",convolution," + impl + ",forward_inference,src_" +
         type + "::blocked:acdb:f0 wei_" + type + "::blocked:abcde:f0 dst_" + type +
         "::blocked:acdb:f0,,alg:convolution_direct,"
         "g4mb2_ic8oc16_ih10oh10kh3sh1dh0ph1_iw10ow10kw3sw1dw0pw1,0.5\n";
}

const std::string log = "onednn_verbose,info,oneDNN v2.6.0 (commit a)\n" +
                        convolution("cpu", "jit:avx2", "f32") +
                        "onednn_verbose,exec,cpu,reorder,jit:uni,undef,src_f32::blocked:a:f0 "
                        "dst_f32::blocked:a:f0,,,8,2\n";

Table profile(const std::string& text, const Words& flags) {
  const Folder folder;
  folder.write("logs/a.txt", text);
  Words arguments{"run", "profiling_verbose", "--benchdnn",
                  source_path("tests/plugins/transforms/benchdnn_stand_in.sh")};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  const Result result = folder.perfhost(arguments);
  EXPECT_EQ(result.status, 0) << result.err;
  const std::string csv = folder.read("logs/a.txt_processed.csv");
  for (const std::string_view line : split(trim(csv), '\n'))
    EXPECT_EQ(split(line, ',').size(), 34U);
  return Table(csv);
}

TEST(ProfilingVerbose, RatesAConvolutionAndKeepsOtherRowsFullWidth) {
  const Table table =
      profile(log, {"-i", "logs", "-c", "4", "-f", "2.5", "-d", "cpu", "--isa", "avx2"});
  const double ideal_ms = macs / (16 * 4 * 2.5e9) * 1000;
  EXPECT_THAT(table.column("DNNL"), testing::Each("onednn_verbose"));
  EXPECT_THAT(table.column("ISA"), ElementsAre("AVX2", "jit:uni"));
  EXPECT_THAT(table.column("actual_time_ms"), ElementsAre("0.5", "2"));
  EXPECT_THAT(table.column("g"), ElementsAre("4", ""));
  EXPECT_THAT(table.column("is_int8"), ElementsAre("0", ""));
  EXPECT_EQ(table.number(0, "MACs"), macs);
  EXPECT_DOUBLE_EQ(table.number(0, "ideal_time_ms"), ideal_ms);
  EXPECT_DOUBLE_EQ(table.number(0, "ov_dnn_efficiency"), 0.00545247 / 0.5 * 100);
  EXPECT_DOUBLE_EQ(table.number(0, "dnn_ideal_efficiency"), ideal_ms / 0.00545247 * 100);
}

TEST(ProfilingVerbose, LegacyPeaksAreHalfForAvx2AndDoubleForAGpu) {
  const std::string gpu = convolution("gpu", "jit:ir", "f32") +
                          convolution("gpu", "jit:ir", "f16") + convolution("gpu", "jit:ir", "s8");
  const Table right = profile(gpu, {"-c", "512", "-f", "2.1"});
  const Table legacy = profile(gpu, {"--legacy-peaks"});
  const double rates[]{16, 128, 256};
  for (std::size_t row = 0; row < 3; ++row) {
    const double ideal_ms = macs / (rates[row] * 512 * 2.1e9) * 1000;
    EXPECT_DOUBLE_EQ(legacy.number(row, "ideal_time_ms"), ideal_ms);
    EXPECT_DOUBLE_EQ(right.number(row, "ideal_time_ms"), 2 * ideal_ms);
  }
  EXPECT_DOUBLE_EQ(profile(log, {"-c", "4", "-f", "2.5", "--isa", "AVX2", "--legacy-peaks"})
                       .number(0, "ideal_time_ms"),
                   macs / (8 * 4 * 2.5e9) * 1000);
}

TEST(ProfilingVerbose, LegacyPeaksOnARecording) {
  const Table table =
      profile(read_file(recording("torch1.13.1_resnet50_v1.log")),
              {"-c", "2", "-f", "3", "-d", "cpu", "--isa", "avx2", "--legacy-peaks"})
          .where("Operator", "convolution");
  constexpr double resnet50_macs = 4'087'136'256;
  const double runs = static_cast<double>(table.size()) / 53;
  EXPECT_EQ(table.sum("MACs"), runs * resnet50_macs);
  EXPECT_NEAR(table.sum("ideal_time_ms"), runs * resnet50_macs / (8 * 2 * 3e9) * 1000, 1e-6);
}

}  // namespace perfhost::test::profiling_verbose_test
