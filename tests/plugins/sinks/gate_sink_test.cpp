#include "support/run.hpp"

namespace perfhost::test::gate_sink_test {

Result gate(const Folder& folder, const std::string& keys) {
  folder.write("in.csv", "name,time_ms\nfast,1\n<slow> & \x1b[2J,7\nuntimed,\nslower,9\n");
  folder.write("p.toml", stage("csv_parser") + stage("gate_sink", keys) +
                             stage("csv_sink", "path = 'out.csv'"));
  return folder.perfhost({"run", "p.toml", "in.csv"});
}

TEST(GateSink, FailsWithTheRecordsAtFaultAndStillWritesFiles) {
  const Folder folder;
  const Result result = gate(folder, "where = 'time_ms > 5'");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.err, HasSubstr("2 of 4 records"));
  EXPECT_THAT(result.err, HasSubstr("name=slower  time_ms=9"));
  EXPECT_THAT(result.err, Not(HasSubstr("fast")));
  EXPECT_THAT(result.err, Not(HasSubstr("\x1b")));
  EXPECT_EQ(result.out, "");
  EXPECT_TRUE(folder.has("out.csv"));
}

TEST(GateSink, ShowsOnlyTheFirstRecords) {
  const Result result = gate({}, "where = 'time_ms > 0'\nlimit = 1\ncolumns = ['name']");
  EXPECT_THAT(result.err, HasSubstr("name=fast\n"));
  EXPECT_THAT(result.err, HasSubstr("and 2 more"));
}

TEST(GateSink, WritesEscapedJunitXml) {
  const Folder folder;
  gate(folder, "where = 'time_ms > 5'\njunit = 'gate.xml'");
  const std::string xml = folder.read("gate.xml");
  EXPECT_THAT(xml, HasSubstr("failures=\"1\""));
  EXPECT_THAT(xml, HasSubstr("name=\"time_ms &gt; 5\""));
  EXPECT_THAT(xml, HasSubstr("&lt;slow&gt; &amp; "));
  EXPECT_THAT(xml, Not(HasSubstr("\x1b")));
}

TEST(GateSink, PassesWhenNoRecordIsAtFault) {
  const Folder folder;
  EXPECT_EQ(gate(folder, "where = 'time_ms > 9'\njunit = 'gate.xml'").status, 0);
  EXPECT_THAT(folder.read("gate.xml"), HasSubstr("failures=\"0\""));
  EXPECT_THAT(folder.read("gate.xml"), Not(HasSubstr("<failure")));
}

TEST(GateSink, WarnsWhenItCouldCheckNothing) {
  EXPECT_THAT(gate({}, "where = 'start_ms > 0'").err, HasSubstr("checked nothing"));
}

TEST(GateSink, RefusesAConditionOnAMissingColumn) {
  const Result result = gate({}, "where = 'tim_ms > 5'");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("tim_ms"));
}

}  // namespace perfhost::test::gate_sink_test
