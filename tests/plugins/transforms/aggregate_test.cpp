#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "support/run.hpp"

namespace perfhost::test::aggregate_test {

Result aggregated(const std::string& csv, const std::string& options,
                  const std::string& later = {}) {
  return run_on_text(stage("csv_parser") + stage("aggregate", options) + later, csv);
}

TEST(Aggregate, FoldsEachColumnAsItDeclares) {
  const Table table = aggregated(
                          "op,impl,dtype,time_ms,calls,flops,lost_ms,gflops,start_ms\n"
                          "matmul,jit,f32,1,3,100,0.5,10,7\n"
                          "sum,jit,,9,1,,,,\n"
                          "matmul,ref,f32,4,2,600,2,21,5\n",
                          "by = ['op']")
                          .csv();
  EXPECT_THAT(table.column("op"), ElementsAre("matmul", "sum"));
  EXPECT_THAT(table.column("impl"), ElementsAre("", "jit"));
  EXPECT_THAT(table.column("dtype"), ElementsAre("f32", ""));
  EXPECT_THAT(table.column("calls"), ElementsAre("5", "1"));
  EXPECT_THAT(table.column("total_ms"), ElementsAre("11", "9"));
  EXPECT_THAT(table.column("time_ms"), ElementsAre("2.2", "9"));
  EXPECT_THAT(table.column("min_ms"), ElementsAre("1", "9"));
  EXPECT_THAT(table.column("max_ms"), ElementsAre("4", "9"));
  EXPECT_THAT(table.column("flops"), ElementsAre("300", ""));
  EXPECT_THAT(table.column("lost_ms"), ElementsAre("2.5", ""));
  EXPECT_THAT(table.column("gflops"), ElementsAre("18", ""));  // (10 * 3 + 21 * 8) / 11
  EXPECT_THAT(table.column("start_ms"), ElementsAre("5", ""));
  EXPECT_DOUBLE_EQ(table.number(0, "share_pct"), 55);
}

TEST(Aggregate, NeverMixesScopesOrEvents) {
  const Table table =
      aggregated("op,scope,event,time_ms\na,,exec,1\nb,,exec,3\na,gpu,exec,5\na,,create,7\n",
                 "by = ['op']")
          .csv();
  EXPECT_THAT(table.column("total_ms"), ElementsAre("1", "3", "5", "7"));
  EXPECT_THAT(table.column("share_pct"), ElementsAre("25", "75", "100", "100"));
}

TEST(Aggregate, KeepsAValueThatIsTheSameThroughoutExact) {
  const Table table =
      aggregated("time_ms,calls,ideal_ms,gflops\n0.1,1,0.1,0.7\n0.1,1,0.1,0.7\n0.1,1,0.1,0.7\n", "")
          .csv();
  EXPECT_EQ(table.text(0, "time_ms"), "0.1");
  EXPECT_EQ(table.text(0, "ideal_ms"), "0.1");
  EXPECT_EQ(table.text(0, "gflops"), "0.7");
}

TEST(Aggregate, KeepsTotalsRightWhenSomeMembersAreUnknown) {
  const std::string csv = "op,time_ms,calls,flops\na,2,1,60\na,,3,\nb,5,2,30\nc,,4,\n";
  for (const std::string& again :
       {stage("aggregate"), stage("aggregate", "by = ['op']") + stage("aggregate")}) {
    const Table table = run_on_text(stage("csv_parser") + again, csv).csv();
    EXPECT_EQ(table.number(0, "calls"), 10);
    EXPECT_EQ(table.number(0, "untimed_calls"), 7);
    EXPECT_EQ(table.number(0, "total_ms"), 12);
    EXPECT_EQ(table.number(0, "time_ms"), 4);
    EXPECT_EQ(table.number(0, "flops") * 10, 120);
  }
  EXPECT_THAT(aggregated(csv, "by = ['op']").csv().column("total_ms"), ElementsAre("2", "10", ""));
}

TEST(Aggregate, GivesTheSameAgainOnItsOwnOutput) {
  const std::string once = stage("onednn_parser") + stage("aggregate", "by = ['op']");
  const Result first = run_on_file(once, sample("onednn_resnet18.log"));
  EXPECT_GT(first.csv().size(), 1U);
  EXPECT_EQ(
      run_on_file(once + stage("aggregate", "by = ['op']"), sample("onednn_resnet18.log")).out,
      first.out);
}

TEST(Aggregate, KeepsExtremesButNotAStaleTotal) {
  const Table table =
      aggregated("op,time_ms\na,1\na,3\nb,2\n", "by = ['op']",
                 stage("derive", "columns = ['calls = calls * 10']") + stage("aggregate"))
          .csv();
  EXPECT_EQ(table.number(0, "total_ms"), 60);
  EXPECT_EQ(table.number(0, "min_ms"), 1);
  EXPECT_EQ(table.number(0, "max_ms"), 3);
}

TEST(Aggregate, DropsIterationsWhereSourcesAreAdded) {
  const std::string csv = "source,op,time_ms,iterations\nx,a,1,10\ny,a,1,10\ny,b,1,10\n";
  EXPECT_THAT(aggregated(csv, "by = ['op']").csv().column("iterations"), ElementsAre("", ""));
  EXPECT_THAT(aggregated(csv, "by = ['source']").csv().column("iterations"),
              ElementsAre("10", "10"));
}

TEST(Aggregate, WeighsStatisticsByCalls) {
  const Table table = aggregated("name,time_ms,calls\n,1,1\nx,0.1,2\ny,,5\n", R"toml(columns = [
      "typical = median(time_ms)", "p75 = percentile(time_ms, 75)", "mean = mean(time_ms)",
      "spread = stddev(time_ms)", "head = first(name)", "tail = last(name)", "one = same(name)",
      "records = count()", "timed = count(time_ms)", "slow = sum(time_ms > 0.5)", "calls = max(calls)"])toml")
                          .csv();
  EXPECT_EQ(table.number(0, "typical"), 0.1);
  EXPECT_DOUBLE_EQ(table.number(0, "p75"), 0.55);
  EXPECT_DOUBLE_EQ(table.number(0, "mean"), 0.4);
  EXPECT_DOUBLE_EQ(table.number(0, "spread"), std::sqrt((0.36 + 0.09 + 0.09) / 2));
  EXPECT_EQ(table.text(0, "head") + table.text(0, "tail") + table.text(0, "one"), "xy");
  EXPECT_EQ(table.number(0, "records"), 3);
  EXPECT_EQ(table.number(0, "timed"), 2);
  EXPECT_EQ(table.number(0, "slow"), 1);
  EXPECT_EQ(table.number(0, "calls"), 5);
}

