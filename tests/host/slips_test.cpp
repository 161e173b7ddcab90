// What a pipeline allows but hardly means, and outputs that cannot be written.
#include "acme.hpp"

namespace perfhost::test::slips_test {

TEST(Slips, AreWarnedOfWithFileAndLine) {
  const Bench bench(
      "[params]\nkind = { default = 'a', choices = ['a', 'all'] }\n" +
      stage("acme_parser", "id = 'a'") + stage("filter", "from = ['a', 'a']\nwhere = 'true'") +
      stage("sort", "when = { kind = 'al' }\nby = ['op']") + csv_sink("'op'", "path = '~/x.csv'"));
  const Result result = bench.run();
  EXPECT_EQ(result.status, 0);
  for (const char* text :
       {"`from` names 'a' twice", "kind is never 'al'", "'~/x.csv' is in a folder named ~"})
    EXPECT_THAT(result.err, testing::ContainsRegex(std::string("warning: p.toml:[0-9]+: ") + text));
}

TEST(Output, ThatCannotBeWrittenFailsACheck) {
  expect_said(Bench().perfhost({"check", "p.toml", "a.log", "--set", "csv_sink.path=a.log/x.csv"}),
              1, {"cannot write 'a.log/x.csv'"});
}

TEST(Output, IsNotADatabaseThatAViewerHolds) {
  const Bench bench(stage("acme_parser") + stage("sqlite_sink", "path = 'x.db'"));
  ASSERT_EQ(bench.run().status, 0);
  const Result held = bench.shell(
      "printf '%s\\n' 'PRAGMA journal_mode = WAL; DELETE FROM records WHERE line > 2;' "
      "'.system perfhost run p.toml a.log' 'SELECT count(*) FROM records; PRAGMA integrity_check;' "
      "| sqlite3 x.db");
  EXPECT_THAT(
      held.err,
      HasSubstr("cannot replace 'x.db': 'x.db-wal' shows that another program has it open"));
  EXPECT_EQ(held.out, "wal\n1\nok\n");
  EXPECT_EQ(
      bench.shell("perfhost run p.toml a.log && sqlite3 x.db 'SELECT count(*) FROM records'").out,
      "3\n");
}

TEST(Output, OfADatabaseIsNamedWhenTheDiskIsFull) {
  const Bench bench(stage("acme_parser") + stage("sqlite_sink", "path = 'x.db'"));
  expect_said(bench.shell("ulimit -f 4; perfhost run p.toml a.log"), 1,
              {"'x.db': cannot write the database"});
  EXPECT_FALSE(bench.has("x.db"));
}

TEST(Memory, ThatRunsOutInATraceIsSaidSo) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer needs all the address space";
#endif
  const Result result = Folder().shell(R"(
    (echo '{"traceEvents":['; yes '{"ph":"X","cat":"cpu_op","name":"aten::add","pid":1,"tid":1,"ts":1,"dur":1},') |
      (ulimit -v 260000; perfhost run summary - --threads 2 -o out.csv); echo $?; ls -A)");
  EXPECT_EQ(result.out, "1\n");
  EXPECT_THAT(result.err, HasSubstr("out of memory"));
}

}  // namespace perfhost::test::slips_test
