#include "host/acme.hpp"

namespace perfhost::test::parameters_test {

std::string with(const std::string& parameters, const std::string& stages) {
  return "[params]\n" + parameters + '\n' + stage("acme_parser") + stages;
}

TEST(Parameters, BecomeFlagsAndKeepTheirType) {
  const Bench bench(
      with("power_draw = { type = 'float', flags = ['-w', '--watts'], help = 'in watts' }",
           stage("energy", "watts = '${power_draw}'") + csv_sink("'joules'")));
  EXPECT_EQ(bench.run().out, "joules\n0.2\n0.4\n0.8\n");  // unset, so the plugin's 200 holds
  for (const Words& words : {Words{"--power-draw", "1000", "a.log"},
                             {"a.log", "-w", "1e3"},
                             {"--watts=1000", "a.log"},
                             {"-w1000", "a.log"}}) {
    EXPECT_EQ(bench.run(words).out, "joules\n1\n2\n4\n");
  }
  EXPECT_THAT(bench.run({"--help"}).out,
              testing::ContainsRegex("--power-draw, -w, --watts N +in watts"));
  expect_said(bench.run({"a.log", "-w", "lots"}), 2, {"--power-draw: 'lots' is not a number"});
  expect_said(bench.run({"a.log", "--wats", "1"}), 2,
              {"unknown flag '--wats'; did you mean '--watts'?"});
  expect_said(bench.run({"a.log", "-w"}), 2, {"needs a value"});
}

TEST(Parameters, ListsTakeCommasOrRepeatsAndWordsOnlyIfGreedy) {
  const Bench bench(with("some = { type = 'list' }\nmore = { default = ['calls'], greedy = true }",
                         csv_sink("'line', '${some}', '${more}'")));
  const auto header = [&](const Words& words) { return bench.run(words).csv().header(); };
  EXPECT_THAT(header({"a.log"}), ElementsAre("line", "calls"));
  EXPECT_THAT(header({"--some", "op,isa", "--some", "dtype", "a.log"}),
              ElementsAre("line", "op", "isa", "dtype", "calls"));
  EXPECT_THAT(header({"a.log", "--more", "op", "isa", "--some", "dtype"}),
              ElementsAre("line", "dtype", "op", "isa"));
  EXPECT_THAT(header({"--more", "op", "--", "a.log"}), ElementsAre("line", "op"));
  EXPECT_THAT(header({"--more", "op", "isa", "a.log"}), ElementsAre("line", "op", "isa"));
}

TEST(Parameters, ABooleanTakesAWordOnlyIfDeclared) {
  const Bench bench(with("a = { type = 'bool' }\nb = { default = false, takes_value = true }",
                         stage("c_count_sink", "when = { a = true }") +
                             csv_sink("'op'", "when = { b = true }") + stage("discard_sink")));
  EXPECT_EQ(bench.run({"--a", "a.log"}).out, "3 records\n");
  EXPECT_EQ(bench.run({"--a=false", "--b", "False", "a.log"}).out, "");
  EXPECT_EQ(bench.run({"--b", "yes", "a.log"}).out, "op\nmatmul\nmatmul\nreorder\n");
}

TEST(Parameters, PositionalOnesBindFirstAndMayBeMappedChosenOrRequired) {
  const Bench bench(
      with("kind = { type = 'string', position = 1, required = true, choices = ['count', 'flame'],"
           " map = { count = 'c_count', flame = 'folded' } }",
           stage("${kind}_sink")));
  EXPECT_EQ(bench.run({"count", "a.log", "a.log"}).out, "6 records\n");
  EXPECT_EQ(bench.run({"--kind", "count", "a.log"}).out, "3 records\n");
  EXPECT_THAT(bench.run({"flame", "a.log"}).out, HasSubstr("reorder;4x8:8x2 4000\n"));
  expect_said(bench.run({"pie", "a.log"}), 2, {"'pie' is not one of: count, flame"});
  expect_said(bench.run({}), 2, {"kind is required"});
}

TEST(Parameters, AValueIsNeverReadAgainAndNorIsTheEnvironment) {
  const Bench bench(
      with("out = { default = 'x' }", stage("csv_sink", "path = '${out}-$${HOME}.csv'")));
  EXPECT_EQ(bench.run({"a.log", "--out", "${out}\"\n"}).status, 0);
  EXPECT_TRUE(bench.has("${out}\"\n-${HOME}.csv"));
  expect_said(Bench(with("", stage("csv_sink", "path = '${HOME}'"))).run(), 2,
              {"unknown parameter 'HOME'"});
}

TEST(Parameters, WrongDeclarationsAreRefused) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x = { help = 'h' }", "needs a type or a default"},
      {"x = { type = 'strng' }", "did you mean 'string'?"},
      {"x = { type = 'int', default = 'a' }", "must be a whole number"},
      {"threads = { type = 'int' }", "--threads is perfhost's own flag"},
      {"x = { type = 'int', flags = ['x'] }", "is no flag"},
      {"x = { type = 'int', flags = ['-a'] }\ny = { type = 'int', flags = ['-a'] }",
       "p.toml:3: an earlier parameter has the flag -a"},
  };
  for (const auto& [parameters, message] : cases)
    expect_said(Bench(with(parameters, stage("csv_sink"))).run(), 2, {message});
}

