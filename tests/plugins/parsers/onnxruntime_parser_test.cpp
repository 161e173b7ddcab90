#include <fmt/core.h>

#include "support/run.hpp"

namespace perfhost::test::onnxruntime_parser_test {

const std::string parser = stage("onnxruntime_parser");
const std::string with_work =
    parser + stage("conv_shape_extractor") + stage("gemm_shape_extractor");

std::string span(std::string_view category, std::string_view name, int start, int duration,
                 std::string_view arguments = "", int thread = 1) {
  return fmt::format(
      R"({{"cat":"{}","pid":1,"tid":{},"dur":{},"ts":{},"ph":"X","name":"{}","args":{{{}}}}})",
      category, thread, duration, start, name, arguments);
}

std::string node(std::string_view type, int start, int duration, int thread = 1) {
  return span("Node", "n_kernel_time", start, duration, fmt::format(R"("op_name":"{}")", type),
              thread);
}

std::string profile(const Words& events) {
  std::string text;
  for (const std::string& event : events) text += (text.empty() ? "[" : ",\n") + event;
  return text + "]\n";
}

TEST(OnnxruntimeParser, RecoversAGemmWhoseWeightsAreLeftOut) {
  const Table records =
      run_on_text(
          with_work,
          R"([{"cat":"Node","ph":"X","pid":1,"tid":1,"ts":0,)"
          R"("dur":100,"name":"fc_kernel_time","args":{"op_name":"Gemm","input_type_shape":)"
          R"([{"float":[8,100]},{"float":[50]}],"output_type_shape":[{"float":[8,50]}]}}])")
          .csv();
  ASSERT_EQ(records.size(), 1);
  EXPECT_EQ(records.text(0, "name"), "fc");
  EXPECT_EQ(records.text(0, "shape"), "8x100:100x50");
  EXPECT_EQ(records.number(0, "flops"), 80000);
  EXPECT_DOUBLE_EQ(records.number(0, "flops") / records.number(0, "time_ms") / 1e6, 0.8);
}

TEST(OnnxruntimeParser, WritesShapesInTheCommonNotation) {
  struct Case {
    const char* type;
    const char* inputs;
    const char* output;
    const char* shape;
  };
  const Case cases[]{
      {"Conv", "[1,3,224,224] [64,3,7,7] [64]", "[1,64,112,112]",
       "mb1_ic3oc64_ih224oh112kh7sh2dh0ph3_iw224ow112kw7sw2dw0pw3"},
      {"Conv", "[1,3,224] [8,3,16]", "[1,8,14]", "mb1_ic3oc8_iw224ow14kw16sw16dw0pw0"},
      {"Conv", "[1,3,224] [8,3,11]", "[1,8,55]", "mb1_ic3oc8_iw224ow55kw11sw4dw0pw2"},
      {"FusedConv", "[2,6,32] [6,1,5]", "[2,6,28]", "g6mb2_ic6oc6_iw32ow28kw5sw1dw0pw0"},
      {"QLinearConv", "[1,9,4] [] [] [8,4,3] [] []", "[1,9,8]", "mb1_ic4oc8_iw9ow9kw3sw1dw0pw1"},
      {"QLinearConv", "[1,9,4] [] [] [] [] [8]", "[1,9,8]", ""},
      {"ConvTranspose", "[1,8,16] [8,2,4]", "[1,2,32]", "mb1_ic8oc2_iw16ow32kw4sw2dw0pw1"},
      {"MatMul", "[2,5,7]", "[2,5,3]", "10x7:7x3"},
      {"MatMul", "[2,4,5,7] [2,4,7,3]", "[2,4,5,3]", "8x5x7:8x7x3"},
      {"MatMul", "[5,7] [4,7,3]", "[4,5,3]", "1x5x7:4x7x3"},
      {"MatMul", "[5,7] [7]", "[5]", "5x7:7x1"},
      {"FusedMatMul", "[2,7,5] [2,3,7]", "[2,5,3]", "2x5x7:2x7x3"},
      {"Gemm", "[7,5] [1,3]", "[5,3]", "5x7:7x3"},
      {"MatMulNBits", "[1,5,64] [3,2,16] [6]", "[1,5,3]", "5x64:64x3"},
      {"MatMul", "[9999999999,9999999999,7]", "[9999999999,9999999999,3]", ""},
      {"Add", "[2,3] []", "[2,3]", "2x3:1"},
      {"Relu", "[2,3]", "[2,3]", "2x3"},
      {"MaxPool", "[1,2,8,8]", "[1,2,4,4]", ""}};
  const auto tensors = [](std::string_view sizes) {
    std::string list = R"([{"float":)";
    for (const char c : sizes) list += c == ' ' ? R"(},{"float":)" : std::string(1, c);
    return list + "}]";
  };
  Words events;
  Words expected;
  for (const Case& each : cases) {
    events.push_back(
        span("Node", "n_kernel_time", static_cast<int>(events.size()), 1,
             fmt::format(R"("op_name":"{}","input_type_shape":{},"output_type_shape":{})",
                         each.type, tensors(each.inputs), tensors(each.output))));
    expected.emplace_back(each.shape);
  }
  const Result result = run_on_text(parser, profile(events));
  EXPECT_EQ(result.csv().column("shape"), expected);
  EXPECT_THAT(result.err, HasSubstr("give the model with --companion"));
}

TEST(OnnxruntimeParser, KeepsAnUnfinishedRunOutOfTheTimePerRun) {
  const std::string text =
      R"([{"cat":"Node","ph":"X","tid":1,"ts":1,"dur":8,"name":"a_kernel_time","args":{"op_name":"Relu","input_type_shape":[{"float":[4]},]}},
{"cat":"Session","ph":"X","tid":1,"ts":0,"dur":10,"name":"model_run","args":{}},
{"cat":"Node","ph":"X","tid":1,"ts":21,"dur":6,"name":"a_kernel_time","args":{"op_name":"Relu"}}]
)";
  const Result result = run_on_text(stage("auto"), text, {"--strict"});
  const Table records = result.csv();
  EXPECT_THAT(records.column("time_ms"), ElementsAre("0.008"));
  EXPECT_EQ(records.text(0, "iterations"), "1");
  EXPECT_EQ(records.text(0, "input_dims"), "4");
  EXPECT_THAT(result.err, HasSubstr("1 event of an unfinished run"));

  const Table all = run_on_text(stage("onnxruntime_parser", "keep_unfinished = true"), text).csv();
  EXPECT_THAT(all.column("scope"), ElementsAre("", "unfinished"));
  EXPECT_THAT(all.column("iterations"), ElementsAre("1", ""));
}