TEST(Aggregate, KeepsPercentilesWithinTheStatedError) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> spread(0, 3);
  std::vector<double> values(10001);
  std::string csv = "x\n";
  for (double& value : values) csv += fmt::format("{}\n", value = spread(random) - 0.1);
  std::ranges::sort(values);
  std::string columns;
  for (int p = 0; p <= 100; ++p) columns += fmt::format("'p{0} = percentile(x, {0})',", p);
  const Table table = aggregated(csv, "columns = [" + columns + "]").csv();
  for (int p = 0; p <= 100; ++p) {
    EXPECT_NEAR(table.number(0, fmt::format("p{}", p)), values[p * 100],
                0.008 * std::fabs(values[p * 100]));
  }
  EXPECT_EQ(table.number(0, "p100"), values.back());
}

TEST(Aggregate, LosesNoSmallTermBesideLargeOnes) {
  EXPECT_EQ(
      aggregated("x\n1e17\n1\n-1e17\n0.25\n", "columns = ['s = sum(x)']").csv().number(0, "s"),
      1.25);
}

TEST(Aggregate, RunsTotalsHeaviestFirstInEachEvent) {
  const Table table =
      aggregated("op,event,time_ms,calls\na,exec,1,2\nb,exec,1,4\nc,exec,2,1\nd,create,3,1\n",
                 "by = ['op']\ncolumns = ['so_far = running_sum(share_pct)', "
                 "'typical = running_mean(calls)', 'of_calls = share(calls)']")
          .csv();
  EXPECT_THAT(table.column("op"), ElementsAre("b", "d", "a", "c"));
  EXPECT_THAT(table.column("so_far"), ElementsAre("50", "100", "75", "100"));
  EXPECT_EQ(table.number(2, "typical"), 3);
  EXPECT_DOUBLE_EQ(table.number(0, "of_calls"), 400.0 / 7);
}

