#include "support/run.hpp"

namespace perfhost::test::regex_parser_test {

Result read(const std::string& pattern, const std::string& log, const std::string& more = "",
            const Words& flags = {}) {
  return run_on_text(stage("regex_parser", "pattern = '" + pattern + "'\n" + more), log, flags);
}

const std::string simple = R"((?P<op>\w+) took (?P<time_us>\S+) us)";

TEST(Regex, FillsStandardAndOwnColumns) {
  const Table rows =
      read(
          R"((?P<start_s>[\d.]+) (?P<name>\w+) x(?P<calls>\d+)( tile=(?P<tile>\d+))? (?P<time_ns>\d+) (?P<flops>\S+))",
          "loading\n1.5 a x3 tile=08 2500 1e6\n2 b x1 7 4\n",
          "constants = ['dtype = bf16', 'rank = 2']\ntypes = ['tile = int']")
          .csv();
  EXPECT_THAT(rows.column("start_ms"), ElementsAre("1500", "2000"));
  EXPECT_EQ(rows.number(0, "time_ms"), 0.0025);
  EXPECT_THAT(rows.column("calls"), ElementsAre("3", "1"));
  EXPECT_THAT(rows.column("tile"), ElementsAre("8", ""));
  EXPECT_THAT(rows.column("line"), ElementsAre("2", "3"));
  EXPECT_EQ(rows.sum("flops"), 1'000'004);
  EXPECT_EQ(rows.text(1, "dtype") + rows.text(1, "rank"), "bf162");
}

TEST(Regex, TellsDigitsApartWhereThePatternDoes) {
  const std::string log = "v1 4\nv2 5\nv3 6\nv9 7\nv0-9 8\nv1-1 9\n";
  const auto times = [&](const std::string& version) {
    return read('v' + version + R"( (?P<time_ms>\d))", log).csv().column("time_ms");
  };
  EXPECT_THAT(times("2"), ElementsAre("5"));
  EXPECT_THAT(times("[1-3]"), ElementsAre("4", "5", "6"));
  EXPECT_THAT(times("[^39]"), ElementsAre("4", "5"));
  EXPECT_THAT(times(R"(\x33)"), ElementsAre("6"));
  EXPECT_THAT(times("0-9"), ElementsAre("8"));
  EXPECT_THAT(times("[0-9]"), ElementsAre("4", "5", "6", "7"));
}

TEST(Regex, KeepsRanksApartUnlessThePatternTakesThePrefix) {
  const std::string log = "[rank0]: a took 1 us\n[rank1]: a took 2,5 us\r\n";
  const Table rows = read('^' + simple, log).csv();
  EXPECT_THAT(rows.column("scope"), ElementsAre("rank 0", "rank 1"));
  EXPECT_EQ(rows.number(1, "time_ms"), 0.0025);
  EXPECT_THAT(read(R"(^\[rank(?P<rank>\d)\]: )" + simple, log).csv().column("rank"),
              ElementsAre("0", "1"));
}

TEST(Regex, GivesTheSameOnAnyThreads) {
  std::string log;
  for (int i = 0; i < 40'000; ++i)
    log += "op" + std::to_string(i % 20'000) + " took " + std::to_string(i) + " us\n";
  const Table one = read(simple, log, "", {"--threads", "1"}).csv();
  const Table four = read(simple, log, "", {"--threads", "4"}).csv();
  EXPECT_EQ(one.text(39'999, "op"), "op19999");
  for (const char* column : {"op", "line", "time_ms"})
    EXPECT_TRUE(one.column(column) == four.column(column)) << column;
}

TEST(Regex, ReportsWithTheLineWhatIsWrong) {
  using testing::ContainsRegex;
  EXPECT_THAT(read(simple, "a took 1 us\nb took n/a us\n").err,
              ContainsRegex(":2: group that is no number: time_us is 'n/a'"));
  EXPECT_THAT(read(simple, "a needs 1 us\n").err,
              ContainsRegex("toml:[0-9]+: .*matches no line of .*starts with 'a needs 1 us'"));
  EXPECT_THAT(read("(?P<op>", "a\n").err, ContainsRegex("toml:[0-9]+: .*no regular expression"));
  EXPECT_THAT(read("(a)", "a\n").err, HasSubstr("no named group"));
  EXPECT_THAT(read(simple, "a took 1 us\n", "constants = ['op = b']").err,
              HasSubstr("'op' is set twice"));
  EXPECT_THAT(read(simple, "a took 1 us\n", "constants = ['threads = many']").err,
              HasSubstr("no whole number"));
  EXPECT_THAT(read(simple, "a took 1 us\n", "format = 2").err, HasSubstr("upgrade it"));
}

}  // namespace perfhost::test::regex_parser_test
