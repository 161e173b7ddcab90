// Top and Summary tables that were pasted without their Run Order.
#include "support/run.hpp"

namespace perfhost::test::tflite_excerpts_test {

const std::string top = R"(===== Top by Computation Time =====
[node type] [start] [first] [avg ms] [%] [cdf%] [mem KB] [times called] [Name]
TRANSPOSE_CONV 10.000 61.000 60.000 60.000% 60.000% 0.000 1 [up1]:7
CONV_2D 0.000 11.000 10.000 10.000% 70.000% 0.000 1 [stem]:0
)";
const std::string summary = R"([Node type] [count] [avg ms] [avg %] [cdf %] [mem KB] [times called]
TRANSPOSE_CONV 1 60.000 60.000% 60.000% 0.000 1
CONV_2D 5 34.000 34.000% 94.000% 0.000 5
ADD 3 6.000 6.000% 100.000% 0.000 3
)";

TEST(TfliteExcerpt, OfTheTopSaysWhatShareItIs) {
  const Result result = run_on_text(stage("auto"), top);
  EXPECT_THAT(result.csv().column("time_ms"), ElementsAre("60", "10"));
  EXPECT_THAT(result.err, HasSubstr("70% of the run"));
  EXPECT_THAT(result.err, Not(HasSubstr("warning")));
}

TEST(TfliteExcerpt, OfTheSummaryHasARecordForEachType) {
  const Result result = run_on_text(stage("auto"), summary);
  EXPECT_THAT(result.csv().column("calls"), ElementsAre("1", "5", "3"));
  EXPECT_THAT(result.csv().column("time_ms"), ElementsAre("60", "6.8", "2"));
  EXPECT_THAT(result.err, Not(HasSubstr("of the run")));
}

TEST(TfliteExcerpt, OfBothCountsEachMomentOnce) {
  const Table rows =
      run_on_text(stage("auto"),
                  top + "Number of nodes executed: 9\n===== Summary by node type =====\n" +
                      summary + "Timings (microseconds): count=2 curr=100000(all same)\n")
          .csv();
  EXPECT_THAT(rows.column("name"), ElementsAre("[up1]:7", "[stem]:0", "other CONV_2D", "ADD"));
  EXPECT_EQ(rows.sum("time_ms", "calls"), 2 * 100);
}

}  // namespace perfhost::test::tflite_excerpts_test
