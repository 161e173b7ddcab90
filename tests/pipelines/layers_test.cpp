#include "support/onednn_log.hpp"
#include "support/run.hpp"

namespace perfhost::test::layers_test {

using namespace onednn_log;

// 16 multiply-adds a clock at 1 GHz, and memory that is never the limit.
Result layers(const std::string& input, std::string_view piped, Words more = {"--format", "csv"}) {
  more.insert(more.begin(), {"run", "layers", input, "--device", "zen3", "--frequency", "1",
                             "--bandwidth", "100000"});
  return Folder().perfhost(more, piped);
}

TEST(Layers, GivesARowPerPositionWithTheLossOfOneIteration) {
  const std::string log =
      header() + repeated(4, [](int i) {
        return exec(convolution(400), 23 - i) + exec(convolution(8)) + exec(convolution(400), 40);
      });
  const Table rows = layers("-", log).csv();
  EXPECT_THAT(rows.column("position"), ElementsAre("1", "2", "3"));
  EXPECT_THAT(rows.column("min_ms"), ElementsAre("20", "1", "40"));
  EXPECT_NEAR(rows.number(0, "median_ms"), 21, 0.2);
  EXPECT_EQ(rows.number(0, "macs"), 400.0 * 400 * 1000);  // 10 ms at the roof
  EXPECT_NEAR(rows.number(0, "efficiency_pct"), 50, 1e-6);
  EXPECT_NEAR(rows.number(2, "lost_ms"), 30, 1e-6);
}

TEST(Layers, TakesRepeatedCopiesForIterationsOnlyIfNothingElseRuns) {
  std::string log = "op,time_ms\n";
  for (int copy = 0; copy < 40; ++copy) log += "transfer,0.01\n";
  const auto ops = [](const std::string& text) {
    return Folder().perfhost({"run", "layers", "-", "--format", "csv"}, text).csv().column("op");
  };
  EXPECT_THAT(ops(log), ElementsAre("transfer"));
  EXPECT_THAT(ops(log + "matmul,9\n"), testing::Contains("matmul"));
}

TEST(Layers, ShowsASlowFirstCallAndSaysWhichTimeIsRated) {
  const std::string kernel = matmul("4x8:8x2");
  const std::string log = exec(kernel, 1.0) + exec(kernel, 0.1) + exec(kernel, 0.1);
  const Table rows = layers("-", log, {"--warmup", "0", "--format", "csv"}).csv();
  EXPECT_EQ(rows.number(0, "first_ms"), 1.0);
  EXPECT_EQ(rows.number(0, "min_ms"), 0.1);
  EXPECT_NEAR(rows.number(0, "median_ms"), 0.1, 1e-3);
  EXPECT_NEAR(rows.number(0, "time_ms"), 0.4, 1e-9);
  EXPECT_THAT(layers("-", log, {}).out, HasSubstr("by their min time"));
}

TEST(Layers, WritesRecordsThatCanBeReadAgain) {
  const std::string kernel = matmul("4x8:8x2");
  const std::string table = layers("-", exec(kernel, 1) + exec(kernel, 3)).out;
  const Table totals = Folder().perfhost({"run", "summary", "-", "--format", "csv"}, table).csv();
  EXPECT_EQ(totals.number(0, "per_iteration_ms"), 2);
}

TEST(Layers, RunsOnEverySample) {
  for (const std::string& path : files_in(source_path("pipelines/samples"))) {
    EXPECT_GT(layers(path, "").csv().size(), 0U) << path;
  }
}

TEST(Layers, CountsTheWorkOfEveryRecordedIteration) {
  const Table truth(read_file(source_path("tests/recordings/periods.tsv")), '\t');
  for (std::size_t row = 0; row < truth.size(); ++row) {
    SCOPED_TRACE(truth.text(row, "file"));
    const Table rows =
        layers(recording(truth.text(row, "file")), "", {"--warmup", "0", "--format", "csv"}).csv();
    EXPECT_EQ(rows.size(), truth.number(row, "period"));
    EXPECT_EQ(rows.text(0, "iterations"), truth.text(row, "iterations"));
    if (truth.text(row, "macs_per_iteration").empty()) continue;
    EXPECT_EQ(rows.sum("macs"), truth.number(row, "macs_per_iteration"));
  }
}

}  // namespace perfhost::test::layers_test
