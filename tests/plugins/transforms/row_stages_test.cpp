// filter, derive and select.
#include <fmt/format.h>

#include <span>

#include "support/run.hpp"

namespace perfhost::test::row_stages_test {

Result run(const std::string& stages) {
  return run_on_text(stage("csv_parser") + stages,
                     "op,time_ms,calls,arg_m,arg_n,hit %\n"
                     "matmul,2,3,8,4,50\n"
                     "reorder,0.5,1,16,2,25\n"
                     "matmul,,2,32,1,75\n");
}

TEST(Filter, DropsRecordsWhoseConditionIsFalseOrNull) {
  EXPECT_THAT(run(stage("filter", "where = 'time_ms > 1'")).csv().column("arg_m"),
              ElementsAre("8"));
  EXPECT_THAT(run(stage("filter", "where = 'not time_ms > 1'")).csv().column("arg_m"),
              ElementsAre("16"));
  EXPECT_EQ(run(stage("filter", "where = 'true'")).csv().size(), 3U);
}

TEST(Filter, MayKeepNothing) {
  const Table none = run(stage("filter", "where = 'null'")).csv();
  EXPECT_EQ(none.size(), 0U);
  EXPECT_TRUE(none.has("op"));
}

TEST(Filter, RefusesABadConditionBeforeAnyOutput) {
  const Result result = run(stage("filter", "where = 'time_ms * 2'"));
  EXPECT_EQ(result.status, 2);
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err, HasSubstr("expected a condition, but this is float"));
  EXPECT_THAT(result.err, HasSubstr("^~~~~~~~~~~\n"));
}

TEST(Filter, NamesTheColumnThatWasMeant) {
  const Result result = run(stage("filter", "where = 'tme_ms > 1'"));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("time_ms"));
}

TEST(Derive, BuildsOnEarlierColumnsAndReplacesInPlace) {
  const Table table = run(stage("derive", R"toml(columns = ["area = arg_m * arg_n",
      "arg_m = concat(area, '!')", "`per %` = area / `hit %`", "time_ms = 1"])toml"))
                          .csv();
  EXPECT_THAT(table.column("arg_m"), ElementsAre("32!", "32!", "32!"));
  EXPECT_DOUBLE_EQ(table.number(1, "per %"), 1.28);
  EXPECT_THAT(table.column("time_ms"), ElementsAre("1", "1", "1"));
  EXPECT_THAT(fmt::to_string(fmt::join(table.header(), ",")),
              testing::MatchesRegex(".*,arg_m,arg_n,hit %,category,.*,area,per %"));
}

TEST(Derive, SaysHowItsColumnsFold) {
  const Table table =
      run(stage("derive", "columns = ['added = arg_m']\nfold = 'sum'") +
          stage("derive", "columns = ['flops = arg_m', 'copy = added', 'other = arg_m + 1']") +
          stage("aggregate", "by = ['op']"))
          .csv();
  EXPECT_EQ(table.number(0, "added"), 8 + 32);
  EXPECT_EQ(table.number(0, "copy"), 8 + 32);
  EXPECT_DOUBLE_EQ(table.number(0, "flops"), (8 * 3 + 32 * 2) / 5.0);
  EXPECT_THAT(table.column("other"), ElementsAre("", "17"));
}

TEST(Derive, RefusesAMissingNameAndAWrongStandardType) {
  EXPECT_THAT(run(stage("derive", "columns = ['calls >= 2']")).err, HasSubstr("needs a name"));
  const Result result = run(stage("derive", "columns = ['calls = calls / 2']"));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("'calls' is int, but this is float"));
}

TEST(Derive, LetsAnUnusedStandardNameHoldAnything) {
  const Table table =
      run(stage("derive", "columns = ['k = arg_m / 16', 'ratio = op', 'k = k * 3']")).csv();
  EXPECT_THAT(table.column("k"), ElementsAre("1.5", "3", "6"));
  EXPECT_EQ(table.text(1, "ratio"), "reorder");
}

Words selected(const std::string& columns) {
  return run(stage("select", "columns = ['op', 'calls', 'arg_m', 'arg_n', 'hit %']") +
             stage("select", "columns = " + columns))
      .csv()
      .header();
}

TEST(Select, OrdersAndRenames) {
  EXPECT_EQ(run(stage("select", "columns = ['hits = hit %', 'op', 'kind = op', 'op']")).out,
            "hits,op,kind\n50,matmul,matmul\n25,reorder,reorder\n75,matmul,matmul\n");
}

TEST(Select, TakesTheRestPrefixesAndDrops) {
  EXPECT_THAT(selected("['hit %', '*', 'kind = op', '-calls']"),
              ElementsAre("hit %", "arg_m", "arg_n", "kind"));
  EXPECT_THAT(selected("['-arg_*', '-absent?']"), ElementsAre("op", "calls", "hit %"));
  EXPECT_THAT(selected("['* = arg_*', 'flops?', 'c = calls?']"), ElementsAre("m", "n", "c"));
}

TEST(Select, RefusesAMissingColumnAndTwoOfOneName) {
  EXPECT_EQ(run(stage("select", "columns = ['absent']")).status, 2);
  EXPECT_THAT(run(stage("select", "columns = ['op', 'op = calls']")).err,
              HasSubstr("two columns would be named 'op'"));
}

}  // namespace perfhost::test::row_stages_test