TEST(Set, OverridesAnOptionWithItsOwnType) {
  const Bench bench;
  EXPECT_THAT(bench.run({"a.log", "--set", "csv_sink.columns=line,isa"}).csv().header(),
              ElementsAre("line", "isa"));
  EXPECT_THAT(bench.run({"a.log", "--set", "csv_sink.columns=['isa']"}).csv().header(),
              ElementsAre("isa"));
  expect_said(bench.run({"a.log", "--set", "csv.path=x"}), 2, {"did you mean 'csv_sink'?"});
  expect_said(bench.run({"a.log", "--set", "path"}), 2, {"STAGE.OPTION=VALUE"});
}

TEST(Paths, StartAtTheFileUnlessAParameterGivesThem) {
  const Bench bench;
  bench.write("sub/own.log", acme_call("own", "8"));
  bench.write("sub/p.toml",
              "inputs = ['own.log']\n" + with("out = { default = 'given' }",
                                              csv_sink("'op'", "path = 'written.csv'") +
                                                  csv_sink("'op'", "path = '${out}/x.csv'")));
  ASSERT_EQ(bench.perfhost({"run", "sub/p.toml"}).status, 0);
  EXPECT_EQ(bench.read("sub/written.csv"), "op\nown\n");
  EXPECT_EQ(bench.read("given/x.csv"), "op\nown\n");
  ASSERT_EQ(bench.perfhost({"run", "sub/p.toml", "a.log"}).status, 0);
  EXPECT_EQ(Table(bench.read("given/x.csv")).size(), 3);
}

TEST(ForEach, RunsOncePerFileOrStemAndReadsAParsersOwnInputsEachTime) {
  const std::string stages =
      stage("acme_parser") + stage("acme_parser", "inputs = ['a.log']") +
      csv_sink("'op'", "from = ['acme_parser', 'acme_parser_2']\npath = '${dir}/out/${stem}.csv'");
  const Bench bench("for_each = 'stem'\n" + stages);
  for (const char* name : {"in/x.1", "in/x.2", "in/x.y.1"})
    bench.write(name, acme_call("one", "1"));
  bench.write("in/README", "Not a log.\n");
  bench.write("by_file.toml", "for_each = 'file'\n" + stages);
  expect_said(bench.perfhost({"run", "by_file.toml", "in"}), 2,
              {"in/out/x.csv' is already written"});
  EXPECT_FALSE(bench.has("in/out"));

  expect_said(bench.run({"in"}), 0, {"warning: in/README gives no records"});
  EXPECT_EQ(Table(bench.read("in/out/x.csv")).size(), 2 + 3);
  EXPECT_EQ(Table(bench.read("in/out/x.y.csv")).size(), 1 + 3);
  EXPECT_FALSE(bench.has("in/out/README.csv"));
}

}  // namespace perfhost::test::parameters_test
