#include "sink_support.hpp"

namespace perfhost::test::csv_sink_test {

TEST(CsvSink, QuotesAsRfc4180Says) {
  const std::string table = "name,time_ms\n\"a,b\",1.5\n\"say \"\"hi\"\"\",\n\"two\nlines\",2\n";
  EXPECT_EQ(run_sink("csv_sink", "columns = ['name', 'time_ms']", table).out, table);
}

TEST(CsvSink, MakesFormulasInertAndLeavesNumbersAlone) {
  const Result result = run_sink("csv_sink", "columns = ['name', 'x']",
                                 "name,x\n=1+1,-1.5\n@SUM(A1),-2\n+cmd,0\n-2+3,0\n-1,0\n");
  EXPECT_EQ(result.out, "name,x\n'=1+1,-1.5\n'@SUM(A1),-2\n'+cmd,0\n'-2+3,0\n-1,0\n");
}

TEST(CsvSink, PrintsCountsOfWorkWithoutAnExponent) {
  EXPECT_EQ(run_sink("csv_sink", "columns = ['flops']", "op,flops\nmatmul,2e18\n").out,
            "flops\n2000000000000000000\n");
}

TEST(CsvSink, TakesADelimiterAndOptionalOrRepeatedColumns) {
  const Result result = run_sink(
      "csv_sink", "delimiter = 'tab'\ncolumns = ['op', 'gone?', 'x?', 'op']", "op,x\n\"a,b\",1\n");
  EXPECT_EQ(result.out, "op\tx\na,b\t1\n");
}

TEST(CsvSink, RefusesWrongOptions) {
  for (const char* keys :
       {"delimiter = '\"'", "delimiter = ';;'", "columns = ['tim']", "columns = ['gone?']"}) {
    EXPECT_EQ(run_sink("csv_sink", keys, "op,x\na,1\n").status, 2) << keys;
  }
}

TEST(CsvSink, WritesItsHeaderWithoutRecords) {
  const Result result =
      run_on_text(stage("csv_parser") + stage("filter", "where = 'x > 1'"), "op,x\na,1\n");
  EXPECT_TRUE(result.csv().has("x"));
  EXPECT_EQ(result.csv().size(), 0);
}

TEST(CsvSink, DoesNotDependOnHowBatchesAreLaidOut) {
  const Folder folder;
  for (const char* format : {"csv", "json"}) {
    const Words command{"run", "records", sample("onednn_resnet18.log"), "--format", format};
    const Result usual = folder.perfhost(command);
    ASSERT_EQ(usual.status, 0) << usual.err;
    EXPECT_EQ(folder.perfhost(command, "", {"PERFHOST_FLATTEN=1"}).out, usual.out);
    EXPECT_EQ(folder.perfhost(command, "", {"PERFHOST_CHUNK_BYTES=700"}).out, usual.out);
  }
}

}  // namespace perfhost::test::csv_sink_test
