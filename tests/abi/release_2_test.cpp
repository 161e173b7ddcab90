// The plugins in plain C for files and lines are run by host/extensions_test.cpp.
#include "host/acme.hpp"

namespace perfhost::test::release_2_test {

std::string frozen(const std::string& name) { return source_path("tests/abi/v2/" + name); }

const Words with_pack{"PERFHOST_PATH=" + frozen("pack")};

Result on_frost_log(const Folder& folder, Words words) {
  words.insert(words.begin(), "run");
  words.insert(words.begin() + 2, frozen("frost.log"));
  return folder.perfhost(words, "", with_pack);
}

TEST(Release2, APluginInPlainCBorrowsThreadsAndFindsPacks) {
  const Bench bench(stage("auto") + csv_sink("'time_ms'"));
  for (const char* threads : {"1", "4"})
    EXPECT_EQ(bench.run({"-", "--threads", threads}, "tasks\n", with_pack).out,
              "time_ms\n204\n1\n");
}

TEST(Release2, AParserOfSpansReachesTheTimeline) {
  const Bench bench(stage("auto") + stage("aggregate", "by = ['@kernel']") +
                    csv_sink("'name', 'calls', 'request'"));
  bench.write("a.log",
              "SPAN step first 1 0 10000000 a\n"
              "SPAN device matmul 2 0 3000000 a\nSPAN device matmul 3 6000000 10000000 b\n");
  EXPECT_EQ(bench.run().out, "name,calls,request\nfirst,1,a\nmatmul,2,\n");
  const Table steps = bench.perfhost({"run", "steps", "a.log", "--format", "csv"}).csv();
  EXPECT_EQ(steps.number(0, "compute_ms"), 7);
  EXPECT_EQ(steps.number(0, "idle_ms"), 3);
}

TEST(Release2, ATransformWithRolesFilesAndTasksRuns) {
  const Bench bench(stage("acme_parser") + stage("shares", "whole = 'whole'") +
                    csv_sink("'share'"));
  bench.write("whole", "28\n");
  const Result result = bench.run({"a.log"}, "", with_pack);
  EXPECT_EQ(result.out, "share\n0.25\n") << result.err;
}

TEST(Release2, TheModelOfTheSdkWorksWithoutAHost) {
  EXPECT_THAT(Folder().shell(build_path("tests/bin/model_program")).out,
              testing::MatchesRegex("[1-9][0-9]* checks\n"));
}

TEST(Release2, APackGivesItsFormatDeviceWorkAndAdvice) {
  const Folder folder;
  const Table rated = on_frost_log(folder, {"roofline", "--format", "csv"}).csv();
  // 1e7 flops take 5 us at 2 TFLOP/s, and 80 kB take less at 1 TB/s.
  EXPECT_EQ(rated.where("op", "freeze").number(0, "flops"), 1e7);
  EXPECT_DOUBLE_EQ(rated.where("op", "freeze").number(0, "efficiency_pct"), 10);
  const Table found =
      on_frost_log(folder, {"advise", "--format", "csv", "--iterations", "1"}).csv();
  EXPECT_DOUBLE_EQ(found.where("rule", "thaw").number(0, "ms_at_stake"), 0.05);
  const std::string listed = folder.perfhost({"list"}, "", with_pack).out;
  EXPECT_THAT(listed, HasSubstr("Pipelines of Frost:\n  frost"));
  EXPECT_THAT(listed, Not(HasSubstr("v2/pack/formats/frost.toml:")));
}

TEST(Release2, APipelineWithIncludesRuns) {
  const Folder folder;
  ASSERT_EQ(on_frost_log(folder, {"frost", "--file", "a.csv", "--above", "0.01"}).status, 0);
  EXPECT_EQ(folder.read("a.csv"), "op,tile,calls,flops,efficiency_pct\nfreeze,4,2,10000000,10\n");
  EXPECT_EQ(on_frost_log(folder, {"frost", "--kind", "csv", "--show", "op", "--sort", "calls",
                                  "--top", "1", "--where", "tile > 0", "--device", "frost"})
                .out,
            "op\nmatmul\n");
}

// It holds tests/cases/overlap_before.json and overlap_after.json, whose steps take 220 and 400 us.
TEST(Release2, ASnapshotOfGpuTracesIsRead) {
  const Folder folder;
  const std::string slower = read_file(source_path("tests/cases/overlap_after.json"));
  folder.write("runs/overlap_before.json", slower);
  folder.write("runs/overlap_after.json", slower);
  const Table totals =
      folder.perfhost({"run", "compare", frozen("snapshot.json"), "runs", "--format", "csv"})
          .csv()
          .where("op", "total")
          .where("scope", "device");
  EXPECT_THAT(totals.column("before_step_ms"), testing::UnorderedElementsAre("0.22", "0.4"));
  EXPECT_THAT(totals.column("verdict"), testing::UnorderedElementsAre("slower", "same"));
}

}  // namespace perfhost::test::release_2_test
