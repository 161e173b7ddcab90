// The host adds `category`, `rank` and the like to every parser's columns, and they give way to
// columns of those names that were there before them.
#include "host/acme.hpp"

namespace perfhost::test::context_columns_test {

TEST(ContextColumns, AreThereForAnyParser) {
  const std::string sink = csv_sink(
      "'category', 'rank', 'module', 'module_type', 'module_path', 'annotation', 'training_pass', "
      "'message_bytes', 'group_size'");
  EXPECT_THAT(Bench(stage("auto") + sink).run().out,
              testing::EndsWith("\nmatmul,,,,,,,,\nmatmul,,,,,,,,\ndata_movement,,,,,,,,\n"));
  EXPECT_THAT(Bench(stage("auto") + sink).run({"-"}, "ticks 1\n").out,
              testing::EndsWith("\nother,,,,,,,,\n"));
}

TEST(ContextColumns, EverySampleHasACategoryThroughout) {
  for (const std::string& path : files_in(sample(""))) {
    EXPECT_EQ(run_on_file(stage("auto"), path).csv().where("category", "").size(), 0U) << path;
  }
}

TEST(ContextColumns, ATableKeepsItsOwnOfAnyType) {
  const Table rows =
      run_on_text(stage("auto") + stage("derive", "columns = ['next = category + 1']"),
                  "op,time_ms,rank,category\nmatmul,1,gold,7\n")
          .csv();
  EXPECT_EQ(rows.text(0, "rank"), "gold");
  EXPECT_EQ(rows.text(0, "next"), "8");
  EXPECT_THAT(run_on_text(stage("auto"), "op,time_ms,category\nmatmul,1,head\nsoftmax,1,\n")
                  .csv()
                  .column("category"),
              ElementsAre("head", "normalization"));
}

TEST(ContextColumns, GiveWayToThoseOfALookupTable) {
  const Bench bench(stage("acme_parser", "id = 'log'") +
                    stage("csv_parser", "inputs = ['owners.csv']\nid = 'owners'") +
                    stage("join", "from = ['log', 'owners']\non = ['op']") +
                    csv_sink("'category', 'rank'"));
  bench.write("owners.csv", "op,category,rank\nmatmul,dense,gold\n");
  EXPECT_EQ(bench.run().out, "category,rank\ndense,gold\ndense,gold\n\"\",\n");
}

TEST(ContextColumns, GiveWayWhereStreamsAreConcatenated) {
  const Bench bench(stage("acme_parser", "id = 'log'") +
                    stage("csv_parser", "inputs = ['own.csv']\nid = 'own'") +
                    csv_sink("'category', 'rank'", "from = ['log', 'own']"));
  bench.write("own.csv", "op,time_ms,rank\nsdpa,1,gold\n");
  EXPECT_EQ(bench.run().out, "category,rank\nmatmul,\nmatmul,\ndata_movement,\nattention,gold\n");
}

}  // namespace perfhost::test::context_columns_test
