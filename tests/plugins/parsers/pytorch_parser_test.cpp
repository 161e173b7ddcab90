#include <fmt/core.h>

#include <sstream>

#include "support/pytorch_trace.hpp"
#include "support/run.hpp"

namespace perfhost::test::pytorch_parser_test {

using namespace pytorch_trace;

const std::string parser = stage("pytorch_parser");
const std::string self_times = stage("pytorch_parser", R"(level = "self")");
const std::string with_work =
    parser + stage("conv_shape_extractor") + stage("gemm_shape_extractor");

TEST(PytorchParser, CountsAConvolutionOnce) {
  const std::string text =
      trace({op("conv2d", 0, 100), op("convolution", 0, 98), op("_convolution", 3, 90)});
  const Table records = run_on_text(stage("auto"), text).csv();
  EXPECT_THAT(records.column("op"), ElementsAre("convolution"));
  EXPECT_EQ(records.text(0, "time_ms"), "0.1");
  EXPECT_EQ(records.text(0, "name"), "aten::conv2d");
  EXPECT_EQ(records.text(0, "native_op"), "aten::_convolution");
  EXPECT_THAT(run_on_text(self_times, text).csv().column("time_ms"),
              ElementsAre("0.002", "0.008", "0.09"));
}

TEST(PytorchParser, NestsWithinAThreadInAnyOrder) {
  const Table records =
      run_on_text(parser, trace({op("copy_", 20, 5), op("addmm", 10, 80),
                                 span("cpu_op", "aten::relu", 30, 7, "", 2), op("linear", 0, 100)}))
          .csv();
  EXPECT_THAT(records.column("op"), ElementsAre("matmul", "reorder", "eltwise"));
  EXPECT_THAT(records.column("time_ms"), ElementsAre("0.095", "0.005", "0.007"));
  EXPECT_EQ(records.text(0, "inclusive_ms"), "0.1");
}

TEST(PytorchParser, SkipsAnInvalidEventUnlessStrict) {
  const std::string text = R"json({"traceEvents":[
{"ph":"X","cat":"python_function","name":"lib\core.py f("x")","pid":1,"tid":1,"ts":0,"dur":9},
{"ph":"X","cat":"cpu_op","name":"aten::mm","pid":1,"tid":1,"ts":1,"dur":5}]}
)json";
  const Result result = run_on_text(stage("auto"), text);
  EXPECT_THAT(result.csv().column("time_ms"), ElementsAre("0.005"));
  EXPECT_THAT(result.err, ::testing::ContainsRegex(":2:.*invalid JSON"));
  EXPECT_EQ(run_on_text(parser, text, {"--strict"}).status, 1);
}

TEST(PytorchParser, WritesShapesInTheCommonNotation) {
  struct Case {
    const char* name;
    const char* dims;
    const char* values;
    const char* expected;
  };
  const Case cases[]{
      {"convolution", "[2,4,9,8],[6,2,3,1]",
       R"("","","","[2]","[1, 0]","[2, 1]","False","[0]","2")",
       "convolution forward g2mb2_ic4oc6_ih9oh4kh3sh2dh1ph1_iw8ow4kw1sw2dw0pw0"},
      {"convolution", "[1,4,5],[4,3,3]", R"("","","","[2]","[1]","[1]","True","[1]","2")",
       "deconvolution forward g2mb1_ic4oc6_iw5ow10kw3sw2dw0pw1"},
      {"cudnn_convolution", "[1,2,9],[4,2,3]", R"("","","[1]","[2]","[1]","1")",
       "convolution forward mb1_ic2oc4_iw9ow5kw3sw2dw0pw1"},
      {"convolution_backward", "[1,4,7],[1,2,9],[4,2,3]",
       R"("","","","[0]","[1]","[0]","[1]","False","[0]","1","[False, True, True]")",
       "convolution backward_weights mb1_ic2oc4_iw9ow7kw3sw1dw0pw0"},
      {"convolution", "[1,2,9],[4,2,3]", "", "convolution forward "},
      {"addmm", "[3],[5,7],[7,3]", "", "matmul  5x7:7x3"},
      {"baddbmm", "[1],[2,5,7],[2,7,3]", "", "matmul  2x5x7:2x7x3"},
      {"linear", "[2,5,7],[3,7]", "", "matmul  10x7:7x3"},
      {"mv", "[5,7],[7]", "", "matmul  5x7:7x1"},
      {"mm", "[5,7],[8,3]", "", "matmul  "},
      {"_scaled_dot_product_flash_attention", "[1,2,8,4],[1,2,6,4],[1,2,6,5]", "",
       "sdpa forward 1x2x8x4:1x2x4x6:1x2x6x5"},
      {"_flash_attention_backward", "[1],[1,8,2,4],[1,6,2,4],[1,6,2,4]", "",
       "sdpa backward 1x2x8x4:1x2x4x6:1x2x6x4"},
      {"max_pool2d_with_indices", "[1,2,6,5]", R"("","[3, 2]","[2, 2]","[0, 1]","[1]","True")",
       "pooling forward mb1ic2_ih6oh3kh3sh2dh0ph0_iw5ow3kw2sw2dw0pw1"},
      {"add_", "[2,3],[]", "", "binary  2x3:1"},
      {"view", "[2,3]", "", "view  "}};
  Words events;
  for (const Case& each : cases) {
    events.push_back(
        op(each.name, static_cast<int>(events.size()), 1, inputs(each.dims, each.values)));
  }
  const Table records = run_on_text(parser, trace(events)).csv();
  ASSERT_EQ(records.size(), events.size());
  for (std::size_t row = 0; row < records.size(); ++row) {
    EXPECT_EQ(fmt::format("{} {} {}", records.text(row, "op"), records.text(row, "direction"),
                          records.text(row, "shape")),
              cases[row].expected);
  }
}

