#include <unistd.h>

#include "host/acme.hpp"

namespace perfhost::test::release_1_test {

TEST(Release1, PluginsInPlainCRun) {
  const Bench bench(stage("auto") + stage("c_scale", "factor = 1.5") +
                    csv_sink("'source', 'calls', 'scaled'") + stage("c_count_sink"));
  EXPECT_EQ(bench.run({"-"}, "ticks 2\nnoise\nticks 10\n").out,
            "source,calls,scaled\nstdin,1,3\nstdin,1,15\n2 records\n");
}

TEST(Release1, PluginsPassTheCheck) {
  const Bench bench;
  bench.write("c.log", "ticks 2\nnoise\nticks 10\n");
  for (const std::string name :
       {"c_parser", "c_scale", "c_count_sink", "acme_parser", "energy", "folded_sink"}) {
    const Result result =
        bench.perfhost({"check-plugin", build_path("tests/plugins/" + name + ".so"), "--sample",
                        name == "c_parser" ? "c.log" : "a.log"});
    EXPECT_EQ(result.status, 0) << result.out << result.err;
  }
}

TEST(Release1, AnEventParserWithEveryHookRuns) {
  const Bench bench(stage("auto") + csv_sink("'op', 'tile', 'shape', 'impl', 'digits', 'rank'"));
  const Result result = bench.run({"-"},
                                  "sized,run,relu,4x4,8x8,250\nsized,create,relu,1\n"
                                  "sized,run,relu,4x4,9x9,2\nsized,unit,us\nSIZED:tanh,2x2,8,1\n");
  EXPECT_EQ(result.out,
            "op,tile,shape,impl,digits,rank\nrelu,4x4,8x8,ms,3,gold\nrelu,4x4,9x9,ms,1,gold\n"
            "tanh,2x2,8,us,,gold\n");
  EXPECT_THAT(result.err, HasSubstr("1 creation"));
}

TEST(Release1, SerialParsersRun) {
  const Bench bench(stage("auto") + csv_sink("'name', 'time_ms', 'calls', 'watts?'"));
  EXPECT_EQ(bench.run({"-"}, "[0] ledger watts\n[0] stem 1.5 40\n[0] runs 50\n").out,
            "name,time_ms,calls,watts\nstem,1.5,50,40\n");
  EXPECT_EQ(bench.run({"-"}, "<times 1 2.5>").out, "name,time_ms,calls\n,1,1\n,2.5,1\n");
}

TEST(Release1, AStatefulTransformRuns) {
  const Bench bench(stage("acme_parser") + stage("ranking") + csv_sink("'op_copy', 'rank'"));
  const Result result = bench.run();
  EXPECT_EQ(result.out, "op_copy,rank\nmatmul,#3\nmatmul,#2\nreorder,#1\n") << result.err;
}

TEST(Release1, ATransformOfSeveralStepsRuns) {
  const Bench bench(stage("acme_parser") +
                    stage("grading", "slow_ms = 2\ncopies = 3\nreceipt = 'receipt'") +
                    csv_sink("'time_ms', 'category', 'copies'"));
  const Result result = bench.run();
  EXPECT_EQ(result.out, "time_ms,category,copies\n2,slow,3\n4,slow,3\n") << result.err;
  EXPECT_EQ(bench.read("receipt"), "graded\n");
}

TEST(Release1, ASinkOfSeveralInputsRuns) {
  const Bench bench(stage("acme_parser", "id = 'all'") + stage("filter", "where = 'time_ms < 3'") +
                    stage("tally_sink", "from = ['all', 'filter']\nmessages = 'said'"));
  EXPECT_EQ(bench.run().out, "all 3 7\nfilter 2 3\n");
  EXPECT_THAT(bench.read("said"), HasSubstr("read 3 records"));
  EXPECT_EQ(bench.run({"-"}, acme_call("matmul", "101")).status, 3);
}

TEST(Release1, TheSdkWorksWithoutAHost) {
  EXPECT_THAT(Folder().shell(build_path("tests/bin/cpp_program")).out,
              testing::MatchesRegex("[1-9][0-9]* checks\n"));
}

TEST(Release1, APluginBuiltByClangWithLibcxxRuns) {
  const std::string folder = build_path("tests/clang");
  if (access((folder + "/acme_parser.so").c_str(), R_OK) != 0)
    GTEST_SKIP() << "clang 19 with libc++ is not in this build";
  const Bench bench;
  EXPECT_THAT(bench.shell("ldd " + folder + "/acme_parser.so").out, HasSubstr("libc++.so"));
  const Result result = bench.run({"-", "--plugin-path", folder}, acme_log() + "acme,cut\n");
  EXPECT_EQ(result.out, acme_table);
  EXPECT_THAT(result.err, HasSubstr("stdin:5: unknown line"));  // thrown and caught in the plugin
}

TEST(Release1, PipelineAndDeviceFilesRun) {
  const Bench bench;
  const Result result = bench.perfhost({"run", source_path("tests/abi/v1/pipeline.toml"), "high",
                                        "a.log", "-o", "out", "--by", "op", "dtype"});
  ASSERT_EQ(result.status, 0) << result.err;
  const Table table(bench.read("out/a.csv"));
  EXPECT_THAT(table.column("op"), ElementsAre("matmul"));
  EXPECT_EQ(table.number(0, "total_ms"), 3);
  EXPECT_DOUBLE_EQ(table.number(0, "joules"), 1.5);       // 1.5 ms at 1000 W
  EXPECT_DOUBLE_EQ(table.number(0, "peak_gflops"), 128);  // 2 cores * 2 GHz * 16 MACs * 2
}

TEST(Release1, ACacheOfReplaysIsRead) {
  const Bench bench(stage("onednn_parser") +
                    stage("benchdnn_replay", "cache = 'times'\nprogram = '/bin/false'") +
                    csv_sink("'replay_ms'"));
  bench.write("times", read_file(source_path("tests/abi/v1/replay.cache")));
  const Result result =
      bench.run({"-"},
                "onednn_verbose,v1,primitive,exec,cpu,reorder,jit,undef,src:f32::blocked:a::f0 "
                "dst:s8::blocked:a::f0,,,8,1\n");
  EXPECT_EQ(result.out, "replay_ms\n0.25\n") << result.err;
}

TEST(Release1, TheSqliteLayoutIsUnchanged) {
  const Bench bench(
      stage("acme_parser") +
      stage("sqlite_sink", "path = 'new.db'\ncolumns = ['line', 'op', 'time_ms', 'name']"));
  ASSERT_EQ(bench.run().status, 0);
  ASSERT_EQ(
      bench.shell("sqlite3 old.db < '" + source_path("tests/abi/v1/records.sql") + "'").status, 0);
  const auto layout = [&](const std::string& file) {
    return bench
        .shell("sqlite3 -quote " + file +
               " 'PRAGMA application_id; PRAGMA user_version; SELECT type, name FROM sqlite_master;"
               " PRAGMA table_info(records); SELECT rowid, * FROM records'")
        .out;
  };
  EXPECT_THAT(layout("old.db"), HasSubstr("'reorder'"));
  EXPECT_EQ(layout("new.db"), layout("old.db"));
}

TEST(Release1, AProgramThatLinksTheLibraryRuns) {
  const Folder folder;
  folder.write("a.csv", "op,time_ms\nreorder,1\nmatmul,5\nreorder,2\n");
  folder.write("empty.csv", "");
  const std::string program = build_path("tests/bin/c_program");
  EXPECT_EQ(folder.shell(program + " a.csv").out, "matmul 1\nreorder 2\n");
  EXPECT_THAT(folder.shell(program + " empty.csv").out,
              testing::StartsWith("3 empty.csv is empty"));
}

}  // namespace perfhost::test::release_1_test
