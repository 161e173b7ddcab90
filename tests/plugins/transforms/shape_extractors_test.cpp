#include <fmt/core.h>

#include "support/run.hpp"

namespace perfhost::test::shape_extractors_test {

const std::string extractors =
    stage("conv_shape_extractor") + stage("gemm_shape_extractor") + stage("tensor_shape_extractor");

/// `rows` have the columns `op,shape,` and then `more`.
Result extract(const std::string& rows, const std::string& more = "dtype") {
  return run_on_text(stage("csv_parser") + extractors, "op,shape," + more + '\n' + rows);
}

std::vector<double> numbers(const Table& table, std::size_t row, const Words& columns) {
  std::vector<double> values;
  for (const std::string& column : columns) values.push_back(table.number(row, column));
  return values;
}

const Words gemm{"batch", "m", "n", "k"};

TEST(ConvShapeExtractor, GivesSizesWorkAndBytes) {
  const Table table =
      extract("convolution,g2mb3_ic4oc6_ih5oh3kh3sh2dh0ph1_iw8ow8kw3sw1dw1pw2,u8,s8,f32\n",
              "src_dtype,wei_dtype,dst_dtype")
          .csv();
  EXPECT_THAT(numbers(table, 0, {"mb", "g", "ic", "oc"}), ElementsAre(3, 2, 4, 6));
  EXPECT_THAT(numbers(table, 0, {"id", "od", "kd", "sd", "dd", "pd"}),
              ElementsAre(1, 1, 1, 1, 0, 0));
  EXPECT_THAT(numbers(table, 0, {"ih", "oh", "kh", "sh", "dh", "ph"}),
              ElementsAre(5, 3, 3, 2, 0, 1));
  EXPECT_THAT(numbers(table, 0, {"iw", "ow", "kw", "sw", "dw", "pw"}),
              ElementsAre(8, 8, 3, 1, 1, 2));
  EXPECT_THAT(numbers(table, 0, gemm), ElementsAre(2, 3 * 3 * 8, 3, 2 * 9));
  EXPECT_EQ(table.number(0, "macs"), 3 * 6 * 2 * 24 * 9);
  EXPECT_EQ(table.number(0, "flops"), 2 * table.number(0, "macs"));
  EXPECT_EQ(table.number(0, "bytes"), (3 * 4 * 40) + (6 * 2 * 9) + (3 * 6 * 24 * 4));
}

TEST(ConvShapeExtractor, UsefulFlopsAreTheTapsThatALoopCounts) {
  std::string rows;
  std::vector<int> expected;
  for (int code = 0; code < 6 * 5 * 4 * 3 * 2 * 5; ++code) {
    int rest = code;
    const auto next = [&](int choices) { return std::exchange(rest, rest / choices) % choices; };
    const int i = next(6) + 1, o = next(5) + 1, k = next(4) + 1, s = next(3) + 1, d = next(2);
    const int p = next(5) - 1;
    int taps = 0;
    for (int pair = 0; pair < o * k; ++pair) {
      const int position = (pair / k * s) - p + (pair % k * (d + 1));
      taps += position >= 0 && position < i ? 1 : 0;
    }
    const std::string window = fmt::format("kw{}sw{}dw{}pw{},f32\n", k, s, d, p);
    rows += fmt::format("convolution,mb1_ic1oc1_iw{}ow{}{}", i, o, window);
    rows += fmt::format("deconvolution,mb1_ic1oc1_iw{}ow{}{}", o, i, window);
    expected.insert(expected.end(), 2, 2 * taps);
  }
  const Table table = extract(rows).csv();
  ASSERT_EQ(table.size(), expected.size());
  for (std::size_t row = 0; row < table.size(); ++row) {
    ASSERT_EQ(table.number(row, "useful_flops"), expected[row]) << table.text(row, "shape");
  }
}

TEST(ConvShapeExtractor, ADeconvolutionsWorkFollowsItsInput) {
  const Table table =
      extract("deconvolution,mb1_ic4oc2_ih3oh6kh2sh2dh0ph0_iw3ow6kw2sw2dw0pw0,f32\n").csv();
  EXPECT_EQ(table.number(0, "flops"), 576);  // as benchdnn 3.11 counts
  EXPECT_THAT(numbers(table, 0, gemm), ElementsAre(1, 9, 2 * 4, 4));
}

TEST(ConvShapeExtractor, EachGradientIsTheForwardWork) {
  const std::string layer = "convolution,mb2_ic3oc5_iw7ow7kw1sw1dw0pw0,";
  const Table table =
      extract(layer + "backward_data\n" + layer + "backward_weights\n" + layer + "backward\n",
              "direction")
          .csv();
  EXPECT_THAT(numbers(table, 0, gemm), ElementsAre(1, 14, 3, 5));
  EXPECT_THAT(numbers(table, 1, gemm), ElementsAre(1, 3, 5, 14));
  EXPECT_THAT(table.column("macs"), ElementsAre("210", "210", "420"));
  EXPECT_THAT(table.column("bytes"), ElementsAre("", "", ""));  // no type is known
}

TEST(GemmShapeExtractor, BroadcastsMatmuls) {
  const Table table =
      extract("matmul,2x1x4x8:1x3x8x5,f32\nmatmul,7x4x8:8x5,bf16\nmatmul,4x8:8x5,c32\n").csv();
  EXPECT_THAT(numbers(table, 0, gemm), ElementsAre(6, 4, 5, 8));
  EXPECT_THAT(table.column("flops"), ElementsAre("1920", "2240", "1280"));
  EXPECT_EQ(table.number(0, "bytes"), 4 * (64 + 120 + 120));
  EXPECT_EQ(table.number(1, "bytes"), 2 * (224 + 40 + 140));
  EXPECT_EQ(table.number(2, "bytes"), 8 * (32 + 40 + 20));
}

TEST(GemmShapeExtractor, CountsPackedWeights) {
  const Table table = extract("matmul,1x64:64x32,f16,u4\n", "src_dtype,wei_dtype").csv();
  EXPECT_EQ(table.number(0, "bytes"), (64 * 2) + (64 * 32 / 2) + (32 * 2));
}

TEST(GemmShapeExtractor, CountsLayersAttentionAndMicrokernels) {
  const Table table =
      extract(
          "inner_product,mb2ic3ih2iw2oc5,,,\n"
          "rnn,l1t3mb2sic4slc4dhc4dic4,,alg:vanilla_lstm direction:bidirectional_sum,\n"
          "rnn,l1t1mb2sic4slc4dhc4dic3,backward,alg:vanilla_lstm,wei_proj:f32::blocked:abcd::f0\n"
          "rnn,l1t3mb2sic4slc4dhc4dic4,,,\n"
          "sdpa,1x2x8x4:1x2x4x8:1x2x8x4,,alg:softmax_accurate,\n"
          "sdpa,1x2x8x4:1x1x4x8:1x1x8x4,,msk:causal:top_left,\n"
          "sdpa,1x2x8x4:1x2x4x8:1x2x8x4,backward,,\n"
          "brgemm,4x8:8x2,,bs:3 beta:0,\n"
          "gated_mlp,mb2ic4oc8,,,\n"
          "matmul,6x8:3x8x2,,,src:f32::sparse:grouped:0:3::f0\n",
          "direction,aux,mds")
          .csv();
  EXPECT_THAT(table.column("flops"),
              ElementsAre("240", "3072", "1120", "", "2048", "1152", "5120", "384", "384", "192"));
}

TEST(TensorShapeExtractor, CountsEachTensorOnce) {
  const std::vector<std::pair<std::string, int>> cases{
      {"reorder,4x8,f32,s8,,", 32 * 5},
      {"eltwise,4x8,f32,,backward_data,", 32 * 12},
      {"batch_normalization,mb2ic3ih4iw5,bf16,,forward,", 120 * 4},
      {"lrn,mb2ic3ih4iw5ls5beta0.75,f32,,forward,", 120 * 8},
      {"pooling,mb1ic8_ih4oh2kh2sh2dh0ph0_iw4ow2kw2sw2dw0pw0,f32,,forward,", (128 + 32) * 4},
      {"resampling,mb1ic8_iw4ow8,f32,u8,forward,", (32 * 4) + 64},
      {"reduction,2x8:2x1,f32,,,", 18 * 4},
      {"prelu,2x8:1x8,f32,,forward,", 40 * 4},
      {"binary,2x1:1x8,f32,,,src:f32::blocked:ab::f0 src:s8::blocked:ab::f0", 8 + 8 + 64},
      {"concat,2x3:2x5,f32,,,", 32 * 4},
      {"sum,2x8,u8,f32,,src_u8::blocked:ab:f0 src_u8::blocked:ab:f0 src_u8::blocked:ab:f0",
       48 + 64},
  };
  std::string rows;
  for (const auto& one : cases) rows += one.first + '\n';
  const Table table = extract(rows, "src_dtype,dst_dtype,direction,mds").csv();
  for (std::size_t row = 0; row < cases.size(); ++row) {
    EXPECT_EQ(table.number(row, "bytes"), cases[row].second) << cases[row].first;
    EXPECT_EQ(table.text(row, "flops"), "");
  }
}

TEST(ShapeExtractors, FillOnlyNullsAndPassOtherRecords) {
  const Result result =
      extract("matmul,2x2:2x2,7\nmatmul,2x2:2x2,\nmatmul,,\nnovel,2x2,\n", "flops");
  EXPECT_THAT(result.csv().column("flops"), ElementsAre("7", "16", "", ""));
  EXPECT_THAT(result.err, Not(HasSubstr("shape_extractor")));
}

TEST(ShapeExtractors, GiveNullAndAWarningForWhatCannotBeCounted) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"matmul,4000000000x4000000000:4000000000x4000000000", "overflow"},
      {"convolution,mb9000000000_ic9000000000oc2_iw4ow4kw1sw1dw0pw0", "overflow"},
      {"convolution,mb1_ic1oc1_iw4ow4kw3sw1dw9223372036854775807pw0", "overflow"},
      {"reorder,9000000000x9000000000", "overflow"},
      {"matmul,2x3:4x5", "'2x3:4x5'"},
      {"convolution,mb1", "'mb1'"},
  };
  for (const auto& [row, warning] : cases) {
    const Result result = extract(row + ",f32\n");
    EXPECT_EQ(result.csv().text(0, "flops") + result.csv().text(0, "bytes"), "") << row;
    EXPECT_THAT(result.err, HasSubstr(warning));
  }
}