TEST(PytorchParser, CountsWorkAtOneLevel) {
  const std::string qkv = inputs("[2,8,4],[2,8,4],[2,8,4]", R"("","","","0.","True")");
  const std::string product = inputs("[2,8,4],[2,4,8]");
  const std::string slice = inputs("[8,8],[8,4],[4,8]");
  const Table records =
      run_on_text(with_work, trace({op("scaled_dot_product_attention", 0, 50, qkv),
                                    op("_scaled_dot_product_attention_math", 1, 48, qkv),
                                    op("matmul", 2, 20, product), op("bmm", 3, 18, product),
                                    op("addmm_", 4, 5, slice), op("addmm_", 10, 5, slice),
                                    op("_scaled_dot_product_flash_attention_for_cpu", 60, 9, qkv)}))
          .csv();
  EXPECT_THAT(records.column("op"), ElementsAre("sdpa", "matmul", "sdpa"));
  EXPECT_THAT(records.column("time_ms"), ElementsAre("0.03", "0.02", "0.009"));
  // 2 x 8 x 4 x 8 for a product; attention has two, for the 36 of 64 pairs that are causal.
  EXPECT_THAT(records.column("macs"), ElementsAre("", "512", "576"));
}

TEST(PytorchParser, GivesKernelsToTheirOperator) {
  const std::string text = trace(
      {op("mm", 0, 10, inputs("[2,4],[4,8]") + R"(,"External id":1)"), launch(2, 11), launch(4, 12),
       op("relu", 20, 5, R"("External id":2)"), launch(30, 14), kernel("split_tf32", 40, 30, 11, 2),
       kernel("reduce", 70, 3, 12, 2), kernel("clamp", 80, 2, 13, 2), kernel("graph_a", 90, 5, 14),
       kernel("graph_b", 95, 6, 14), kernel("early", 110, 7, 2, 2),
       span("gpu_user_annotation", "step", 40, 80), span("cuda_sync", "Stream Sync", 40, 80)},
      R"(,"deviceProperties":[{"id":0,"name":"NVIDIA T4"}],"distributedInfo":{"rank":3})");
  const Result result = run_on_text(parser, text);
  const Table device = result.csv().where("scope", "device");
  EXPECT_THAT(device.column("op"),
              ElementsAre("matmul", "eltwise", "unattributed", "unattributed", "unattributed"));
  EXPECT_THAT(device.column("time_ms"), ElementsAre("0.033", "0.002", "0.005", "0.006", "0.007"));
  EXPECT_EQ(device.text(0, "shape"), "2x4:4x8");
  EXPECT_EQ(device.text(0, "impl"), "split_tf32");
  EXPECT_EQ(device.text(0, "dtype"), "tf32");
  EXPECT_EQ(device.text(0, "kernels"), "2");
  EXPECT_EQ(device.text(0, "device_name"), "NVIDIA T4");
  EXPECT_EQ(device.text(0, "rank"), "3");
  EXPECT_EQ(device.text(2, "name"), "graph_a");
  EXPECT_THAT(result.err, HasSubstr("34% of the device time"));

  const Table host = result.csv().where("scope", "host");
  EXPECT_THAT(host.column("time_ms"), ElementsAre("0.01", "0.005"));
  EXPECT_EQ(host.text(0, "shape"), "");
}

