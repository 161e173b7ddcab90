#include "support/run.hpp"

namespace perfhost::test::tflite_to_csv_test {

const std::string with_start =
    "node type, start, first, avg_ms, %, cdf%, mem KB, times called, name\n"
    "Add (ND, F32), 0.5, 2, 1.5, 100%, 100%, 0, 3, [x, \"y\"]:0\n\n"
    "Timings (microseconds): count=2 curr=4500(all same)\n";

TEST(TfliteToCsv, WritesEachFileOfAFolderWithItsOwnColumns) {
  const Folder folder;
  folder.write("logs/new.log", read_file(sample("tflite_keyword_synthetic.log")));
  folder.write("logs/old.v1.csv", with_start);
  const Result result = folder.perfhost({"run", "tflite_to_csv", "logs", "-o", "tables"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(folder.read("tables/old.v1.csv"),
            "node type,start,first,avg_ms,%,cdf%,mem KB,times called,name\n"
            "\"Add (ND, F32)\",0.5,2,1.5,100%,100%,0,3,\"[x, \"\"y\"\"]:0\"\n");
  const Table table(folder.read("tables/new.csv"));
  EXPECT_THAT(table.header(), ElementsAre("node type", "first", "avg_ms", "%", "cdf%", "mem KB",
                                          "times called", "name"));
  EXPECT_NEAR(table.sum("avg_ms", "times called"), 1.4, 1e-9);
}

TEST(TfliteToCsv, SeveralTablesGetAScopeAndAreReadBackApart) {
  const Folder folder;
  folder.write("two.log", with_start + with_start);
  ASSERT_EQ(folder.perfhost({"run", "tflite_to_csv", "two.log", "-o", "."}).status, 0);
  EXPECT_THAT(Table(folder.read("two.csv")).column("scope"), ElementsAre("report 1", "report 2"));
  const Table again = run_on_file(stage("auto"), folder.path("two.csv")).csv();
  EXPECT_THAT(again.column("scope"), ElementsAre("report 1", "report 2"));
  EXPECT_EQ(again.text(1, "name"), "[x, \"y\"]:0");
}

TEST(TfliteToCsv, NeverOverwritesItsInput) {
  const Folder folder;
  folder.write("a.csv", with_start);
  EXPECT_EQ(folder.perfhost({"run", "tflite_to_csv", "a.csv", "-o", "."}).status, 2);
  EXPECT_EQ(folder.read("a.csv"), with_start);
}

TEST(TfliteToCsv, ConvertsEveryPublicFileThatHasTables) {
  SKIP_WITHOUT_SHARED();
  const Table truth(read_file(shared("data/public/tflite/TRUTH.tsv")), '\t');
  for (const std::string& file : truth.column("file")) {
    SCOPED_TRACE(file);
    const Table blocks = truth.where("file", file);
    const Folder folder;
    const Result result =
        folder.perfhost({"run", "tflite_to_csv", shared("data/public/tflite/" + file), "-o", "."});
    ASSERT_EQ(result.status, blocks.sum("run_rows") > 0 ? 0 : 1) << result.err;
    if (result.status != 0) continue;
    const Table table(folder.read(folder.files().at(0)));
    EXPECT_EQ(table.size(), blocks.sum("run_rows"));
    EXPECT_NEAR(table.sum("avg_ms"), blocks.sum("sum_avg_ms"), 1e-5);
  }
}

}  // namespace perfhost::test::tflite_to_csv_test