TEST(ShapeExtractors, AgreeWithBenchdnn) {
  SKIP_WITHOUT_SHARED();
  const Table cases(read_file(shared("data/benchdnn/cases.tsv")), '\t');
  std::string log;
  for (const std::string& line : cases.column("verbose_line")) log += line + '\n';
  const Table table = run_on_text(stage("onednn_parser") + extractors, log).csv();
  ASSERT_EQ(table.size(), cases.size());
  int counted = 0;
  for (std::size_t row = 0; row < table.size(); ++row) {
    SCOPED_TRACE(cases.text(row, "verbose_line"));
    EXPECT_GT(table.number(row, "bytes"), 0);
    const double ops = cases.number(row, "benchdnn_ops");
    if (ops == 0) continue;
    const bool is_convolution = cases.text(row, "driver").ends_with("conv");
    const double flops = table.number(row, is_convolution ? "useful_flops" : "flops");
    EXPECT_EQ(fmt::format("{:g}", flops), fmt::format("{:g}", ops));  // it prints six digits
    ++counted;
  }
  EXPECT_EQ(counted, 114 + 39 + 92 + 36);
}

TEST(ShapeExtractors, GiveTheMacsOfEveryRecordedIteration) {
  const Table logs(read_file(source_path("tests/recordings/periods.tsv")), '\t');
  const std::string stages =
      stage("onednn_parser") + extractors + stage("select", R"(columns = ["op", "macs"])");
  for (std::size_t log = 0; log < logs.size(); ++log) {
    if (logs.text(log, "macs_per_iteration").empty()) continue;
    SCOPED_TRACE(logs.text(log, "file"));
    const Table table = run_on_file(stages, recording(logs.text(log, "file"))).csv();
    ASSERT_EQ(table.size(), logs.number(log, "exec_records"));
    double macs = 0;
    for (auto row = table.size() - std::stoul(logs.text(log, "period")); row < table.size();
         ++row) {
      if (!table.text(row, "macs").empty()) macs += table.number(row, "macs");
    }
    EXPECT_EQ(macs, logs.number(log, "macs_per_iteration"));
  }
}

}  // namespace perfhost::test::shape_extractors_test
