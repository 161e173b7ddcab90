// The companions of TFLite and ONNX Runtime. tests/cases/make_binary_cases.py has their source.
#include "support/run.hpp"

namespace perfhost::test::model_files_test {

const std::string tflite = read_file(source_path("tests/cases/tflite_tiny.tflite"));
const std::string tflite_profile = read_file(source_path("tests/cases/tflite_tiny.profile"));
const std::string onnx = read_file(source_path("tests/cases/onnxruntime_tiny.onnx"));
const std::string onnx_profile = read_file(source_path("tests/cases/onnxruntime_tiny.profile"));

Result joined(const std::string& profile, const std::string& model) {
  const Folder folder;
  return run_on_text(stage("auto", "companion = '" + folder.write("model", model) + "'") +
                         stage("conv_shape_extractor") + stage("gemm_shape_extractor"),
                     profile);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

void expect_refused(const Result& result, int status, const std::string& reason) {
  EXPECT_EQ(result.status, status);
  EXPECT_THAT(result.err, HasSubstr(reason));
}

TEST(TfliteModel, GivesWorkToOperatorsAndPartitions) {
  const Table rows = joined(tflite_profile, tflite).csv();
  EXPECT_EQ(rows.number(0, "flops"), 2 * 64 * (27 + 9));
  // The image, two sets of weights and the result, but not what passes between the two nodes.
  EXPECT_EQ(rows.number(0, "bytes"), 4 * (192 + 108 + 36 + 64));
  EXPECT_EQ(rows.text(0, "category"), "convolution");
  EXPECT_EQ(rows.number(1, "bytes"), 4 * (64 + 100));
  EXPECT_EQ(rows.text(2, "shape"), "1x100:100x10");
  EXPECT_EQ(rows.text(2, "dtype"), "int8");
}

TEST(TfliteModel, GivesAConvolutionItsWindow) {
  const Table rows = joined(replaced(replaced(tflite_profile, "TfLiteXNNPackDelegate", "CONV_2D"),
                                     "[c2]:4", "[c1]:0"),
                            tflite)
                         .csv();
  EXPECT_EQ(rows.text(0, "shape"), "mb1_ic3oc4_ih8oh4kh3sh2dh0ph0_iw8ow4kw3sw2dw0pw0");
}

TEST(TfliteModel, GivesADelegatesOwnKernelsOneRate) {
  const std::string profile =
      replaced(replaced(tflite_profile, "TfLiteXNNPackDelegate", "Convolution (NHWC, F32) IGEMM"),
               "[c2]:4", "Delegate/Convolution (NHWC, F32) IGEMM:0");
  const Result result = joined(profile, tflite);
  EXPECT_EQ(result.csv().text(0, "flops"), "");
  EXPECT_THAT(result.err, HasSubstr("0.004608 MFLOP"));
  EXPECT_THAT(joined(tflite_profile, tflite).err, Not(HasSubstr("MFLOP")));
}

TEST(TfliteModel, IsRefusedUnlessItIsTheProfiles) {
  expect_refused(joined(replaced(tflite_profile, "PAD", "ADD"), tflite), 1,
                 "the model's operator 2 is a PAD");
  expect_refused(joined(replaced(tflite_profile, "[scores]", "[logits]"), tflite), 1,
                 "that makes 'scores'");
  expect_refused(joined(replaced(tflite_profile, "[c2]", "[c3]"), tflite), 1,
                 "no operator of the model makes 'c3'");
  expect_refused(joined(replaced(tflite_profile, "]:3", "]:9"), tflite), 1, "has only 4 operators");
  expect_refused(joined(tflite_profile, tflite.substr(0, tflite.size() / 2)), 2,
                 "is cut short or damaged");
  expect_refused(joined(tflite_profile, onnx), 2, "is no TFLite model");
}

TEST(OnnxModel, GivesPackedWeightsAndAttributes) {
  const Result result = joined(onnx_profile, onnx);
  EXPECT_THAT(result.csv().column("shape"),
              ElementsAre("mb1_ic3oc4_ih8oh8kh3sh1dh1ph2_iw8ow8kw3sw1dw1pw2",
                          "mb1_ic4oc6_ih8oh4kh2sh2dh0ph0_iw8ow4kw2sw2dw0pw0",
                          "mb1ic6_ih4oh2kh2sh2dh0ph0_iw4ow2kw2sw2dw0pw0"));
  EXPECT_EQ(result.csv().text(0, "wei_dtype"), "s8");
  EXPECT_THAT(result.err, Not(HasSubstr("list no weights")));
  EXPECT_THAT(run_on_text(stage("auto"), onnx_profile).err,
              HasSubstr("give the model with --companion"));
}

TEST(OnnxModel, IsRefusedUnlessItIsTheProfiles) {
  expect_refused(joined(replaced(onnx_profile, "[1, 8, 8, 4]", "[1, 8, 8, 5]"), onnx), 1,
                 "do not make 1x8x8x5");
  expect_refused(joined(replaced(onnx_profile, "stem_token_1", "pool"), onnx), 1,
                 "its node 'pool' is a MaxPool");
  expect_refused(joined(replaced(replaced(onnx_profile, "stem", "a"), "pool", "b"), onnx), 1,
                 "none of the profile's nodes");
  expect_refused(joined(onnx_profile, onnx.substr(0, onnx.size() - 9)), 2,
                 "is cut short or damaged");
  expect_refused(joined(onnx_profile, tflite), 2, "is no ONNX model");
}

}  // namespace perfhost::test::model_files_test
