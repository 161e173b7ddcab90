// The ABI's named extensions, through plugins in plain C and through the SDK.
#include <dlfcn.h>
#include <perfhost/ext/lines.h>

#include "host/acme.hpp"

namespace perfhost::test::extensions_test {

const std::string times = csv_sink("'time_ms'");
const std::string make_database =
    "mkdir tmp && sqlite3 a.db 'CREATE TABLE calls (time_ms, filler); INSERT INTO calls SELECT "
    "value, randomblob(1000) FROM generate_series(1, 9000)' && gzip -k a.db && export TMPDIR=tmp";

TEST(FileInput, ComesFromAFileAnArchiveOrAPipe) {
  const Bench bench(stage("auto") + times);
  const Result result =
      bench.shell(make_database + " && perfhost run p.toml a.db a.db.gz <(zstd -c a.db) - < a.db");
  EXPECT_EQ(result.out, "time_ms\n9000\n9000\n9000\n9000\n") << result.err;
  EXPECT_THAT(result.err, HasSubstr("read 4 records from 4 inputs"));
  EXPECT_EQ(bench.shell("ls -A tmp").out, "");
}

TEST(FileInput, IsNeverTranscoded) {
  const Bench bench(stage("file_input_parser") + times);
  const std::string no_utf16 = std::string("\xFF\xFE\x00\xD8\x00\xD8", 6) + std::string(31, 'x');
  for (const std::string& bytes : {no_utf16, std::string("\xEF\xBB\xBFmarked")}) {
    const std::string size = "time_ms\n" + std::to_string(bytes.size()) + '\n';
    bench.write("in", bytes);
    EXPECT_EQ(bench.run({"in"}).out, size);
    EXPECT_EQ(bench.run({"-"}, bytes).out, size);
    EXPECT_EQ(bench.shell("gzip < in | perfhost run p.toml -").out, size);
  }
}

TEST(FileInput, FaultsNameTheInputAndLeaveNoFile) {
  const Bench bench(stage("auto") + times);
  const std::string cut = " && head -c 100000 a.db.gz > cut.gz && perfhost run p.toml cut.gz";
  expect_said(bench.shell(make_database + cut), 1, {"cut.gz: the gzip data is cut short"});
  EXPECT_EQ(bench.shell("TMPDIR=tmp perfhost run p.toml cut.gz a.db --keep-going").out,
            "time_ms\n9000\n");
  EXPECT_EQ(bench.shell("ls -A tmp").out, "");
  expect_said(bench.run({"a.db.gz"}, "", {"TMPDIR=/nonexistent"}), 1,
              {"a.db.gz: cannot be unpacked into /nonexistent", "set TMPDIR"});
}

TEST(FileInput, HasAShapeOfParserInTheSdk) {
  const Bench bench(stage("auto") + csv_sink("'op', 'name', 'impl'"));
  bench.write("logs/a", "WHOLE1 more\n");
  bench.write("logs/notes", "noted\n");
  EXPECT_EQ(bench.run({"logs/a"}).out, "op,name,impl\nWHOLE1,WHOLE1,noted\n");
  EXPECT_EQ(bench.run({"-"}, "WHOLE2").out, "op,name,impl\nWHOLE2,WHOLE2,\n");
}

TEST(SideFile, IsNamedByAnOptionOrFoundBesideAnInputAndUnpacked) {
  const Bench bench(stage("side_file_parser") + times);
  bench.write("logs/a", "side\n");
  EXPECT_EQ(bench.run({"logs/a"}).out, "time_ms\n0\n");
  EXPECT_EQ(bench.shell("echo 3 | gzip > logs/times.gz && perfhost run p.toml logs/a").out,
            "time_ms\n3\n");
  EXPECT_EQ(
      bench.shell("perfhost run p.toml logs/a --set side_file_parser.times=<(echo 4 | zstd)").out,
      "time_ms\n4\n");

  bench.write("mine/p.toml", stage("side_file_parser", "times = 'five'") + times);
  expect_said(bench.perfhost({"run", "mine/p.toml", "logs/a"}), 2,
              {"mine/p.toml:3", "mine/five: cannot be opened"});
  bench.write("mine/five", "5\n");
  EXPECT_EQ(bench.perfhost({"run", "mine/p.toml", "logs/a"}).out, "time_ms\n5\n");
}

TEST(SideFile, IsNeverAnOutput) {
  const Bench bench(stage("side_file_parser") + stage("csv_sink", "path = 'times'"));
  bench.write("a", "side\n");
  bench.write("times", "3\n");
  expect_said(bench.run({"a"}), 2, {"the output 'times' is also the input"});
  EXPECT_EQ(bench.read("times"), "3\n");
}

TEST(SideFile, GuardsTheDeviceFileOfEveryPipeline) {
  const Bench bench;
  const std::string device = read_file(source_path("tests/abi/v1/device.toml"));
  bench.write("d.toml", device);
  for (const char* pipeline :
       {"roofline", "layers", "advise", "report", "timeline", "gemm_efficiency"}) {
    expect_said(bench.perfhost({"run", pipeline, sample("rocblas_results_synthetic.log"),
                                "--device", "d.toml", "-o", "./d.toml"}),
                2, {"is also the input 'd.toml'"});
  }
  EXPECT_EQ(bench.read("d.toml"), device);
  const Result packed =
      bench.shell("gzip d.toml && perfhost run roofline a.log --device d.toml.gz --format csv");
  EXPECT_EQ(packed.csv().where("op", "matmul").number(0, "peak_gflops"), 128);
}

TEST(SideFile, AnyPathOptionIsGuardedAlsoThatOfAPluginOfRelease1) {
  const Bench bench(stage("acme_parser") + stage("grading", "slow_ms = 0\nnotes = 'notes'") +
                    stage("csv_sink", "path = 'notes'"));
  bench.write("notes", "kept\n");
  expect_said(bench.run(), 2, {"is also the input 'notes'"});
  EXPECT_EQ(bench.read("notes"), "kept\n");
}

TEST(LinesExtension, CleansAndStripsForAParserInC) {
  const Bench bench(stage("auto") + times);
  // "rank 3" has 6 bytes, and "node1" has 5.
  EXPECT_EQ(bench.run({"-"}, "[1,3]<stdout>:\x1b[1mbeats 2\x1b[0m\nbeats 4\n").out,
            "time_ms\n62\n4\n");
  EXPECT_EQ(bench.run({"-"}, "node1: beats 1\nnode1: beats 2\n").out, "time_ms\n51\n52\n");
}

/// A later host's, which knows one more prefix.
constexpr perfhost_lines later_lines{
    sizeof later_lines,
    [](perfhost_bytes line, perfhost_line* cleaned) -> perfhost_status {
      cleaned->text = line;
      return PERFHOST_OK;
    },
    [](perfhost_bytes line, std::int32_t, std::int32_t,
       perfhost_line* stripped) -> perfhost_status {
      const std::size_t size =
          std::string_view(line.data, line.size).starts_with("new;;;;;;;;;;;> ") ? 16 : 0;
      *stripped = {sizeof *stripped, {line.data + size, line.size - size}, {"", 0}};
      return PERFHOST_OK;
    },
    [](perfhost_bytes) { return 0; }};

TEST(LinesExtension, ABuiltParserReadsWhatALaterHostKnows) {
  void* library = dlopen(build_path("lib/perfhost/tensile_parser.so").c_str(), RTLD_NOW);
  ASSERT_NE(library, nullptr);
  const perfhost_plugin* plugin =
      reinterpret_cast<decltype(&perfhost_entry)>(dlsym(library, "perfhost_entry"))();
  const std::string head =
      "new;;;;;;;;;;;> "
      "run,problem-progress,solution-progress,operation,problem-sizes,solution,validation,time-us,"
      "gflops\n";
  EXPECT_EQ(plugin->parser->score({head.data(), head.size()}), 0);
  plugin->connect([](const char*) -> const void* { return &later_lines; });
  EXPECT_GT(plugin->parser->score({head.data(), head.size()}), 10);
}

}  // namespace perfhost::test::extensions_test
