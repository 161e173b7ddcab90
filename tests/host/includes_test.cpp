// Pipelines that include pipelines.
#include "host/acme.hpp"

namespace perfhost::test::includes_test {

const std::string parser = stage("acme_parser");
const std::string times = csv_sink("'op', 'time_ms'");
const std::string slow_part = "[params]\nleast = { default = 2, help = 'ms' }\n" +
                              stage("filter", "where = 'time_ms >= ${least}'");

TEST(PipelineIncludes, PassOnWhatTheFileWouldWriteAsCsv) {
  const Bench bench(stage("layers.toml", "device = 'zen4'\nfrequency = 3") +
                    stage("filter", "where = 'efficiency_pct < 50'") + stage("csv_sink"));
  const std::string log = sample("onednn_resnet18.log");
  const Table all = bench
                        .perfhost({"run", "layers", log, "--device", "zen4", "--frequency", "3",
                                   "--format", "csv"})
                        .csv();
  Words expected;
  for (std::size_t row = 0; row < all.size(); ++row) {
    if (all.number(row, "efficiency_pct") < 50) expected.push_back(all.text(row, "position"));
  }
  const Table found = bench.run({log}).csv();
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(found.header(), all.header());
  EXPECT_EQ(found.column("position"), expected);
  expect_said(bench.run({log, "--cores", "2"}), 2, {"unknown flag '--cores'"});
}

TEST(PipelineIncludes, EveryShippedTableCanBeIncluded) {
  for (const std::string name : {"summary", "records", "roofline", "advise", "gemm_efficiency"}) {
    const Bench bench(stage(name + ".toml") + stage("csv_sink"));
    const std::string log = sample("hipblaslt_results_synthetic.log");
    EXPECT_EQ(bench.run({log}).out, bench.perfhost({"run", name, log, "--format", "csv"}).out)
        << name;
  }
}

TEST(PipelineIncludes, LeaveOutSinksAndTheirBranches) {
  const Bench bench(stage("own.toml") + stage("csv_sink"));
  bench.write("own.toml", stage("acme_parser", "id = 'log'") + stage("aggregate") +
                              stage("json_sink", "path = 'side.json'") +
                              csv_sink("'op'", "from = 'log'\npath = 'side.csv'"));
  EXPECT_EQ(bench.run().out, "op\nmatmul\nmatmul\nreorder\n");
  EXPECT_FALSE(bench.has("side.json") || bench.has("side.csv"));
}

TEST(PipelineIncludes, APartsOpenParametersBecomeFlags) {
  const Bench bench(parser + stage("parts/slow.toml") + times);
  bench.write("parts/slow.toml", slow_part);
  EXPECT_EQ(bench.run().out, "op,time_ms\nmatmul,2\nreorder,4\n");
  EXPECT_EQ(bench.run({"a.log", "--least", "3"}).out, "op,time_ms\nreorder,4\n");
  EXPECT_THAT(bench.run({"--help"}).out, HasSubstr("--least N"));

  bench.write("p.toml", parser + stage("parts/slow.toml", "least = 3") + times);
  EXPECT_EQ(bench.run().out, "op,time_ms\nreorder,4\n");
  EXPECT_EQ(bench.run({"a.log", "--set", "slow.least=1"}).out, acme_table);
  expect_said(bench.run({"a.log", "--least", "1"}), 2, {"unknown flag"});
}

TEST(PipelineIncludes, FlagsComeThroughNestedPartsAndYieldToTheIncludersOwn) {
  const Bench bench(parser + stage("parts/outer.toml") + stage("parts/slow.toml") + times);
  bench.write("parts/slow.toml", slow_part);
  bench.write("parts/outer.toml",
              "[params]\nsecret = { default = 1, hidden = true }\n" + stage("slow.toml"));
  EXPECT_EQ(bench.run({"a.log", "--least", "1"}).out, acme_table);
  expect_said(bench.run({"a.log", "--secret", "1"}), 2, {"unknown flag"});

  bench.write("p.toml", "[params]\nleast = { default = 2.5 }\n" + bench.read("p.toml"));
  EXPECT_EQ(bench.run().out, "op,time_ms\nreorder,4\n");
}

TEST(PipelineIncludes, EachFileHasItsOwnIds) {
  const Bench bench(stage("acme_parser", "id = 'log'") + stage("aggregate", "id = 'all'") +
                    stage("parts/twice.toml", "id = 'doubled'\nfrom = 'log'") +
                    stage("tally_sink", "from = ['all', 'doubled']"));
  bench.write("parts/twice.toml", stage("filter", "id = 'all'\nwhere = 'time_ms > 1'") +
                                      stage("sort", "from = ['all', 'all']\nby = ['op']"));
  EXPECT_THAT(bench.run().out, testing::EndsWith("\ndoubled 4 12\n"));
  EXPECT_THAT(bench.run({"a.log", "--set", "all_2.where=time_ms > 2"}).out,
              testing::EndsWith("\ndoubled 2 8\n"));
}

TEST(PipelineIncludes, ObeyWhenAndParametersInTheirName) {
  const Bench bench("[params]\ncut = { default = false }\nhow = { default = 'slow' }\n" + parser +
                    stage("parts/${how}.toml", "when = { cut = true }") + times);
  bench.write("parts/slow.toml", slow_part);
  EXPECT_EQ(bench.run().out, acme_table);
  EXPECT_EQ(bench.run({"a.log", "--cut"}).out, "op,time_ms\nmatmul,2\nreorder,4\n");
}

TEST(PipelineIncludes, HandInputsToTheirParsers) {
  const Bench bench(stage("summary.toml", "id = 'a'\ninputs = ['a.log']") +
                    stage("summary.toml", "id = 'b'\ninputs = ['b.log']\nby = ['dtype']") +
                    csv_sink("'op', 'dtype', 'total_ms'", "from = ['a', 'b']"));
  bench.write("b.log", acme_call("eltwise", "8"));
  EXPECT_EQ(bench.run({}).out, "op,dtype,total_ms\nreorder,,4\nmatmul,,3\n,f32,8\n");
}

TEST(PipelineIncludes, AreFoundBesideThenInPacksThenAmongTheShipped) {
  const Bench bench(stage("summary.toml") + stage("csv_sink"));
  const Words packs{"PERFHOST_PATH=" + bench.path("none") + ':' + bench.path("pack")};
  EXPECT_TRUE(bench.run({"a.log"}, "", packs).csv().has("share_pct"));
  bench.write("pack/pipelines/summary.toml", parser + csv_sink("'dtype'"));
  EXPECT_THAT(bench.run({"a.log"}, "", packs).csv().header(), ElementsAre("dtype"));
  bench.write("summary.toml", parser + csv_sink("'shape'"));
  EXPECT_THAT(bench.run({"a.log"}, "", packs).csv().header(), ElementsAre("shape"));
}

TEST(PipelineIncludes, APathStartsAtTheFileThatSpellsIt) {
  const Folder folder;
  folder.write("a.log", acme_log());
  folder.write("mine/device.toml", read_file(source_path("tests/abi/v1/device.toml")));
  folder.write("mine/p.toml",
               stage("roofline.toml", "device = 'device.toml'") + csv_sink("'peak_gflops'"));
  EXPECT_EQ(folder.perfhost({"run", "mine/p.toml", "a.log"}).csv().number(0, "peak_gflops"), 128);
}

TEST(PipelineIncludes, ErrorsGiveTheChainOfFiles) {
  const Bench bench(parser + stage("parts/outer.toml") + times);
  bench.write("parts/outer.toml", stage("inner.toml"));
  bench.write("parts/inner.toml", stage("sort", "bye = ['op']"));
  expect_said(bench.run(), 2,
              {"parts/inner.toml:3: stage 'sort' has no option 'bye'",
               "included from parts/outer.toml:2\n", "included from p.toml:5\n"});
  bench.write("parts/inner.toml", "[[stage]\n");
  expect_said(bench.run(), 2,
              {"parts/inner.toml:1: this is not valid TOML", "included from p.toml:5"});
}

TEST(PipelineIncludes, ACycleIsRefused) {
  const Bench bench(stage("b.toml") + times);
  bench.write("b.toml", stage("./p.toml") + times);
  expect_said(bench.run(), 2, {"the files include each other: p.toml -> b.toml -> ./p.toml"});
}

TEST(PipelineIncludes, MistakesAreNamed) {
  const auto run = [](const std::string& stages, const std::string& part = slow_part) {
    const Bench bench(stages);
    bench.write("parts/slow.toml", part);
    return bench.run();
  };
  expect_said(run(stage("sumary.toml") + times), 2, {"p.toml:2", "did you mean 'summary.toml'?"});
  expect_said(run(stage("summary.toml", "tpo = 1") + stage("csv_sink")), 2,
              {"p.toml:3: unknown parameter 'tpo'; did you mean 'top'?"});
  expect_said(run(stage("summary.toml", "top = 'x'") + stage("csv_sink")), 2,
              {"p.toml:3: 'x' is not a whole number"});
  expect_said(run(stage("summary.toml")), 2, {"nothing reads 'summary.toml'"});
  expect_said(run(stage("compare.toml") + stage("csv_sink")), 2, {"'before' is required"});
  expect_said(run(stage("report.toml") + stage("csv_sink")), 2, {"writes no single table"});
  expect_said(run(stage("parts/slow.toml") + times), 2, {"has nothing to read"});
  expect_said(run(stage("parts/slow.toml") + times, parser), 2,
              {"is a parser, which a file in parts/ cannot have"});
}

TEST(PipelineIncludes, DoublingIsBounded) {
  const Bench bench(parser + stage("0.toml") + times);
  for (int level = 0; level < 40; ++level) {
    const std::string next = stage(std::to_string(level + 1) + ".toml");
    bench.write(std::to_string(level) + ".toml", next + next);
  }
  bench.write("40.toml", stage("sort"));
  expect_said(bench.run(), 2, {"over 256 includes"});
}

TEST(PipelineIncludes, AnIncludedFileIsNoOutput) {
  const Bench bench(parser + stage("parts/slow.toml") +
                    stage("csv_sink", "path = 'parts/slow.toml'"));
  bench.write("parts/slow.toml", slow_part);
  expect_said(bench.run(), 2, {"is also the input"});
  EXPECT_EQ(bench.read("parts/slow.toml"), slow_part);
}

TEST(PipelineIncludes, CheckShowsTheResult) {
  const std::string plan = Folder().perfhost({"check", "roofline"}).out;
  EXPECT_THAT(plan,
              testing::ContainsRegex("stage 'gemm_shape_extractor':\n[^\n]*\n *included +"
                                     "work.toml:[0-9]+ in rate.toml:[0-9]+ in roofline.toml"));
}

TEST(PipelineIncludes, TheRatingIsWrittenOnce) {
  const Result writers =
      Folder().shell("cd '" + source_path("pipelines") +
                     "' && grep -lE '^use = \"(roofline|.*_extractor)\"' *.toml parts/* | sort");
  EXPECT_EQ(writers.out,
            "conv_efficiency.toml\nparts/rate.toml\nparts/work.toml\nprofiling_verbose.toml\n"
            "tensile_analysis.toml\n");
}

}  // namespace perfhost::test::includes_test
