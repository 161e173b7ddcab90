#include "support/onednn_log.hpp"
#include "support/run.hpp"

namespace perfhost::test::compare_test {

using namespace onednn_log;

struct Compared : Result {
  Table rows() const { return Table(out); }
  Table total() const { return rows().where("op", "total"); }
  Table convolutions() const { return rows().where("op", "convolution"); }
};

Compared compare(const std::string& before, const std::string& after, Words more = {}) {
  const Folder folder;
  more.insert(more.begin(), {"run", "compare", folder.write("before", before),
                             folder.write("after", after), "--format", "csv"});
  return {folder.perfhost(more)};
}

const Words gate{"--fail-above", "5"};

std::string two_layers(auto time_of) {
  return header() + repeated(10, [&](int i) {
           return exec(convolution(8), time_of(i)) + exec(convolution(16), 2 * time_of(i));
         });
}

std::string steady_at(double time_ms) {
  return two_layers([=](int) { return time_ms; });
}

// One lucky iteration, and the others 40% or more behind it.
std::string noisy_at(double time_ms) {
  return two_layers([=](int i) { return time_ms * (i == 0 ? 1 : 1.4 + (0.01 * i)); });
}

TEST(Compare, GivesEachVerdictAndTheWhole) {
  const auto iteration = [](std::string lines) { return repeated(4, [&](int) { return lines; }); };
  const Compared result = compare(
      header() + iteration(exec(convolution(8), 1) + exec(convolution(16), 2) +
                           exec(reorder("ab", "ba", "2x2"), 1) + exec(convolution(8), 4) +
                           exec(convolution(24), 2)),
      header("SSE4.1", "3.8.0") +
          iteration(exec(convolution(8, 10, "ref:any"), 3) + exec(convolution(16), 2.1) +
                    exec(reorder("ba", "ab", "4x4"), 0.5) + exec(reorder("ba", "ab", "8x8"), 0.5) +
                    exec(convolution(8), 2) + exec(convolution(32), 6.9)));
  const Table rows = result.rows();
  EXPECT_THAT(rows.column("verdict"),
              ElementsAre("slower", "same", "faster", "removed", "added", "same", "slower"));
  EXPECT_EQ(rows.number(0, "ratio"), 3);
  EXPECT_EQ(rows.text(0, "remark"), "impl jit:avx2 -> ref:any");
  EXPECT_EQ(rows.number(3, "delta_ms"), -2);
  EXPECT_EQ(rows.text(6, "op"), "total");
  EXPECT_NEAR(rows.number(6, "ratio"), 1.5, 1e-9);
  EXPECT_THAT(result.err, HasSubstr("ISA avx2 -> sse41, version 3.7.1 -> 3.8.0"));
  EXPECT_EQ(result.status, 0);
}

TEST(Compare, IsNotMisledByMeans) {
  const std::string disturbed = two_layers([](int i) { return i < 4 ? 1 : 9; });
  EXPECT_EQ(compare(steady_at(1), disturbed, gate).status, 0);
  const Compared regression = compare(disturbed, steady_at(1.2), gate);
  EXPECT_EQ(regression.status, 3);
  EXPECT_EQ(regression.total().number(0, "before_median_ms"), 27);
}

TEST(Compare, FailsOnlyAboveTheGivenPercentage) {
  EXPECT_EQ(compare(steady_at(1), steady_at(1.04), gate).status, 0);
  EXPECT_EQ(compare(steady_at(1), steady_at(1.07), gate).status, 3);
  EXPECT_EQ(compare(steady_at(1), steady_at(1.15), {"--fail-above", "20"}).status, 0);
  EXPECT_EQ(compare(steady_at(1), steady_at(0.5), gate).status, 0);
}

TEST(Compare, FailsOnAnInconclusiveResultOnlyIfAsked) {
  const Compared result = compare(noisy_at(1), noisy_at(1.2), gate);
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.total().text(0, "verdict"), "inconclusive");
  EXPECT_THAT(result.err, HasSubstr("is noisy"));
  EXPECT_EQ(compare(noisy_at(1), noisy_at(1.2), {"--fail-inconclusive"}).status, 3);
  EXPECT_EQ(
      compare(noisy_at(1), noisy_at(1.01), {"--fail-above", "5", "--fail-inconclusive"}).status, 3);
}

TEST(Compare, FindsALogTheSameAsItselfHoweverNoisy) {
  EXPECT_THAT(compare(noisy_at(1), noisy_at(1)).rows().column("verdict"),
              ElementsAre("same", "same", "same"));
}

