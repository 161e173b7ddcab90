#include <algorithm>
#include <sstream>

#include "support/run.hpp"

namespace perfhost::test::roofline_pipelines_test {

// ResNet-18 on one image, as PyTorch's own counter has it.
constexpr double resnet18_macs = 1'813'561'344;

const Words zen3_core{"--device", "zen3", "--cores", "1", "--frequency", "3.119"};

const std::string reorder =
    "onednn_verbose,exec,cpu,reorder,jit:uni,undef,src_f32::blocked:ab:f0 dst_f32::blocked:ba:f0,,,"
    "4x8,";
const std::string matmul =
    "onednn_verbose,v1,primitive,exec,cpu,matmul,brg_matmul:avx2,undef,src:f32::blocked:ab::f0 "
    "wei:f32::blocked:ab::f0 dst:f32::blocked:ab::f0,,,4x8:8x2,";

Result run(Words words, const std::string& input = {}, const Words& environment = {}) {
  words.insert(words.begin(), "run");
  words.insert(words.end(), zen3_core.begin(), zen3_core.end());
  return Folder().perfhost(words, input, environment);
}

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

TEST(ConvEfficiencyPipeline, RatesEveryConvolutionOfTheSample) {
  const Table convolutions =
      run({"conv_efficiency", sample("onednn_resnet18.log")}).csv().where("op", "convolution");
  ASSERT_EQ(convolutions.size(), 3U * 20);
  EXPECT_EQ(convolutions.sum("macs"), 3 * resnet18_macs);
  for (std::size_t row = 0; row < convolutions.size(); ++row) {
    const double gflops =
        convolutions.number(row, "flops") / convolutions.number(row, "time_ms") / 1e6;
    const double expected = 100 * gflops / (2 * 16 * 3.119);
    EXPECT_NEAR(convolutions.number(row, "efficiency_pct"), expected, 1e-6);
    EXPECT_NEAR(convolutions.number(row, "eff"), expected, 1e-6);
  }
}

TEST(ConvEfficiencyPipeline, CountsResNet50) {
  const Table table = run({"conv_efficiency", recording("resnet50_v1.log")}).csv();
  EXPECT_EQ(table.size(), 2532U);
  EXPECT_EQ(table.sum("macs"), 12 * 4'087'136'256.0);
}

TEST(RooflinePipelines, DoNotDependOnThreadsOrBatches) {
  for (const std::string name : {"conv_efficiency", "roofline"}) {
    const Folder folder;
    const auto output = [&](const char* threads, const std::string& setting) {
      const Result result =
          folder.perfhost({"run", name, sample("onednn_resnet18.log"), "--threads", threads}, {},
                          {setting, "XDG_CACHE_HOME=" + folder.path()});
      EXPECT_EQ(result.status, 0) << result.err;
      return result.out;
    };
    const std::string expected = output("1", "PERFHOST_CHUNK_BYTES=1000000");
    EXPECT_EQ(output("4", "PERFHOST_CHUNK_BYTES=1500"), expected) << name;
    EXPECT_EQ(output("4", "PERFHOST_FLATTEN=1"), expected) << name;
  }
}

TEST(RooflinePipeline, NeedsNoFlagFitsATerminalAndEndsWithATotal) {
  const Result result = Folder().perfhost({"run", "roofline", sample("onednn_resnet18.log")});
  ASSERT_EQ(result.status, 0) << result.err;
  const Words lines = lines_of(result.out);
  for (const std::string& line : lines) {
    const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
    EXPECT_LE(std::ranges::count_if(line, starts_character), 80) << line;
  }
  EXPECT_THAT(lines.back(), HasSubstr("otal"));
  EXPECT_THAT(result.out, HasSubstr("mean time"));
  EXPECT_THAT(result.out, HasSubstr(" ic3oc64ih224kh7sh2 "));
}

TEST(RooflinePipeline, ListsEachKernelOnceWorstFirst) {
  const Table table = run({"roofline", sample("onednn_resnet18.log"), "--format", "csv"}).csv();
  EXPECT_EQ(table.sum("calls"), 3 * 79);
  EXPECT_EQ(table.sum("macs", "calls"), 3 * resnet18_macs);
  EXPECT_EQ(table.where("op", "convolution").size(), 11U);
  for (std::size_t row = 1; row < table.size(); ++row) {
    EXPECT_GE(table.number(row - 1, "lost_ms"), table.number(row, "lost_ms"));
  }
}

TEST(RooflinePipeline, KeepsApartKernelsThatShareAShape) {
  const auto rnn = [](const std::string& cell) {
    return "onednn_verbose,v1,primitive,exec,cpu,rnn,ref,forward_inference,"
           "src_layer:f32::blocked:abc::f0,,alg:" +
           cell + " direction:unidirectional_left2right,l1t3mb2sic4slc4dhc4dic4,1\n";
  };
  const Table table =
      run({"roofline", "-", "--format", "csv"}, rnn("vanilla_lstm") + rnn("vanilla_gru")).csv();
  EXPECT_THAT(table.column("flops"), testing::UnorderedElementsAre("1536", "1152"));
}

// After oneDNN's report 832: a slow first call.
TEST(RooflinePipeline, SaysWhichTimeItUsed) {
  const std::string log = matmul + "1.0\n" + matmul + "0.1\n" + matmul + "0.1\n";
  const auto gflops = [&](const char* time) {
    return run({"roofline", "-", "--format", "csv", "--time", time}, log).csv().number(0, "gflops");
  };
  EXPECT_DOUBLE_EQ(gflops("mean"), 128 / 0.4e6);
  EXPECT_DOUBLE_EQ(gflops("min"), 128 / 0.1e6);
  EXPECT_THAT(run({"roofline", "-", "--time", "min"}, log).out, HasSubstr("min time"));
}

// After oneDNN's report 1115: reorders timed together with the product.
TEST(RooflinePipeline, RatesReordersApart) {
  const Table table =
      run({"roofline", "-", "--format", "csv"}, reorder + "3\n" + matmul + "1\n").csv();
  EXPECT_DOUBLE_EQ(table.where("op", "matmul").number(0, "gflops"), 128 / 1e6);
  EXPECT_EQ(table.where("op", "reorder").number(0, "share_pct"), 75);
}

TEST(RooflinePipeline, WithoutShapesSaysSoAndShowsTimes) {
  const Result result = run({"roofline", "-"}, "op,name,time_ms\nconv,first,2\nconv,second,30\n");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr("no shapes"));
  EXPECT_THAT(result.out, testing::ContainsRegex("second +1 +30(\\.0)? ms"));
}

TEST(RooflinePipeline, RealConvolutionsOnZen3LandNearTheRoof) {
  const Table table =
      run({"roofline", recording("ab_resnet18_A2.log"), "--time", "min", "--format", "csv"})
          .csv()
          .where("op", "convolution");
  ASSERT_EQ(table.size(), 11U);
  for (std::size_t row = 0; row < table.size(); ++row) {
    EXPECT_GE(table.number(row, "efficiency_pct"), 70);
    EXPECT_LE(table.number(row, "efficiency_pct"), 101);
  }
}

TEST(RooflinePipeline, ObeysTopInEveryFormat) {
  std::string log = "op,shape,time_ms\n";
  for (int size = 1; size <= 30; ++size) log += "sum," + std::to_string(size) + ",1\n";
  EXPECT_EQ(run({"roofline", "-", "--format", "csv"}, log).csv().size(), 30U);
  EXPECT_EQ(run({"roofline", "-", "--format", "csv", "--top", "0"}, log).csv().size(), 30U);
  EXPECT_EQ(run({"roofline", "-", "--format", "csv", "--top", "3"}, log).csv().size(), 3U);
  EXPECT_THAT(run({"roofline", "-"}, log).out, HasSubstr("15 more"));
  EXPECT_THAT(run({"roofline", "-", "--top", "3"}, log).out, HasSubstr("27 more"));
  EXPECT_THAT(run({"roofline", "-", "--top", "0"}, log).out, Not(HasSubstr("more")));
}

TEST(ConvEfficiency, TakesAFormat) {
  const std::string log = sample("onednn_resnet18.log");
  EXPECT_THAT(run({"conv_efficiency", log, "--format", "json"}).out, HasSubstr(R"("eff":)"));
  const Result table = run({"conv_efficiency", log, "--format", "table"});
  EXPECT_THAT(table.out, HasSubstr("ic3oc64"));
  EXPECT_THAT(table.out, Not(HasSubstr("reorder")));
}

TEST(RooflinePipeline, TakesTheTypeOfResultsThatNameNone) {
  const std::string results =
      "transA,transB,M,N,K,alpha,lda,beta,ldb,ldc,rocblas-Gflops,us\n"
      "N,N,2,2,4000000,1,2,0,4000000,2, 0.32, 100000\n";
  const Words words{"run",     "roofline", "-",        "--device", "mi100",
                    "--dtype", "f64",      "--format", "csv"};
  EXPECT_NEAR(Folder().perfhost(words, results).csv().number(0, "gbps"), 1.28, 1e-3);
}

}  // namespace perfhost::test::roofline_pipelines_test
