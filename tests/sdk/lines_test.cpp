// What the SDK does for every parser, shown on its example.
#include "host/acme.hpp"

namespace perfhost::test::lines_test {

std::string each_line(const std::string& before, const std::string& after = "\n") {
  std::string log;
  for (std::string rest = acme_log(); !rest.empty(); rest.erase(0, rest.find('\n') + 1)) {
    log += before + rest.substr(0, rest.find('\n')) + after;
  }
  return log;
}

const std::string pipeline = stage("auto") + csv_sink("'line', 'scope', 'isa', 'op', 'time_ms'");

TEST(Lines, PrefixesColoursAndLineEndsChangeNothing) {
  const Bench bench(pipeline);
  const std::string clean =
      "line,scope,isa,op,time_ms\n2,,avx2,matmul,1\n3,,avx2,matmul,2\n4,,avx2,reorder,4\n";
  for (const std::string& log :
       {each_line("", "\r\n"), each_line("", "\r\r\n"), each_line("   ", "  \n"),
        each_line("\x1b[1;32m", "\x1b[0m\n"), each_line("[1,0]<stdout>:"), each_line("[3] "),
        each_line("[rank0]:"), each_line(" 2: "), each_line("web-1  | "),
        each_line("[pod/job-x/main] "), each_line("2026-01-02T03:04:05.123456789Z stdout F "),
        each_line("[03:04:05] #7 1.25 "),
        each_line(R"({"log":")", "\\n\",\"stream\":\"stdout\"}\n"),
        each_line(" 10%|#  | 1/9\r 20%|## | 2/9"), each_line(std::string(3, '\0'))}) {
    EXPECT_EQ(bench.run({"-", "--strict"}, log).out, clean) << log;
  }
}

TEST(Lines, TwoRecordsOnOneLineAreBothRead) {
  const std::string log = acme_call("a", "1") + "acme,run,a,f32,4x8:8x2,2" + acme_call("a", "3");
  EXPECT_EQ(Bench(pipeline).run({"-"}, log).out,
            "line,scope,isa,op,time_ms\n1,,,a,1\n2,,,a,2\n2,,,a,3\n");
}

TEST(Lines, InterleavedRanksGetAScopeEach) {
  const std::string call = acme_call("a", "1");
  const Table records = Bench(pipeline)
                            .run({"-"}, "[1,0]<stdout>:" + call + "[1,1]<stdout>:" + call + call +
                                            "web | [rank1]:" + call)
                            .csv();
  EXPECT_THAT(records.column("scope"), ElementsAre("rank 0", "rank 1", "", "web/rank 1"));
}

TEST(Lines, Latin1BecomesUtf8) {
  EXPECT_EQ(Bench().run({"-"}, acme_call("caf\xe9", "1") + acme_call("café", "2")).out,
            "op,time_ms\ncafé,1\ncafé,2\n");
}

TEST(Rows, ANullInAMemberThatIsNotOptionalIsNeverAZero) {
  const std::string table = "op,shape,time_ms\na,,\nb,,5\n";
  EXPECT_EQ(Bench(stage("csv_parser") + stage("energy") + csv_sink("'op', 'joules'"))
                .run({"-"}, table)
                .out,
            "op,joules\na,\nb,1\n");
  const Result folded = Bench(stage("csv_parser") + stage("folded_sink")).run({"-"}, table);
  EXPECT_EQ(folded.out, "b;unknown 5000\n");
  EXPECT_THAT(folded.err, HasSubstr("left out 1 record that lacks one of: op, time_ms, calls"));
}

}  // namespace perfhost::test::lines_test
