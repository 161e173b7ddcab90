#include <sstream>

#include "sink_support.hpp"

namespace perfhost::test::table_sink_test {

using ::testing::Contains;
using ::testing::Each;
using ::testing::Le;
using ::testing::SizeIs;

Words lines_of(const Result& result) {
  EXPECT_EQ(result.status, 0) << result.err;
  Words lines;
  std::istringstream text(result.out);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

/// Without rules and blank lines, and with one space between words.
Words rows_of(const Result& result) {
  Words rows;
  for (const std::string& line : lines_of(result)) {
    std::istringstream words(line);
    std::string row;
    for (std::string word; words >> word;) row += (row.empty() ? "" : " ") + word;
    if (!row.empty() && !row.starts_with("---")) rows.push_back(row);
  }
  return rows;
}

TEST(TableSink, AlignsColumnsInReadableUnits) {
  const Result result =
      run_sink("table_sink", "columns = ['op', 'time_ms', 'flops', 'bytes', 'x_pct']",
               "op,time_ms,flops,bytes,x_pct\nmatmul,12.345,2.5e9,512,7.25001\n"
               "add,0.045,,3e6,100\nslow,999.9,1000,,\n");
  EXPECT_THAT(lines_of(result),
              ElementsAre("op         time   flops    bytes       x",
                          "----------------------------------------",
                          "matmul  12.3 ms  2.50 G    512 B    7.3%",
                          "add     45.0 us          3.00 MB  100.0%", "slow    1.00 s   1.00 k"));
}

TEST(TableSink, TheTotalFoldsEachColumnAndCountsRowsBeyondTheLimit) {
  // 10 calls take 8 + 6 + 6 ms, and (8 * 100 + 6 * 50 + 6 * 0) / 20 = 55 GFLOP/s.
  const Result result =
      run_sink("table_sink",
               "total = true\nlimit = 1\ncolumns = ['op', 'calls', 'time_ms', 'gflops', 'max_ms']",
               "op,calls,time_ms,gflops,max_ms\na,1,8,100,8\nb,3,2,50,9\nc,6,1,0,2\n");
  EXPECT_THAT(rows_of(result),
              ElementsAre("op calls time gflops max", "a 1 8.00 ms 100 8.00 ms",
                          "2 more 9 1.33 ms 25 9.00 ms", "total 10 2.00 ms 55 9.00 ms"));
}

TEST(TableSink, NeverAddsScopesOrEvents) {
  const Result result = run_sink("table_sink", "total = true\ncolumns = ['calls']",
                                 "scope,event,calls\nx,exec,1\ny,exec,2\nx,create,4\nx,exec,8\n");
  EXPECT_THAT(rows_of(result), ElementsAre("scope x, event exec", "calls", "1", "8", "total 9",
                                           "scope y, event exec", "calls", "2", "total 2",
                                           "scope x, event create", "calls", "4", "total 4"));
}

TEST(TableSink, DrawsBarsToScale) {
  const Result result =
      run_sink("table_sink", "columns = ['op', 'share_pct']", "op,share_pct\na,60\nb,30\n");
  EXPECT_THAT(rows_of(result), ElementsAre("op share", "a 60.0% ##########", "b 30.0% #####"));
}

TEST(TableSink, FitsAnyWidthAndKeepsTheMeasurements) {
  const Folder folder;
  for (const int width : {20, 40, 80, 132}) {
    folder.write("t.toml", stage("auto") + stage("table_sink",
                                                 "total = true\nwidth = " + std::to_string(width)));
    const Result result = folder.perfhost({"run", "t.toml", sample("onednn_resnet18.log")});
    EXPECT_THAT(lines_of(result), Each(SizeIs(Le(width))));
    EXPECT_THAT(result.out, HasSubstr("No room for"));
    if (width >= 80) {
      EXPECT_THAT(rows_of(result), Contains(HasSubstr("shape time calls")));
    }
  }
}

TEST(TableSink, ShortensShapesBeforeItCutsThem) {
  const Result result =
      run_sink("table_sink", "columns = ['shape']\nwidth = 40",
               "op,shape\nx,mb1_ic3oc64_ih56oh56kh3sh1dh0ph1_iw56ow56kw3sw1dw0pw1\n"
               "x,mb1_ic3oc8_ih8oh8kh1sh1dh0ph0_iw9ow9kw1sw1dw0pw0\n");
  EXPECT_THAT(rows_of(result),
              ElementsAre("shape", "mb1_ic3oc64_ih56oh56kh3ph1", "mb1_ic3oc8_ih8oh8kh1_iw9ow9kw1"));
}

TEST(TableSink, WrapsProseAndHidesEmptyColumns) {
  const Result result = run_sink(
      "table_sink",
      "title = 'Advice'\nwidth = 24\nhide_empty = true\ncolumns = ['op', 'name', 'advice']",
      "op,advice\nadd,Fuse it into the convolution before it.\n");
  EXPECT_THAT(rows_of(result), ElementsAre("Advice", "op", "add", "advice: Fuse it into",
                                           "the convolution", "before it."));
}

TEST(TableSink, SpellsOutEscapesAndMeasuresWideCharacters) {
  const Result result =
      run_sink("table_sink", "columns = ['name', 'calls']", "name,calls\n\x1b[2J,1\n卷积,2\n");
  EXPECT_THAT(lines_of(result),
              ElementsAre("name     calls", "--------------", "\\x1b[2J      1", "卷积         2"));
}

TEST(TableSink, DropsASpareColumnOnlyForWantOfRoomAndWithoutAWord) {
  const auto table = [](const std::string& width) {
    return run_sink("table_sink",
                    "columns = ['op', 'extra', 'calls']\nspare = ['extra']\nwidth = " + width,
                    "op,extra,calls\nconvolution,123456789012,1\n")
        .out;
  };
  EXPECT_THAT(table("80"), HasSubstr("extra"));
  EXPECT_THAT(table("24"), testing::StartsWith("op           calls\n"));
}

TEST(TableSink, ColoursOnlyATerminalAndNotUnderNoColor) {
  const Folder folder;
  EXPECT_THAT(run_sink(folder, "table_sink", "columns = ['op']", "op,time_ms\na,1\n").out,
              Not(HasSubstr("\x1b")));
  const std::string on_terminal =
      " TERM=xterm script -qec 'stty cols 80; perfhost run sink.toml in.csv --quiet' /dev/null";
  EXPECT_THAT(folder.shell("NO_COLOR=" + on_terminal).out, HasSubstr("\x1b[1mop"));
  EXPECT_THAT(folder.shell("NO_COLOR=1" + on_terminal).out, ::testing::StartsWith("op"));
}

}  // namespace perfhost::test::table_sink_test
