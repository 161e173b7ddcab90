#include "sink_support.hpp"
#include "support/query.hpp"

namespace perfhost::test::trace_sink_test {

/// `cells` is SQL over `value`, which is one slice.
Words slices(const Result& result, const std::string& cells) {
  EXPECT_EQ(result.status, 0) << result.err;
  return query(":memory:",
               "SELECT " + cells + " FROM json_each(?1, '$.traceEvents') WHERE value->>'ph' = 'X'",
               result.out);
}

const std::string name_and_times = "value->>'name', value->>'ts', value->>'dur'";

TEST(TraceSink, LaysCallsWithoutTimestampsEndToEndAndSaysSo) {
  const Result result = run_sink("trace_sink", "", "op,name,time_ms\nadd,,1.5\nmul,\"a\"\"b\",2\n");
  EXPECT_THAT(slices(result, name_and_times), ElementsAre("add|0|1500", "a\"b|1500|2000"));
  EXPECT_THAT(result.out, HasSubstr("end to end"));
  EXPECT_THAT(result.err, HasSubstr("end to end"));
}

TEST(TraceSink, KeepsGapsAndGivesOverlappingCallsTheirOwnTrack) {
  const Result result = run_sink("trace_sink", "", "op,start_ms,time_ms\na,10,2\nb,11,2\nc,14,1\n");
  EXPECT_THAT(slices(result, name_and_times + ", (value->>'tid') % 1000"),
              ElementsAre("a|10000|2000|1", "b|11000|2000|2", "c|14000|1000|1"));
  EXPECT_THAT(result.out, Not(HasSubstr("end to end")));
}

TEST(TraceSink, ARowOfAProfileLastsOneIterationAndScopesStayApart) {
  const Result result =
      run_sink("trace_sink", "", "scope,op,time_ms,calls,iterations\nx,a,1,30,10\ny,b,1,10,10\n");
  EXPECT_THAT(slices(result, name_and_times + ", value->>'pid'"),
              ElementsAre("a|0|3000|1", "b|0|1000|2"));
}

TEST(TraceSink, SaysWhatItLeavesOut) {
  const Result result = run_sink("trace_sink", "limit = 1", "op,time_ms\na,\nb,1\nc,1\n");
  EXPECT_THAT(slices(result, "value->>'name'"), ElementsAre("b"));
  EXPECT_THAT(result.err, HasSubstr("without a time"));
  EXPECT_THAT(result.err, HasSubstr("first 1 of 2"));
}

TEST(TraceSink, TheTimelinePipelineGivesShapesAndEfficiency) {
  const Folder folder;
  // 2 * 1000^3 flops in 40 ms are 50 GFLOP/s, and a core with AVX2 at 3.125 GHz reaches 100.
  folder.write("in.csv", "op,engine,dtype,shape,time_ms\nmatmul,cpu,f32,1000x1000:1000x1000,40\n");
  const Result result = folder.perfhost({"run", "timeline", "in.csv", "--isa", "avx2", "--cores",
                                         "1", "--frequency", "3.125", "--bandwidth", "25"});
  EXPECT_THAT(slices(result, "value->>'$.args.shape', round(value->>'$.args.efficiency_pct')"),
              ElementsAre("1000x1000:1000x1000|50.0"));
}

}  // namespace perfhost::test::trace_sink_test