TEST(OnnxruntimeParser, JudgesEachThreadByItsOwnRuns) {
  const Table records = run_on_text(parser, profile({span("Session", "model_run", 0, 10, "", 2),
                                                     node("Relu", 21, 2, 2), node("Tanh", 22, 2, 3),
                                                     span("Session", "model_run", 20, 10)}))
                            .csv();
  EXPECT_THAT(records.column("native_op"), ElementsAre("Tanh"));
}

TEST(OnnxruntimeParser, CountsALoopsBodyOnce) {
  const std::string text = profile(
      {span("Session", "session_initialization", 0, 5), span("Node", "n_fence_before", 10, 0),
       node("Relu", 11, 3), span("Session", "SequentialExecutor::Execute", 11, 4),
       node("Relu", 16, 3), node("Loop", 10, 10), span("Session", "model_run", 9, 12)});
  const Table records = run_on_text(parser, text).csv();
  EXPECT_THAT(records.column("native_op"), ElementsAre("Loop", "Relu", "Relu"));
  EXPECT_THAT(records.column("time_ms"), ElementsAre("0.004", "0.003", "0.003"));

  const Table setup =
      run_on_text(stage("onnxruntime_parser", R"(events = ["create"])"), text).csv();
  EXPECT_THAT(setup.column("op"), ElementsAre("session_initialization"));
}

