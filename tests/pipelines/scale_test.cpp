// Inputs that are large enough for slices, tasks and shared layers. Speed is for tests/bench.
#include "support/gpu_job.hpp"
#include "support/onednn_log.hpp"

namespace perfhost::test::scale_test {

using namespace onednn_log;

/// Each step has 40 operators whose kernel takes 3 us, on a stream of its own kind.
std::string long_trace(int steps) {
  GpuTrace trace;
  for (int step = 0; step < steps; ++step) {
    trace.step(step, step * 1000, 1000);
    for (int i = 0; i < 40; ++i) {
      const int start = (step * 1000) + (i * 20);
      trace.call(i % 2 == 0 ? "aten::add" : "aten::mul", start, 10, "", 1 + (i / 20));
      trace.work({"kernel_" + std::to_string(i % 5), start + 2, start + 9, 3, 7 + (i % 2), "",
                  1 + (i / 20)});
    }
  }
  return trace.text();
}

TEST(Scale, ATraceGivesTheSameOutputOnAnyThreadsAndInAnyPieces) {
  const Folder folder;
  folder.write("t.json", long_trace(100));
  const Table summary = folder.perfhost({"run", "summary", "t.json", "--format", "csv"}).csv();
  EXPECT_NEAR(summary.where("scope", "device").sum("total_ms"), 100 * 40 * 0.003, 1e-9);
  for (const Words& command :
       {Words{"records", "--spans"}, {"steps"}, {"advise"}, {"report", "-o", "-"}}) {
    const auto run = [&](const char* threads, const Words& environment) {
      Words words{"run", "--threads", threads};
      words.insert(words.end(), command.begin(), command.end());
      words.emplace_back("t.json");
      const Result result = folder.perfhost(words, "", environment);
      EXPECT_EQ(result.status, 0) << result.err;
      return result.out + result.err;
    };
    // Pieces this small are read event by event.
    const std::string expected = run("1", {"PERFHOST_CHUNK_BYTES=100"});
    EXPECT_TRUE(run("1", {}) == expected) << command[0];
    EXPECT_TRUE(run("5", {}) == expected) << command[0];
  }
}

TEST(Scale, AFaultAfterAStatefulStageEndsTheRunOnAnyThreads) {
  const Folder folder;
  folder.write("t.json", long_trace(50));
  for (const char* threads : {"1", "4"}) {
    const Result result =
        folder.perfhost({"run", "records", "t.json", "-o", "/dev/full", "--threads", threads});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr("cannot write '/dev/full'"));
  }
}

constexpr int requests = 9000;  // with two layers, more variants than get a layer of their own

/// Request n has n rows. Its first product takes n us, times `slowdown`, and its second 2n us.
std::string serving_log(double slowdown, int first_rows = 1) {
  return header() + repeated(requests, [&](int i) {
           const int rows = first_rows + i;
           return exec(matmul(fmt::format("{}x64:64x128", rows)), slowdown * rows / 1000) +
                  exec(matmul(fmt::format("{}x128:128x32", rows)), 2.0 * rows / 1000);
         });
}

TEST(Scale, CompareAddsUpTheShapesPastItsLimitAndLosesNoTime) {
  const Folder folder;
  folder.write("a.log", serving_log(1));
  folder.write("b.log", serving_log(2));
  const Table rows = folder.perfhost({"run", "compare", "a.log", "b.log", "--format", "csv"}).csv();
  const double mean_rows = (requests + 1) / 2.0;
  const Table total = rows.where("op", "total");
  EXPECT_NEAR(total.sum("before_ms"), 3 * mean_rows / 1000, 1e-6);
  EXPECT_NEAR(total.sum("after_ms"), 4 * mean_rows / 1000, 1e-6);
  EXPECT_EQ(rows.size(), 2 + 16384 + 2 + 1);
  EXPECT_EQ(rows.where("verdict", "added").size(), 0);

  ASSERT_EQ(folder.perfhost({"run", "snapshot", "a.log", "-o", "a.json"}).status, 0);
  const Table stored =
      folder.perfhost({"run", "compare", "a.json", "b.log", "--format", "csv"}).csv();
  EXPECT_EQ(stored.size(), rows.size());
  EXPECT_NEAR(stored.where("op", "total").sum("before_ms"), 3 * mean_rows / 1000, 1e-4);
}

TEST(Scale, LayersThatRanOtherShapesAreNotCompared) {
  const Folder folder;
  folder.write("a.log", serving_log(1));
  folder.write("b.log", serving_log(1, 100));
  const Table rows = folder.perfhost({"run", "compare", "a.log", "b.log", "--format", "csv"}).csv();
  int shared = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows.text(row, "shape").find("other shapes") == std::string::npos) continue;
    EXPECT_THAT(rows.text(row, "verdict"), testing::AnyOf("added", "removed"));
    ++shared;
  }
  EXPECT_EQ(shared, 4);
  EXPECT_EQ(rows.where("verdict", "slower").where("op", "matmul").size(), 0);
}

TEST(Scale, AdviceCountsTheWorkOfEveryShape) {
  const Folder folder;
  folder.write("a.log", serving_log(100));
  const Table findings =
      folder
          .perfhost({"run", "advise", "a.log", "--isa", "avx2", "--cores", "1", "--frequency", "2",
                     "--bandwidth", "1e6", "--warmup", "0", "--format", "csv"})
          .csv();
  // 64 GFLOP/s: a row of the first product needs 0.256 us of its 100.
  EXPECT_NEAR(findings.sum("ms_at_stake"), (requests + 1) / 2.0 * 0.1, 15);
}

}  // namespace perfhost::test::scale_test
