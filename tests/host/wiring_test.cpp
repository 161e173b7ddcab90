#include "host/acme.hpp"

namespace perfhost::test::wiring_test {

const std::string parser = stage("acme_parser");

TEST(Wiring, AStageReadsTheNearestEarlierOneThatIsNoSink) {
  const Bench bench(parser + csv_sink("'op'") + stage("energy", "watts = 1000") +
                    csv_sink("'joules'"));
  EXPECT_EQ(bench.run().out, "op\nmatmul\nmatmul\nreorder\njoules\n1\n2\n4\n");
}

TEST(Wiring, SeveralStreamsAreConcatenatedWithColumnsMatchedByName) {
  const Bench bench(parser + stage("energy", "watts = 1000") +
                    csv_sink("'time_ms', 'joules'", "from = ['energy', 'acme_parser']"));
  const std::string expected = "time_ms,joules\n1,1\n2,2\n4,4\n1,\n2,\n4,\n";
  EXPECT_EQ(bench.run().out, expected);
  EXPECT_EQ(bench.run({"a.log", "--threads", "4"}, "", {"PERFHOST_CHUNK_BYTES=1"}).out, expected);
}

TEST(Wiring, DefaultIdsAreNumberedAndFromMayPointForward) {
  const Bench bench(parser + csv_sink("'joules'", "from = 'energy_2'") + stage("energy") +
                    stage("energy", "watts = 2000"));
  EXPECT_EQ(bench.run().out, "joules\n2\n4\n8\n");
  EXPECT_EQ(bench.run({"a.log", "--set", "energy_2.watts=500"}).out, "joules\n0.5\n1\n2\n");
}

TEST(Wiring, ADroppedTransformPassesItsInputOnAndADroppedSinkTakesItsBranch) {
  const Bench bench("[params]\nmode = { default = 'plain' }\n" + parser +
                    stage("filter", "where = 'time_ms > 1'\nwhen = { mode = ['slow', 'both'] }") +
                    csv_sink("'time_ms'") + stage("energy", "watts = 1000") +
                    csv_sink("'joules'", "when = { mode = 'both' }"));
  EXPECT_EQ(bench.run().out, "time_ms\n1\n2\n4\n");
  EXPECT_EQ(bench.run({"a.log", "--mode", "slow"}).out, "time_ms\n2\n4\n");
  EXPECT_EQ(bench.run({"a.log", "--mode", "both"}).out, "time_ms\n2\n4\njoules\n2\n4\n");
  EXPECT_THAT(bench.perfhost({"check", "p.toml", "a.log"}).out, Not(HasSubstr("energy")));
}

TEST(Wiring, AllErrorsAreShownAtOnceWithTheirLines) {
  const Bench bench(
      "[[stage]]\nuse = 'acme_parser'\n"
      "[[stage]]\nuse = 'energy'\nwats = 3\n"
      "[[stage]]\nuse = 'energy'\nwatts = 'many'\n"
      "[[stage]]\nuse = 'enregy'\n"
      "[[stage]]\nuse = 'csv_sink'\npath = 'out.csv'\ncolumns = ['tiem_ms']\n"
      "[[stage]]\nuse = 'csv_sink'\npath = './out.csv'\nfrom = 'acme'\n"
      "[[stage]]\nuse = 'csv_sink'\npath = 'a.log'\n");
  expect_said(
      bench.run(), 2,
      {"p.toml:5: stage 'energy' has no option 'wats'; did you mean 'watts'?",
       "p.toml:8: stage 'energy_2' (energy): option 'watts' is 'many', but must be a number",
       "p.toml:10: unknown plugin 'enregy'", "did you mean 'energy'?",
       "p.toml:14: stage 'csv_sink': there is no column 'tiem_ms'; did you mean 'time_ms'?",
       "p.toml:17: ", "already written by stage 'csv_sink'",
       "p.toml:18: unknown stage id 'acme'; did you mean 'acme_parser'?",
       "p.toml:21: ", "is also the input 'a.log'"});
  EXPECT_THAT(bench.files(), ElementsAre("a.log", "p.toml"));
}

TEST(Wiring, AMissingColumnNamesTheStageThatGivesIt) {
  expect_said(Bench(parser + csv_sink("'joules'")).run(), 2,
              {"no column 'joules'; it comes from energy"});
}

TEST(Wiring, AMissingColumnInAnExpressionIsOneErrorWithItsCaret) {
  const Result result =
      Bench(parser + stage("filter", "where = 'tme_ms > 0'") + stage("csv_sink")).run();
  expect_said(result, 2, {"did you mean 'time_ms'?\n", "tme_ms > 0\n", "^"});
  EXPECT_EQ(result.err.rfind("error:"), 0);
}

TEST(Wiring, AStepThatFillsNullsLeavesAloneAColumnOfAnotherKind) {
  const Bench bench(stage("csv_parser") + stage("conv_shape_extractor") + csv_sink("'id'"));
  EXPECT_EQ(bench.run({"-"}, "id,name,time_ms\nL1,a,1\n").out, "id\nL1\n");
}

TEST(Wiring, ACycleIsShownAsItsChain) {
  const Bench bench(parser + stage("energy", "id = 'a'\nfrom = 'b'") + stage("energy", "id = 'b'") +
                    stage("csv_sink"));
  expect_said(bench.run(), 2, {"p.toml:7: the stages form a cycle: a -> b -> a"});
  expect_said(Bench(parser + stage("energy", "from = 'energy'") + stage("csv_sink")).run(), 2,
              {"energy -> energy"});
}

TEST(Wiring, WrongShapesAreRefused) {
  const std::string sink = stage("csv_sink");
  const std::vector<std::pair<std::string, std::string>> cases{
      {parser + sink + stage("energy"), "nothing reads stage 'energy'"},
      {parser, "nothing reads stage 'acme_parser'"},
      {sink, "has nothing to read"},
      {parser + sink + stage("csv_sink", "from = 'csv_sink'"), "is a sink"},
      {stage("acme_parser", "id = 'x'") + stage("csv_sink", "id = 'x'"), "has the id 'x' too"},
      {parser + stage("acme_parser", "from = 'acme_parser'") + sink, "a parser reads inputs"},
      {parser + "[[stage]]\nid = 'x'\n" + sink, "names no plugin"},
      {"descripton = 'x'\n" + parser + sink,
       "p.toml:1: unknown key 'descripton'; did you mean 'description'?"},
      {"[stage]\nuse = 'acme_parser'\n", "[[stage]]"},
      {"", "has no stages"},
      {"[[stage]]\nuse = acme\n", "p.toml:2: this is not valid TOML"},
      {parser + stage("csv_sink", "path = '${uot}'"), "unknown parameter 'uot'"},
      {parser + stage("csv_sink", "when = { x = 1 }"), "unknown parameter 'x'"},
      {stage("auto", "evnts = ['exec']") + sink, "did you mean 'events'?"},
  };
  for (const auto& [pipeline, message] : cases) expect_said(Bench(pipeline).run(), 2, {message});
}

TEST(Wiring, LimitsGiveQuickRefusals) {
  std::string stages = parser;
  std::string dotted = "a";
  for (int i = 0; i < 300; ++i) stages += stage("energy");
  for (int i = 0; i < 100000; ++i) dotted += ".a";
  expect_said(Bench(stages + stage("csv_sink")).run(), 2, {"over 256 stages"});
  expect_said(Bench(dotted + " = 1\n").run(), 2, {"over 1000 dots"});
  expect_said(Bench("a = " + std::string(100000, '[')).run(), 2, {"not valid TOML"});
  expect_said(Bench(std::string(2 << 20, '#')).run(), 2, {"larger than the limit"});
}

TEST(Wiring, APipelineFileMayComeFromWindows) {
  const Bench bench;
  ASSERT_EQ(bench
                .shell("sed 's/$/\\r/' p.toml | iconv -t UTF-16 > q.toml; (printf "
                       "'\\xef\\xbb\\xbf# caf\\xe9\\n'; cat p.toml) > r.toml")
                .status,
            0);
  EXPECT_EQ(bench.perfhost({"run", "q.toml", "a.log"}).out, acme_table);
  EXPECT_EQ(bench.perfhost({"run", "r.toml", "a.log"}).out, acme_table);
}

TEST(Check, ShowsStagesAndColumnsAndWritesNothing) {
  const Bench bench(stage("auto") + stage("energy") + stage("csv_sink", "path = 'out/x.csv'"));
  const Result result = bench.perfhost({"check", "p.toml", "a.log"});
  EXPECT_EQ(result.status, 0) << result.err;
  for (const char* text : {"a.log (acme_parser)", "time_ms", "joules", "out/x.csv"})
    EXPECT_THAT(result.out, HasSubstr(text));
  EXPECT_FALSE(bench.has("out"));
  EXPECT_THAT(bench.perfhost({"check", "p.toml"}).out, HasSubstr("joules"));
}

}  // namespace perfhost::test::wiring_test