TEST(OnnxruntimeParser, GivesGpuKernelsToTheirNode) {
  const std::string launch =
      span("Node", "fc_kernel_time", 10, 5,
           R"("op_name":"MatMul","provider":"CUDAExecutionProvider","input_type_shape":)"
           R"([{"float16":[2,4]},{"float16":[4,8]}],"output_type_shape":[{"float16":[2,8]}])");
  const std::string parent = R"("parent_name":"fc_kernel_time")";
  const std::string run = span("Session", "model_run", 0, 200);
  const Table records =
      run_on_text(parser, profile({launch, span("Kernel", "fill", 20, 1, parent, -1),
                                   span("Kernel", "gemm", 21, 70, parent, -1),
                                   span("Kernel", "copy", 95, 9, "", -1), run}))
          .csv();
  EXPECT_THAT(records.column("scope"), ElementsAre("host", "device", "device"));
  EXPECT_THAT(records.column("op"), ElementsAre("matmul", "matmul", "unattributed"));
  EXPECT_THAT(records.column("time_ms"), ElementsAre("0.005", "0.071", "0.009"));
  EXPECT_THAT(records.column("shape"), ElementsAre("", "2x4:4x8", ""));
  EXPECT_EQ(records.text(1, "impl"), "gemm");
  EXPECT_EQ(records.text(1, "dtype"), "f16");
  EXPECT_THAT(run_on_text(parser, profile({launch, run})).err, HasSubstr("those of launching"));
}

TEST(OnnxruntimeParser, SaysWhyAProfileGivesNothing) {
  const Result result =
      run_on_text(stage("auto"), profile({span("Session", "model_loading_uri", 0, 5)}));
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("no nodes"));
}

// The figures are PyTorch's for the same models, from data/recorded/TRUTH.tsv.
double macs_per_run(const std::string& path, std::string_view op) {
  const Table records = run_on_file(with_work, path).csv().where("op", op);
  return records.sum("macs") / records.number(0, "iterations");
}

TEST(OnnxruntimeParser, CountsTheSamplesWork) {
  EXPECT_EQ(macs_per_run(sample("onnxruntime_resnet18.json"), "convolution"), 1813561344);
  EXPECT_EQ(macs_per_run(sample("onnxruntime_resnet18.json"), "matmul"), 512000);
}

TEST(OnnxruntimeParser, CountsTheWorkOfRecordedModels) {
  EXPECT_EQ(macs_per_run(recording("ort_resnet18_noopt.json"), "convolution"), 1813561344);
  EXPECT_EQ(macs_per_run(recording("ort_resnet18_noopt.json"), "matmul"), 512000);
  EXPECT_EQ(macs_per_run(recording("ort_resnet50.json"), "convolution"), 4087136256);
  EXPECT_EQ(macs_per_run(recording("ort_block.json"), "matmul"), 905969664 + 25165824);
  EXPECT_EQ(macs_per_run(recording("ort_block_noopt.json"), "matmul"), 905969664 + 25165824);
}

TEST(OnnxruntimeParser, RecoversTheProductsThatAProfileWithoutPackingLists) {
  SKIP_WITHOUT_SHARED();
  const auto shapes = [](const char* name) {
    const std::string path = shared("data/public/onnxruntime/generated_1.24.2_") + name;
    return run_on_file(parser, path, {"--strict"}).csv().where("op", "matmul").column("shape");
  };
  EXPECT_EQ(shapes("default.json"), shapes("basic_noprepack.json"));
  EXPECT_EQ(shapes("default.json").at(0), "1x20:20x64");
}

}  // namespace perfhost::test::onnxruntime_parser_test