TEST(PytorchParser, KeepsDevicesAndTracesApart) {
  const std::string text = trace({kernel("a", 0, 5, 1, 0, 0), kernel("a", 0, 5, 2, 0, 1)});
  EXPECT_THAT(run_on_text(parser, text + trace({op("mm", 0, 5)})).csv().column("scope"),
              ElementsAre("device 0", "device 1", "trace 2"));
}

TEST(PytorchParser, WarnsOfGpuOperatorsWithoutKernels) {
  const Result result = run_on_text(
      parser, trace({op("cudnn_convolution", 0, 5), op("mm", 9, 5, inputs("[2,4],[4,8]"))}));
  EXPECT_THAT(result.csv().column("engine"), ElementsAre("", ""));
  EXPECT_THAT(result.err, HasSubstr("ProfilerActivity.CUDA"));
}

TEST(PytorchParser, CountsStepsThatHoldOperators) {
  const std::string text =
      trace({span("user_annotation", "ProfilerStep#1", 0, 10), op("mm", 1, 5),
             span("Operator", "ProfilerStep#2", 10, 10), span("cpu_op", "aten::mm", 11, 5, "", 2),
             span("user_annotation", "ProfilerStep#3", 20, 1)});
  EXPECT_THAT(run_on_text(parser, text).csv().column("iterations"), ElementsAre("2", "2"));

  const Result cut = run_on_text(parser, text.substr(0, text.size() - 20));
  EXPECT_THAT(cut.csv().column("iterations"), ElementsAre("", ""));
  EXPECT_THAT(cut.err, HasSubstr("cut short"));
}

TEST(PytorchParser, ReadsTheProfilerBeforeKineto) {
  const Table records =
      run_on_text(stage("auto"), R"([{"name": "aten::mm", "ph": "X", "ts": 1.5, )"
                                 R"("dur": 2.25, "tid": 1, "pid": "CPU functions", "args": {}}])")
          .csv();
  EXPECT_THAT(records.column("time_ms"), ElementsAre("0.00225"));
}

TEST(PytorchParser, NeverShowsOtherMetadata) {
  const std::string env = R"({"env":{"TOKEN":"hunter2","distributedInfo":{"rank":"hunter2"}},)";
  const std::string good = trace({op("mm", 0, 5, R"("token":"hunter2")")}).substr(1);
  const std::string bad =
      trace({op("m\"m", 0, 5, R"("token":"hunter2")")}, R"(,"vars":[{"name":"hunter2"}])")
          .substr(1);
  for (const std::string& text : {env + good, env + bad, env + R"("traceEvents":[]})", env}) {
    for (const std::string& stages : {parser, stage("auto")}) {
      const Result result = run_on_text(stages, text);
      EXPECT_EQ(result.status, text == env + good ? 0 : 1) << text;
      EXPECT_THAT(result.out + result.err, Not(HasSubstr("hunter2")));
    }
  }
}

double macs_per_step(const Table& records, std::string_view kind) {
  return records.where("op", kind).sum("macs") / records.number(0, "iterations");
}

/// The flops of a step, to set beside those of PyTorch's FlopCounterMode: of convolutions forward
/// and backward, of matrix products, and of attention.
std::vector<double> flops_of_sample(const std::string& stem) {
  const Table records = run_on_file(with_work, sample(stem + ".json.gz"), {"--strict"}).csv();
  const auto flops = [](const Table& some, std::string_view kind) {
    return 2 * macs_per_step(some, kind);
  };
  const Table forward = records.where("direction", "forward");
  const Table backward = records.where("native_op", "aten::convolution_backward");
  return {flops(forward, "convolution") + flops(forward, "deconvolution"),
          flops(backward, "convolution") + flops(backward, "deconvolution"),
          flops(records, "matmul"), flops(records, "sdpa")};
}

