// The shipped pipelines on the traces of PyTorch and ONNX Runtime.
#include "support/run.hpp"

namespace perfhost::test::traces_test {

void expect_same_time_in_every_pipeline(const std::string& path) {
  SCOPED_TRACE(path);
  const Folder folder;
  const auto total_ms = [&](const char* pipeline) {
    const Table table = folder.perfhost({"run", pipeline, path, "--format", "csv"}).csv();
    return table.sum("time_ms", "calls");
  };
  const double expected_ms = total_ms("records");
  EXPECT_GT(expected_ms, 0);
  EXPECT_NEAR(total_ms("summary"), expected_ms, expected_ms * 1e-9);
  EXPECT_NEAR(total_ms("roofline"), expected_ms, expected_ms * 1e-9);
}

TEST(Traces, SamplesWorkWithNoFlag) {
  expect_same_time_in_every_pipeline(sample("pytorch_training.json.gz"));
  expect_same_time_in_every_pipeline(sample("onnxruntime_resnet18.json"));
}

TEST(Traces, OthersWorkWithNoFlag) {
  SKIP_WITHOUT_SHARED();
  for (const std::string& path : files_in(shared("data/public/onnxruntime"))) {
    expect_same_time_in_every_pipeline(path);
  }
  for (const char* name : {"a100_triton", "rocm_vllm_graph_replay"}) {
    expect_same_time_in_every_pipeline(shared("data/public/pytorch/") + name + ".json.gz");
  }
}

TEST(Traces, RooflineWithoutShapesSaysSoAndShowsTimes) {
  const Folder folder;
  folder.write("trace.json",
               R"({"traceEvents":[{"ph":"X","cat":"cpu_op","name":"aten::mm","ts":0,"dur":125}]})");
  const Result result = folder.perfhost({"run", "roofline", "trace.json"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, HasSubstr("125 us"));
  EXPECT_THAT(result.err, HasSubstr("no shapes"));
}

TEST(Traces, RecordsDoNotDependOnChunks) {
  const Folder folder;
  for (const char* name : {"pytorch_training.json.gz", "onnxruntime_resnet18.json"}) {
    const Words command{"run", "records", sample(name), "--format", "csv"};
    const Result whole = folder.perfhost(command);
    EXPECT_GT(whole.csv().size(), 0);
    EXPECT_EQ(folder.perfhost(command, "", {"PERFHOST_CHUNK_BYTES=97"}).out, whole.out);
  }
}

}  // namespace perfhost::test::traces_test
