#include "sink_support.hpp"
#include "support/query.hpp"

namespace perfhost::test::sqlite_sink_test {

TEST(SqliteSink, KeepsItsPromisedLayout) {
  const Folder folder;
  const Result result =
      run_sink(folder, "sqlite_sink", "path = 'out.db'\ncolumns = ['op', 'calls', 'time_ms', 'ok']",
               "op,calls,time_ms,ok\nb,3,0.25,true\na,1,,false\n");
  ASSERT_EQ(result.status, 0) << result.err;
  const std::string file = folder.path("out.db");
  EXPECT_THAT(query(file, "PRAGMA user_version"), ElementsAre("1"));
  EXPECT_THAT(query(file, "PRAGMA application_id"), ElementsAre("1885696614"));
  EXPECT_THAT(query(file, "SELECT name, type FROM pragma_table_info('records')"),
              ElementsAre("op|TEXT", "calls|INTEGER", "time_ms|REAL", "ok|INTEGER"));
  EXPECT_THAT(query(file, "SELECT * FROM records ORDER BY rowid"),
              ElementsAre("b|3|0.25|1", "a|1|null|0"));
  EXPECT_THAT(folder.files(), ElementsAre("in.csv", "out.db", "sink.toml"));
}

TEST(SqliteSink, TextAndNamesStayText) {
  const Folder folder;
  folder.write("out.db", "an older file");
  const Result result = run_sink(folder, "sqlite_sink", "path = 'out.db'\ntable = 'a\"; --'",
                                 "name,\"x\"\" TEXT); --\",m,M\n'); DROP TABLE t; --,1,2,3\n");
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(
      query(folder.path("out.db"), R"(SELECT name, "x"" TEXT); --", m, M_2 FROM "a""; --")"),
      ElementsAre("'); DROP TABLE t; --|1|2|3"));
}

TEST(SqliteSink, NeedsAFile) {
  const Result result = run_sink("sqlite_sink", "path = '-'", "op,x\na,1\n");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("name a file"));
}

}  // namespace perfhost::test::sqlite_sink_test
