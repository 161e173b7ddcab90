#include "support/run.hpp"

namespace perfhost::test::match_calls_test {

/// Results are `problem,src_dtype,variant,time_ms`, and calls `problem,src_dtype,variant,calls`.
Result match(const std::string& results, const std::string& calls) {
  const Folder folder;
  const std::string path = folder.write("calls.csv", "problem,src_dtype,variant,calls\n" + calls);
  return run_on_text(stage("csv_parser", "id = 'results'") +
                         stage("csv_parser", "id = 'calls'\ninputs = '" + path + "'") +
                         stage("match_calls", "from = ['results', 'calls']"),
                     "problem,src_dtype,variant,time_ms\n" + results);
}

TEST(MatchCalls, SumsCallsAndListsBothKindsOfUnmatched) {
  const Result result = match("a,,,1\nb,f16,,2\n", "b,f32,,7\na,f32,lda=1,3\na,f32,lda=2,4\n");
  const Table records = result.csv();
  EXPECT_THAT(records.column("status"), ElementsAre("matched", "not called", "not measured"));
  EXPECT_THAT(records.column("calls"), ElementsAre("7", "", "7"));
  EXPECT_THAT(records.column("src_dtype"), ElementsAre("f32", "f16", "f32"));
  EXPECT_THAT(records.column("time_ms"), ElementsAre("1", "2", ""));
  EXPECT_THAT(result.err, HasSubstr("no call in the log: b"));
  EXPECT_THAT(result.err, HasSubstr("no measurement"));
}

TEST(MatchCalls, SeparatesEqualProblemsByVariant) {
  const Table records =
      match("a,,lda=1 beta=0,1\na,,lda=2 beta=0,2\n", "a,f32,lda=2 beta=0,5\na,f32,lda=1,3\n")
          .csv();
  EXPECT_THAT(records.column("calls"), ElementsAre("3", "5"));
}

TEST(MatchCalls, NeverCountsACallTwice) {
  const Result result = match("a,,lda=1,1\na,,lda=2,2\n", "a,f32,lda=3,5\n");
  EXPECT_THAT(result.csv().column("calls"), ElementsAre("5", ""));
  EXPECT_THAT(result.err, HasSubstr("fits them as well"));
}

TEST(MatchCalls, DoesNotGuessBetweenTypes) {
  const Result result = match("a,,,1\n", "a,f16,,3\na,f32,,4\n");
  EXPECT_THAT(result.csv().column("status"),
              ElementsAre("ambiguous", "not measured", "not measured"));
  EXPECT_THAT(result.err, HasSubstr("dtype"));
}

TEST(MatchCalls, NeedsTwoInputs) {
  const Result result = run_on_text(stage("csv_parser") + stage("match_calls"), "time_ms\n1\n");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("two inputs"));
}

TEST(MatchCalls, TellsApartThousandsOfVariantsUpToItsLimit) {
  std::string results;
  std::string calls;
  Words expected;
  for (int lda = 1; lda <= 10000; ++lda) {
    const std::string problem = "a,f32,beta=0 lda=" + std::to_string(lda) + ',';
    results += problem + "1\n";
    expected.push_back(lda % 500 == 0 ? std::to_string(lda) : "");
    if (lda % 500 == 0) calls += problem + expected.back() + '\n';
  }
  EXPECT_EQ(match(results, calls).csv().column("calls"), expected);
  const Result refused = match(results + "a,f32,lda=0,1\n", calls);
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("over 10,000 results are of the problem 'a'"));
}

}  // namespace perfhost::test::match_calls_test
