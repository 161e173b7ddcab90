#include <array>
#include <perfhost/text.hpp>

#include "support/run.hpp"

namespace perfhost::test::nccl_parser_test {

TEST(Nccl, GivesCollectivesTheBenchmarksBandwidth) {
  const Table rows = Folder()
                         .perfhost({"run", "collectives", sample("nccl_all_reduce_synthetic.log"),
                                    "--format", "csv"})
                         .csv();
  EXPECT_THAT(rows.column("op"), ElementsAre("all_reduce", "all_reduce"));
  EXPECT_EQ(rows.number(0, "group_size"), 4);
  EXPECT_NEAR(rows.number(0, "busbw_gbps"), 375, 1e-9);
  EXPECT_NEAR(rows.number(1, "algbw_gbps"), 40, 1e-9);
}

TEST(Nccl, IsNotRatedAgainstTheMemory) {
  const Table rows =
      Folder()
          .perfhost({"run", "roofline", sample("nccl_all_reduce_synthetic.log"), "--format", "csv"})
          .csv();
  EXPECT_THAT(rows.column("efficiency_pct"), ElementsAre("", "", "", ""));
}

TEST(Nccl, TellsAnUnnamedCollectiveByItsColumnsOrSaysThatItCannot) {
  for (const auto& [row, op, ranks] : std::vector<std::array<std::string, 3>>{
           {"8000000 2000000 float sum -1  100 80.00 140.00 0  100 80.00 140.00 0", "all_reduce",
            "8"},
           {"8000000  250000 float sum -1  100 80.00 70.00 0  100 80.00 70.00 0", "reduce_scatter",
            "8"},
           {"8000000  250000 float none -1  100 80.00 70.00 0  100 80.00 70.00 0", "all_gather",
            "8"},
           {"8000000  250000 float none -1  100 80.00 70.00 0  100 80.00 70.00 N/A", "all_to_all",
            "8"},
           {"8000000  250000 float none -1  100 80.00 70.00 N/A  100 80.00 70.00 N/A",
            "communication", "8"},
           {"8000000 2000000 float none 0  100 80.00 80.00 0  100 80.00 80.00 0", "broadcast", ""},
           {"8000000 2000000 float sum -1  100 80.00 80.00 0  100 80.00 80.00 N/A", "communication",
            ""}}) {
    const Result result = run_on_text(
        stage("auto"),
        "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n" + row +
            '\n');
    EXPECT_THAT(result.csv().column("op"), ElementsAre(op, op)) << row;
    EXPECT_EQ(result.csv().text(0, "group_size"), ranks) << row;
    EXPECT_EQ(contains(result.err, "does not tell"), op == "communication");
  }
}

}  // namespace perfhost::test::nccl_parser_test
