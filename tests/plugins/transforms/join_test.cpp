#include "support/run.hpp"

namespace perfhost::test::join_test {

Result joined(const std::string& options,
              const std::string& second = "size,calls,owner\n8,30,x\n2.5,10,y\n,20,z\n") {
  const Folder folder;
  folder.write("first.csv", "name,m,calls\na,4,1\nb,8,1\nc,,1\nd,8,1\n");
  folder.write("second.csv", second);
  folder.write("p.toml", stage("csv_parser", "id = 'results'\ninputs = ['first.csv']") +
                             stage("csv_parser", "id = 'logged'\ninputs = ['second.csv']") +
                             stage("join", "from = ['results', 'logged']\n" + options) +
                             stage("csv_sink"));
  return folder.perfhost({"run", "p.toml"});
}

TEST(Join, OverwritesWithTakenColumnsAndCountsBothSides) {
  const Result result = joined("on = ['m = size']\ntake = ['calls', 'who = owner']");
  EXPECT_THAT(result.csv().column("calls"), ElementsAre("", "30", "", "30"));
  EXPECT_THAT(result.csv().column("who"), ElementsAre("", "x", "", "x"));
  EXPECT_THAT(result.err, HasSubstr("2 of 4 records of 'results', and for 2 of 3 of 'logged'"));
}

TEST(Join, TakesWhatTheFirstLacksByDefault) {
  const Table table = joined("on = ['m = size']\nhow = 'inner'").csv();
  EXPECT_THAT(table.column("owner"), ElementsAre("x", "x"));
  EXPECT_THAT(table.column("calls"), ElementsAre("1", "1"));
  EXPECT_FALSE(table.has("size"));
}

TEST(Join, WarnsWhenItTakesNothing) {
  EXPECT_THAT(joined("on = ['m']", "m,calls\n8,30\n").err, HasSubstr("takes nothing"));
  EXPECT_THAT(joined("on = ['m = size']").err, Not(HasSubstr("takes nothing")));
}

TEST(Join, MarksWhereEachRecordIsFound) {
  const Result result =
      joined("on = ['m = size']\nhow = 'outer'\nmark = 'side'\nmatch_nulls = true\nreport = false");
  EXPECT_THAT(result.csv().column("side"), ElementsAre("first", "both", "both", "both", "second"));
  EXPECT_THAT(result.csv().column("m"), ElementsAre("4", "8", "", "8", "2.5"));
  EXPECT_THAT(result.err, Not(HasSubstr("no match")));
}

TEST(Join, RefusesARepeatedKey) {
  const Result result = joined("on = ['m']", "m,owner\n8,x\n8,y\n");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("m = '8' is repeated in 'logged'"));
}

TEST(Join, RefusesKeysOfDifferentTypesAndASingleInput) {
  EXPECT_THAT(joined("on = ['m = owner']").err,
              HasSubstr("is int in 'results' but text in 'logged'"));
  const Result result =
      run_on_text(stage("csv_parser") + stage("join", "on = ['op']"), "op,time_ms\na,1\n");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("needs two inputs"));
}

TEST(Join, LooksUpTheKernelsOfALog) {
  const Table table =
      run_on_file(
          stage("onednn_parser", "id = 'log'") + stage("aggregate", "by = ['op']") +
              stage("filter", "id = 'heavy'\nwhere = \"op != 'reorder'\"") +
              stage("join",
                    "from = ['log', 'heavy']\non = ['op']\nhow = 'inner'\ntake = ['all = calls']"),
          sample("onednn_resnet18.log"))
          .csv();
  const Table convolutions = table.where("op", "convolution");
  EXPECT_EQ(convolutions.number(0, "all"), convolutions.size());
  EXPECT_EQ(table.where("op", "reorder").size(), 0U);
}

}  // namespace perfhost::test::join_test
