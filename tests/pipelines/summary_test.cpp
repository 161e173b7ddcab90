#include <perfhost/text.hpp>

#include "support/run.hpp"

namespace perfhost::test::summary_test {

const std::string timed =
    "op,shape,time_ms,calls,iterations\n"
    "reorder,4x8,1,20,10\n"
    "matmul,4x8:8x2,5,10,10\n"
    "softmax,4x2,0.5,10,10\n"
    "matmul,2x2:2x2,2.5,10,10\n";

Result summary(const std::string& log, Words flags = {}) {
  const Folder folder;
  flags.insert(flags.begin(), {"run", "summary", folder.write("input", log)});
  return folder.perfhost(flags);
}

std::string last_line(std::string_view text) {
  return std::string(cut_last(trim(text), '\n').after);
}

TEST(Summary, RanksOperationsByTime) {
  const Table table = summary(timed, {"--format", "csv"}).csv();
  EXPECT_THAT(table.column("op"), ElementsAre("matmul", "reorder", "softmax"));
  EXPECT_THAT(table.column("total_ms"), ElementsAre("75", "20", "5"));
  EXPECT_THAT(table.column("share_pct"), ElementsAre("75", "20", "5"));
  EXPECT_THAT(table.column("per_iteration_ms"), ElementsAre("7.5", "2", "0.5"));
  EXPECT_THAT(table.column("total_flops"), ElementsAre("1440", "", ""));  // 10 * 2 * (64 + 8)
}

TEST(Summary, GroupsByTheWordsAfterBy) {
  const Table table =
      summary(timed, {"--by", "op", "shape", "--top", "2", "--format", "csv"}).csv();
  EXPECT_THAT(table.column("shape"), ElementsAre("4x8:8x2", "2x2:2x2"));
  EXPECT_EQ(summary(timed, {"--by", "shpae"}).status, 2);
}

TEST(Summary, EndsWithTheTotalOfAllGroupsEvenUnderTop) {
  for (const Words& flags : {Words{}, Words{"--top", "1"}}) {
    const Result result = summary(timed, flags);
    EXPECT_THAT(last_line(result.out), ::testing::ContainsRegex("^total +50 +100 ms"));
    EXPECT_EQ(contains(result.out, "reorder"), flags.empty());
  }
}

TEST(Summary, ShowsEveryGroupUnderTopZero) {
  EXPECT_EQ(summary(timed, {"--top", "0", "--format", "csv"}).csv().size(), 3U);
  EXPECT_EQ(summary(timed, {"--top", "0"}).out, summary(timed).out);
}

TEST(Summary, RanksALogWithoutTimesByWorkAndCalls) {
  const std::string log =
      "op,shape,calls\nsum,4,3\nmatmul,2x2:2x2,7\ncopy,4,90\nmatmul,4x8:8x2,2\n";
  EXPECT_THAT(summary(log, {"--by", "op", "shape", "--format", "csv"}).csv().column("calls"),
              ElementsAre("2", "7", "90", "3"));
  EXPECT_THAT(last_line(summary(log).out), ::testing::ContainsRegex("^total +102 "));
}

TEST(Summary, KeepsScopesApart) {
  const std::string log = "op,scope,time_ms\na,host,1\na,device,8\nb,host,3\n";
  const Table table = summary(log, {"--top", "1", "--format", "csv"}).csv();
  EXPECT_THAT(table.column("scope"), ElementsAre("host", "device"));
  EXPECT_THAT(table.column("share_pct"), ElementsAre("75", "100"));
}

TEST(Summary, WritesJsonToAFile) {
  const Folder folder;
  EXPECT_EQ(
      folder.perfhost({"run", "summary", "-", "--format", "json", "-o", "out.json"}, timed).out,
      "");
  EXPECT_THAT(folder.read("out.json"), HasSubstr(R"({"op":"matmul","calls":20,"total_ms":75,)"));
}

TEST(Summary, FitsEightyColumnsOnEverySample) {
  for (const std::string& log : files_in(sample(""))) {
    const Result result = Folder().perfhost({"run", "summary", log});
    EXPECT_EQ(result.status, 0) << log << result.err;
    EXPECT_TRUE(last_line(result.out).starts_with("total")) << log << '\n' << result.out;
    for (const std::string_view line : split(result.out, '\n')) EXPECT_LE(line.size(), 80U) << log;
  }
}

TEST(Summary, TheMeanOfTheTotalIsOverTheTimedCalls) {
  const std::string table = "op,name,calls,time_ms\nx,a,10,1\nx,b,10,\ny,c,10,3\n";
  for (const char* by : {"op", "name"}) {
    const Result result = Folder().perfhost({"run", "summary", "-", "--by", by}, table);
    EXPECT_THAT(result.out, testing::EndsWith(" 2.00 ms\n")) << result.out;
  }
}

}  // namespace perfhost::test::summary_test
