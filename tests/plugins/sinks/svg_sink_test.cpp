#include "sink_support.hpp"

namespace perfhost::test::svg_sink_test {

const std::string header = "name,time_ms,intensity,gflops,peak_gflops,peak_gbps\n";

TEST(SvgSink, LabelsItsPointsAsTextAndSaysWhatTheyCover) {
  const Result result =
      run_sink("svg_sink", "", header + "<script>&,3,10,50,100,10\nunrated,1,,,100,10\n");
  EXPECT_THAT(result.out, HasSubstr("&lt;script&gt;&amp;"));
  EXPECT_THAT(result.out, Not(HasSubstr("<script")));
  EXPECT_THAT(result.out, HasSubstr("1 kernel with 75.0% of the time"));
}

TEST(SvgSink, RefusesToDrawNothing) {
  const Folder folder;
  const Result result = run_sink(folder, "svg_sink", "path = 'a.svg'",
                                 "name,time_ms,intensity,gflops\na,1,2.5,\nb,1,,2.5\n");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("no roofline to draw"));
  EXPECT_FALSE(folder.has("a.svg"));
}

}  // namespace perfhost::test::svg_sink_test