TEST(Compare, DoesNotTakeOneTypicalCallForARegressionFromTheBest) {
  const std::string many = two_layers([](int i) { return i < 4 ? 1 : 1.2; });
  const auto once = [](double time_ms) {
    return header() + exec(convolution(8), time_ms) + exec(convolution(16), 2 * time_ms);
  };
  EXPECT_EQ(compare(many, once(1.2), gate).total().text(0, "verdict"), "inconclusive");
  EXPECT_EQ(compare(many, once(1.5), gate).status, 3);
  EXPECT_EQ(compare(once(0.8), many, gate).status, 3);
}

TEST(Compare, LetsNoNoiseHideAFarLargerRegression) {
  EXPECT_EQ(compare(noisy_at(1), noisy_at(2), gate).status, 3);
}

TEST(Compare, UsesTheThresholdAloneOnSingleSamplesAndWeighsByCalls) {
  const Compared result =
      compare("op,shape,time_ms,calls\nmatmul,2x2:2x2,1,90\nmatmul,4x4:4x4,1,10\n",
              "op,shape,time_ms,calls\nmatmul,4x4:4x4,1.5,10\nmatmul,2x2:2x2,1,90\n");
  EXPECT_THAT(result.rows().column("verdict"), ElementsAre("same", "slower", "same"));
  EXPECT_THAT(result.rows().column("delta_ms"), ElementsAre("0", "5", "5"));
  EXPECT_NEAR(result.total().number(0, "ratio"), 1.05, 1e-9);
  EXPECT_THAT(result.err, HasSubstr("threshold alone"));
}

TEST(Compare, MatchesATableAgainstALogOfAnotherLibrary) {
  const std::string log = repeated(3, [](int) {
    return exec(matmul("4x8:8x2"), 1) + exec(matmul("4x8:8x2"), 3) + exec(convolution(8));
  });
  const Compared result =
      compare(log, "library,op,shape,time_ms,calls,iterations\nother,matmul,1x4x8:1x8x2,4,10,5\n");
  EXPECT_THAT(result.rows().column("verdict"), ElementsAre("slower", "removed", "slower"));
  EXPECT_THAT(result.rows().column("delta_ms"), ElementsAre("4", "-1", "3"));
}

TEST(Compare, KeepsScopesApartAndMatchesOnChosenColumns) {
  const Compared result = compare("scope,name,op,time_ms\na,x,p,1\nb,x,p,10\n",
                                  "scope,name,op,time_ms\nb,x,q,10\na,x,q,2\n", {"--on", "name"});
  EXPECT_THAT(result.rows().column("scope"), ElementsAre("a", "a", "b", "b"));
  EXPECT_THAT(result.rows().column("ratio"), ElementsAre("2", "2", "1", "1"));
}

TEST(Compare, TellsRowsApartByAColumnOfTheUsersAndShowsIt) {
  const Table rows = compare("op,unit,time_ms\nx,1,1\nx,2,2\nx,3,4\n",
                             "op,unit,time_ms\nx,2,2\nx,1,3\nx,4.5,9\n", {"--on", "unit"})
                         .rows();
  EXPECT_THAT(rows.column("unit"), ElementsAre("1", "2", "3", "4.5", ""));
  EXPECT_THAT(rows.column("delta_ms"), ElementsAre("2", "0", "-4", "9", "7"));
}

TEST(Compare, DoesNotTakeALongerLogForASlowerOne) {
  const std::string first = exec(convolution(8));
  const std::string second = exec(convolution(16));
  const Compared result = compare(first + second, first + first + second + second, gate);
  EXPECT_EQ(result.total().number(0, "ratio"), 1);
  EXPECT_THAT(result.err, HasSubstr("scaled by 0.5"));
}

TEST(Compare, SetsASavedTableAgainstALogByIteration) {
  const std::string table =
      Folder()
          .perfhost({"run", "summary", "-", "--by", "op,shape", "--format", "csv"}, steady_at(1))
          .out;
  EXPECT_NEAR(compare(table, steady_at(1.5)).total().number(0, "ratio"), 1.5, 1e-9);
  EXPECT_NEAR(compare(steady_at(2), table).total().number(0, "ratio"), 0.5, 1e-9);
}

TEST(Compare, WarnsThatTablesMayDifferInLength) {
  const Compared result = compare("name,time_ms,calls\na,1,10\n", "name,time_ms,calls\na,1,30\n");
  EXPECT_EQ(result.total().number(0, "ratio"), 3);
  EXPECT_THAT(result.err, HasSubstr("makes 3 times the calls"));
}

