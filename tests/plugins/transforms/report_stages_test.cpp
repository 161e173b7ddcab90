// The stages that prepare records for a page.
#include "support/gpu_job.hpp"

namespace perfhost::test::report_stages_test {

const std::string spans = stage("auto", "spans = true");

TEST(KernelId, IsEqualForOneKernelAlone) {
  const Words ids = run_on_text(stage("csv_parser") + stage("kernel_id"),
                                "op,shape,time_ms\nadd,4,1\nadd,8,1\nadd,4,2\n")
                        .csv()
                        .column("kernel_id");
  EXPECT_EQ(ids.at(0), ids.at(2));
  EXPECT_NE(ids.at(0), ids.at(1));
}

TEST(Heaviest, GoesByTheTimeOfAllCalls) {
  const Table groups =
      run_on_text(stage("csv_parser") +
                      stage("aggregate", "by = ['op']\ncolumns = ['top = heaviest(name)']"),
                  "op,name,calls,time_ms\nadd,long,1,5\nadd,often,2,2\nadd,often,1,2\nmul,,1,1\n")
          .csv();
  EXPECT_THAT(groups.column("top"), ElementsAre("often", ""));
}

TEST(FirstRanks, SaysSoOnlyIfItLeavesSomeOut) {
  const Folder folder;
  for (int rank = 0; rank < 3; ++rank)
    folder.write(fmt::format("job/{}.json", rank), GpuTrace().work({"k", 0, 5, 5}).text(rank));
  const auto keep = [&](int limit) {
    return run_on_file(
        spans + stage("first_ranks", fmt::format("limit = {}\npurpose = 'the sum'", limit)) +
            stage("filter", R"(where = "name == 'k'")"),
        folder.path("job"));
  };
  EXPECT_THAT(keep(2).csv().column("rank"), ElementsAre("0", "1"));
  EXPECT_THAT(keep(2).err, HasSubstr("the sum"));
  EXPECT_THAT(keep(3).err, Not(HasSubstr("the sum")));
}

TEST(StepTimeline, GivesTheMedianStepAfterTheFirst) {
  GpuTrace trace;
  int start = 0;
  for (const int length : {9000, 1000, 3000, 2000}) {
    trace.step(length / 1000, start, length).work({"gemm", start + 95, start + 100, 500});
    start += length;
  }
  const Table rows = run_on_text(spans + stage("step_timeline"), trace.text()).csv();
  EXPECT_THAT(rows.where("part", "step").column("time_ms"), ElementsAre("2"));
  EXPECT_THAT(rows.where("part", "device").column("start_ms"), ElementsAre("0.1"));
  EXPECT_THAT(rows.where("part", "idle").column("time_ms"), ElementsAre("0.1", "1.4"));
  EXPECT_NEAR(rows.where("part", "path").sum("time_ms"), 2, 1e-9);
}

}  // namespace perfhost::test::report_stages_test