/// The tables are the key_averages() of the runs that wrote the samples.
void expect_pytorchs_averages(const std::string& stem, std::string_view engine,
                              std::string_view column) {
  const Table records =
      run_on_file(self_times, sample(stem + ".json.gz")).csv().where("engine", engine);
  const Table averages(read_file(source_path("tests/plugins/parsers/" + stem + "_averages.tsv")),
                       '\t');
  for (std::size_t row = 0; row < averages.size(); ++row) {
    const std::string& name = averages.text(row, "name");
    EXPECT_NEAR(1000 * records.where("native_op", name).sum("time_ms"),
                averages.number(row, column), 0.001)
        << name;
  }
  EXPECT_NEAR(1000 * records.sum("time_ms"), averages.sum(column), 0.01);
}

TEST(PytorchParser, AgreesWithPytorchOnACpu) {
  // PyTorch 2.10 does not count attention on a CPU. Forward it is 2 x 16 x 256 x 256 x (64 + 64).
  EXPECT_THAT(flops_of_sample("pytorch_training"),
              ElementsAre(107216896, 212074496, 33554432 + 25165824 + 67108864, 3.5 * 268435456));
  expect_pytorchs_averages("pytorch_training", "cpu", "self_cpu_us");
}

TEST(PytorchParser, AgreesWithPytorchOnAGpu) {
  EXPECT_THAT(flops_of_sample("pytorch_training_h200"),
              ElementsAre(1715470336, 3393191936, 536870912 + 402653184 + 1073741824,
                          17179869184 + 42949672960));
  expect_pytorchs_averages("pytorch_training_h200", "cpu", "self_cpu_us");
  expect_pytorchs_averages("pytorch_training_h200", "gpu", "self_device_us");
}

// The figures are those of PyTorch's FlopCounterMode, from data/recorded/TRUTH.tsv.
TEST(PytorchParser, CountsTheWorkOfRecordedModels) {
  const Table resnet = run_on_file(with_work, recording("torchprof_resnet18.json")).csv();
  EXPECT_EQ(macs_per_step(resnet, "convolution"), 1813561344);
  EXPECT_EQ(macs_per_step(resnet, "matmul"), 512000);
  const Table block = run_on_file(with_work, recording("torchprof_block.json")).csv();
  EXPECT_EQ(macs_per_step(block, "matmul"), 905969664 + 25165824);
}

TEST(PytorchParser, AgreesWithTheSelfTimesOfPytorchsTables) {
  for (const char* model : {"resnet18", "block"}) {
    const std::string stem = std::string("torchprof_") + model;
    const Table records = run_on_file(self_times, recording(stem + ".json")).csv();
    std::istringstream table(read_file(source_path("tests/recordings/" + stem + "_table.txt")));
    int rows = 0;
    for (std::string line; std::getline(table, line);) {
      std::string name;
      std::string share;
      double self = 0;
      std::string unit;
      if (!(std::istringstream(line) >> name >> share >> self >> unit)) continue;
      EXPECT_NEAR(records.where("native_op", name).sum("time_ms") * (unit == "us" ? 1000 : 1), self,
                  0.00051)
          << name;
      ++rows;
    }
    EXPECT_EQ(rows, 20);
  }
}

// The figures come from adding up the traces' own events with Python's json module.
TEST(PytorchParser, AccountsForAllDeviceTimeInPublicTraces) {
  SKIP_WITHOUT_SHARED();
  struct Case {
    const char* name;
    double events;
    double total_ms;
    double unattributed_ms;
  };
  for (const Case& each :
       {Case{"a100_alexnet_no_shapes", 98, 66.203, 0}, Case{"a100_triton", 1, 0.00176, 0},
        Case{"mi300_resnet_train", 3653, 100.230072, 31.834405},
        Case{"rocm_vllm_graph_replay", 434, 10.717708, 10.388482},
        Case{"v100_resnet50_2021_categories", 9258, 612.158, 0}}) {
    SCOPED_TRACE(each.name);
    const Table device =
        run_on_file(stage("auto") + stage("filter", R"(where = "scope == 'device'")"),
                    shared(fmt::format("data/public/pytorch/{}.json.gz", each.name)), {"--strict"})
            .csv();
    EXPECT_EQ(device.sum("kernels"), each.events);
    EXPECT_NEAR(device.sum("time_ms"), each.total_ms, 1e-6);
    EXPECT_NEAR(device.where("op", "unattributed").sum("time_ms"), each.unattributed_ms, 1e-6);
  }
}

}  // namespace perfhost::test::pytorch_parser_test