TEST(Compare, ReportsNoGainAcrossTheChangeOfGpuClock) {
  const std::string kernel = matmul("4x8:8x2", "gpu");
  const Compared result = compare(header("AVX2", "3.12.0") + exec(kernel, 0.5),
                                  header("AVX2", "3.13.0") + exec(kernel, 0.02));
  EXPECT_THAT(result.rows().column("verdict"), ElementsAre("inconclusive", "inconclusive"));
  EXPECT_EQ(result.rows().number(0, "before_ms"), 0.5);
  EXPECT_EQ(result.rows().number(0, "after_ms"), 0.02);
  EXPECT_EQ(result.rows().text(0, "ratio"), "");
  EXPECT_THAT(result.err, HasSubstr("may be measured differently"));
}

TEST(Compare, DoesNotPassOnALogWithoutTimes) {
  const Compared result = compare(steady_at(1), "op,shape,calls\nmatmul,2x2:2x2,3\n", gate);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("second input has no record with a time"));
  EXPECT_THAT(compare("op,calls\nsum,3\n", "op,calls\nsum,3\n").err, HasSubstr("the first input"));
}

TEST(Compare, WritesAPageAndJunitXmlWhenTheGateFails) {
  const Folder folder;
  const Result result = folder.perfhost(
      {"run", "compare", folder.write("a.log", steady_at(1)), folder.write("b.log", steady_at(2)),
       "--format", "html", "-o", "page.html", "--fail-above", "5", "--junit", "gate.xml"});
  EXPECT_EQ(result.status, 3) << result.err;
  EXPECT_THAT(folder.read("page.html"), HasSubstr("mb1_ic16oc16"));
  EXPECT_THAT(folder.read("gate.xml"), HasSubstr("change_pct=100"));
}

TEST(Compare, ChecksAgainstTheThresholdForJunitAlone) {
  const Folder folder;
  const auto status_at = [&](double time_ms) {
    return folder
        .perfhost({"run", "compare", folder.write("a.log", steady_at(1)),
                   folder.write("b.log", steady_at(time_ms)), "--junit", "gate.xml"})
        .status;
  };
  EXPECT_EQ(status_at(1.05), 0);
  EXPECT_THAT(folder.read("gate.xml"), Not(HasSubstr("<failure")));
  EXPECT_EQ(status_at(2), 3);
  EXPECT_THAT(folder.read("gate.xml"), HasSubstr("<failure"));
}

TEST(Compare, KeepsTheRatioInEightyColumns) {
  const Result result = Folder().perfhost(
      {"run", "compare", sample("onednn_resnet18.log"), sample("onednn_resnet18_sse41.log")});
  EXPECT_THAT(result.out, ::testing::ContainsRegex("before +after +ratio +delta"));
}

Compared recorded(const std::string& before, const std::string& after) {
  const auto log = [](const std::string& name) { return read_file(recording(name + ".log")); };
  return compare(log(before), log(after), gate);
}

TEST(Compare, FlagsNothingBetweenTwoRecordingsOfOneProgram) {
  for (const auto& [before, after] : {std::pair("A1", "A2"), std::pair("A2", "A1")}) {
    const Compared quiet =
        recorded(std::string("ab_resnet18_") + before, std::string("ab_resnet18_") + after);
    EXPECT_EQ(quiet.status, 0);
    EXPECT_EQ(quiet.convolutions().where("verdict", "same").size(), 20U);
    const Compared busy =
        recorded(std::string("ab_resnet50_") + before, std::string("ab_resnet50_") + after);
    EXPECT_EQ(busy.status, 0);
    EXPECT_EQ(busy.total().text(0, "verdict"), "inconclusive");
  }
}

TEST(Compare, FindsRecordedRegressions) {
  EXPECT_EQ(recorded("ab_resnet18_A1", "ab_resnet18_avx").status, 3);
  EXPECT_EQ(recorded("fix_mobilenetv2_malloc", "fix_mobilenetv2_base").status, 3);
  EXPECT_EQ(recorded("ab_resnet18_A1", "ab_resnet18_sse41")
                .convolutions()
                .where("verdict", "slower")
                .size(),
            20U);
}

TEST(Compare, PairsRecordedConvolutionsAcrossLayouts) {
  const Table rows = recorded("ab_resnet18_A1", "ab_resnet18_channels_last").convolutions();
  EXPECT_EQ(rows.size(), 20U);
  EXPECT_EQ(rows.where("ratio", "").size(), 0U);
}

}  // namespace perfhost::test::compare_test
