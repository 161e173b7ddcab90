#include "support/run.hpp"

namespace perfhost::test::text_sink_test {

Result write(const std::string& keys) {
  const Folder folder;
  folder.write("p.toml", stage("csv_parser") + stage("text_sink", keys));
  return folder.perfhost({"run", "p.toml", "-"},
                         "op,name,time_ms\nsum,\"a,b\",1.005\nconv,=c,12.5\nsum,,\n");
}

TEST(TextSink, FormatsAndQuotesNothing) {
  EXPECT_EQ(write("columns = ['op:<5', 'name', 'time_ms:.2f']\ndelimiter = '|'").out,
            "op|name|time_ms\nsum  |a,b|1.00\nconv |=c|12.50\nsum  ||\n");
}

TEST(TextSink, CsvUnderAGivenHeader) {
  EXPECT_EQ(write("columns = ['op', 'name']\nlayout = 'csv'\nheader = 'A,,'\nline_end = ','").out,
            "A,,\nsum,\"a,b\",\nconv,'=c,\nsum,,\n");
}

TEST(TextSink, GroupsInTheGivenOrder) {
  EXPECT_EQ(write("columns = ['time_ms']\ngroup = 'op'\nheading = '[{}]'\n"
                  "group_order = ['conv']\nheader = ''")
                .out,
            "[conv]\n12.5\n[sum]\n1.005\n\n");
}

TEST(TextSink, DataframeSharesItsDecimals) {
  EXPECT_EQ(write("columns = ['op', 'time_ms']\nlayout = 'dataframe'").out,
            "      time_ms\n"
            "op           \n"
            "sum     1.005\n"
            "conv   12.500\n"
            "sum          \n");
}

TEST(TextSink, RefusesAFormatThatDoesNotSuitItsColumn) {
  const Result result = write("columns = ['op:.2f']");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("'.2f' is no format for the text column 'op'"));
}

}  // namespace perfhost::test::text_sink_test