TEST(Aggregate, ExplainsBadColumns) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"x = time_ms", "expected a function"},
      {"x = avg(time_ms)", "mean"},
      {"x = sum(op)", "needs a number"},
      {"x = percentile(time_ms)", "takes 2 arguments"},
      {"x = percentile(time_ms, 101)", "from 0 to 100"},
      {"x = sum(time_ms) / 2", "later derive"},
      {"x = sum(time_ms", "expected ')'"},
      {"x = running_sum(op)", "column of numbers"},
      {"op = first(op)", "is a key"}};
  for (const auto& [definition, expected] : cases) {
    const Result result =
        aggregated("op,time_ms\na,1\n", "by = ['op']\ncolumns = ['" + definition + "']");
    EXPECT_EQ(result.status, 2) << definition;
    EXPECT_THAT(result.err, HasSubstr(expected));
  }
}

TEST(Aggregate, WarnsOfAKeyThatWouldBeAddedUp) {
  EXPECT_THAT(aggregated("calls\n2\n2\n", "by = ['calls']").err, HasSubstr("'calls' is a key"));
}

TEST(Aggregate, FailsRatherThanOverflow) {
  EXPECT_EQ(aggregated("calls\n4000000000000000000\n4000000000000000000\n", "").status, 1);
  EXPECT_EQ(aggregated("x\n9000000000000000000\n9000000000000000000\n", "columns = ['s = sum(x)']")
                .status,
            1);
}

// Kernel and call columns of every fold, whose values differ within a group.
const std::string varied =
    stage("onednn_parser") +
    stage("derive",
          "id = 'all'\ncolumns = ['flops = length(shape) / 7', 'lost_ms = time_ms / 3', "
          "'gflops = flops / time_ms', 'calls = length(impl)']");
const std::string statistics = R"toml(by = ["op"]
columns = ["a = sum(flops)", "b = mean(flops * time_ms)", "c = median(flops)", "d = percentile(time_ms, 90)",
           "e = first(shape)", "f = last(shape)", "g = max(impl)", "h = count(direction)",
           "i = sum(calls)", "j = stddev(flops)", "so_far = running_sum(total_ms)"]
)toml";

TEST(Aggregate, DoesNotDependOnBatches) {
  const Folder folder;
  folder.write("p.toml", varied + stage("aggregate", statistics) + stage("csv_sink"));
  const Words command{"run", "p.toml", sample("onednn_resnet18.log")};
  const Result expected = folder.perfhost(command);
  EXPECT_GT(expected.csv().size(), 1U);
  for (const char* setting :
       {"PERFHOST_FLATTEN=1", "PERFHOST_CHUNK_BYTES=300", "PERFHOST_CHUNK_BYTES=20000"}) {
    EXPECT_EQ(folder.perfhost(command, {}, {setting}).out, expected.out) << setting;
  }
}

std::string in_two_phases(const std::string& merge_options) {
  return varied + stage("filter", "where = 'line < 100'") +
         stage("aggregate", statistics + "id = 'early'\nphase = 'partial'") +
         stage("filter", "from = 'all'\nwhere = 'line >= 100'") +
         stage("aggregate", statistics + "id = 'late'\nphase = 'partial'") +
         stage("aggregate", merge_options + "from = ['early', 'late']\nphase = 'merge'");
}

TEST(Aggregate, MergesPartialsIntoTheWhole) {
  const std::string log = sample("onednn_resnet18.log");
  const Table whole = run_on_file(varied + stage("aggregate", statistics), log).csv();
  const Table merged = run_on_file(in_two_phases(statistics), log).csv();
  ASSERT_EQ(merged.header(), whole.header());
  const Words rounded{"time_ms", "total_ms", "share_pct", "gflops", "j", "so_far"};
  for (const std::string& name : whole.header()) {
    if (std::ranges::count(rounded, name) == 0) {
      EXPECT_EQ(merged.column(name), whole.column(name)) << name;
      continue;
    }
    for (std::size_t row = 0; row < whole.size(); ++row) {
      EXPECT_NEAR(merged.number(row, name), whole.number(row, name),
                  whole.number(row, name) * 1e-12);
    }
  }
}

TEST(Aggregate, RefusesToMergeOtherPartials) {
  const Result result = run_on_file(in_two_phases("by = ['op']\n"), sample("onednn_resnet18.log"));
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("same options"));
  EXPECT_EQ(aggregated("op,time_ms\na,1\n", "phase = 'merge'").status, 2);
}

}  // namespace perfhost::test::aggregate_test
