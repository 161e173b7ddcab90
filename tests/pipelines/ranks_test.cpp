// `ranks` and `collectives`, on jobs whose delays are planted.
#include <functional>

#include "support/gpu_job.hpp"

namespace perfhost::test::ranks_test {

struct Delays {
  int compute_us = 0;
  int loading_us = 0;
};

/// Two steps, in which a rank loads, computes for 1 ms, and joins an all-reduce of 1 MB. That ends
/// 2 ms into the step, on a clock that is the rank's own. A rank that is not delayed spends 900 us
/// in it.
GpuTrace data_parallel(int rank, Delays delays) {
  GpuTrace trace;
  for (int step = 0; step < 2; ++step) {
    const int start = (rank * 77'777) + (step * 2000);
    const int computing = start + 100 + delays.loading_us;
    const int reducing = computing + 1000 + delays.compute_us;
    trace.step(10 + step, start, 2000)
        .annotation("load", start, 90 + delays.loading_us)
        .call("aten::mm", computing - 9, 4)
        .work({"gemm", computing - 8, computing, reducing - computing})
        .collective("allreduce", 250'000, computing - 2, reducing, start + 2000 - reducing);
  }
  return trace;
}

class Job {
 public:
  explicit Job(const std::function<GpuTrace(int)>& trace_of, int size = 4) {
    for (int rank = 0; rank < size; ++rank) set(rank, trace_of(rank).text(rank, size));
  }
  void set(int rank, std::string_view text) const {
    folder.write(fmt::format("job/trace{}.json", rank), text);
  }
  Result run(const char* pipeline, const char* format = "csv") const {
    return folder.perfhost({"run", pipeline, "job", "--format", format});
  }

  Folder folder;
};

auto with_late(int late, Delays delays) {
  return [=](int rank) { return data_parallel(rank, rank == late ? delays : Delays()); };
}

TEST(Ranks, NameTheRankThatComputesLongerWithoutACommonClock) {
  const Job job(with_late(2, {.compute_us = 700}));
  const Table ranks = job.run("ranks").csv();
  EXPECT_THAT(ranks.column("rank"), ElementsAre("0", "1", "2", "3"));
  EXPECT_THAT(ranks.column("step_ms"), testing::Each("2"));
  EXPECT_THAT(ranks.column("compute_ms"), ElementsAre("1", "1", "1.7", "1"));
  EXPECT_THAT(ranks.column("exposed_comm_ms"), ElementsAre("0.9", "0.9", "0.2", "0.9"));
  EXPECT_THAT(ranks.column("wait_ms"), ElementsAre("0.7", "0.7", "0", "0.7"));
  EXPECT_THAT(ranks.column("arrived_last"), ElementsAre("0", "0", "2", "0"));
  EXPECT_THAT(ranks.column("is_straggler"), ElementsAre("false", "false", "true", "false"));
  const std::string out = unwrapped(job.run("ranks", "table").out);
  EXPECT_THAT(out,
              testing::StartsWith("Rank 2 is the straggler: it comes last to 2 of 2 collectives."));
  EXPECT_THAT(
      out, HasSubstr(
               "it computes for 1.70 ms, against 1.00 ms on the typical rank; it runs 'aten::mm'"));
}

TEST(Ranks, NameTheHostsCodeOfARankThatIsIdle) {
  EXPECT_THAT(
      unwrapped(Job(with_late(1, {.loading_us = 600})).run("ranks", "table").out),
      HasSubstr(
          "it is idle for 700 us, against 100 us on the typical rank; its host is in 'load'"));
}

TEST(Ranks, NameNoneWhereAllAreAlikeOrOnlyOneIsEarly) {
  const auto one_early = [](int rank) {
    return data_parallel(rank, {.compute_us = rank == 0 ? 0 : 500});
  };
  for (const auto& trace_of :
       std::vector<std::function<GpuTrace(int)>>{with_late(3, {.compute_us = 20}), one_early}) {
    const Job job(trace_of);
    EXPECT_THAT(job.run("ranks").csv().column("is_straggler"), testing::Each("false"));
    EXPECT_THAT(job.run("ranks", "table").out, testing::StartsWith("No rank stands out"));
  }
}

TEST(Ranks, AreMatchedWithinTheirGroups) {
  const Job job([](int rank) {
    const char* pair =
        rank < 2 ? R"("Group size":2,"Process Group Name":"1","Process Group Ranks":"[0, 1]")"
                 : R"("Group size":2,"Process Group Name":"2","Process Group Ranks":"[2, 3]")";
    const int spent_us = std::array{100, 300, 900, 500}[rank];
    GpuTrace trace;
    trace.step(1, 0, 2000)
        .collective("allreduce", rank < 2 ? 8 : 16, 5, 1000 - spent_us, spent_us, pair)
        .collective("broadcast", 8, 7, 1000, 100 * (rank + 1));
    return trace;
  });
  EXPECT_THAT(job.run("ranks").csv().column("wait_ms"), ElementsAre("0", "0.2", "0.4", "0"));
}

TEST(Ranks, ThatDoNotLineUpAreRefusedWithTheFirstDifference) {
  const auto one_step = [](int number) {
    return GpuTrace().step(number, 0, 1000).work({"gemm", 1, 5, 5});
  };
  const auto usual = [&](int /*rank*/) {
    return one_step(1).collective("allreduce", 8, 10, 20, 100);
  };
  const std::pair<GpuTrace, const char*> cases[]{
      {usual(0).collective("allreduce", 8, 30, 200, 10),
       "rank 0 has 1 collective in group '0' and rank 3 has 2"},
      {one_step(1), "rank 0 has 1 collective in group '0' and rank 3 has none"},
      {one_step(1).collective("allreduce", 9, 10, 20, 100),
       "is all_reduce of 32 bytes on rank 0, but all_reduce of 36 bytes on rank 3"},
      {one_step(1).collective("reduce_scatter", 8, 10, 20, 100),
       "but reduce_scatter of 32 bytes on rank 3"},
      {one_step(2).collective("allreduce", 8, 10, 20, 100),
       "rank 0 begins at step 1 and rank 3 at step 2"},
      {usual(0).step(2, 1000, 100).work({"gemm", 1001, 1005, 5}),
       "rank 0 has 1 step and rank 3 has 2"}};
  const Job job(usual);
  for (const auto& [trace, reason] : cases) {
    job.set(3, trace.text(3));
    const Result ranks = job.run("ranks");
    EXPECT_EQ(ranks.status, 1) << reason;
    EXPECT_THAT(ranks.err, HasSubstr(reason));
    const Result collectives = job.run("collectives");
    EXPECT_THAT(collectives.csv().column("transfer_ms"), testing::Each(""));
    EXPECT_THAT(collectives.err, HasSubstr(reason));
  }
}

TEST(Ranks, WithSeveralStreamsAndNoGroupNamesAreRefused) {
  const Job job([](int /*rank*/) {
    return GpuTrace()
        .step(1, 0, 1000)
        .work({"ncclKernel_AllReduce", 1, 10, 50, 20})
        .work({"ncclKernel_AllReduce", 3, 100, 50, 21});
  });
  EXPECT_THAT(job.run("ranks").err, HasSubstr("rank 0 runs collectives on 2 streams"));
}

TEST(Ranks, ThatAreMissingOrRepeatedAreNamed) {
  const Job job(with_late(2, {.compute_us = 700}));
  EXPECT_THAT(job.run("ranks").err, Not(HasSubstr("missing")));
  const Result two = job.folder.perfhost({"run", "ranks", "job/trace0.json", "job/trace2.json"});
  EXPECT_EQ(two.status, 0);
  EXPECT_THAT(two.err, HasSubstr("ranks 1, 3 are missing"));
  const Result one = job.folder.perfhost({"run", "ranks", "job/trace0.json", "--format", "csv"});
  EXPECT_THAT(one.csv().column("wait_ms"), ElementsAre(""));
  EXPECT_THAT(one.err, HasSubstr("ranks 1-3 are missing"));

  job.set(3, data_parallel(1, {}).text(1));
  const Result repeated = job.run("ranks");
  EXPECT_EQ(repeated.status, 1);
  EXPECT_THAT(repeated.err,
              HasSubstr("rank 1 is repeated, in job/trace1.json and in job/trace3.json"));
}

TEST(Ranks, ThatTheTracesDoNotStateComeFromTheFilesNames) {
  const Folder folder;
  for (const int rank : {2, 10}) {
    folder.write(fmt::format("job/rank-{}.json", rank),
                 data_parallel(rank, {.compute_us = rank * 50}).text());
  }
  EXPECT_THAT(folder.perfhost({"run", "ranks", "job", "--format", "csv"})
                  .csv()
                  .where("is_straggler", "true")
                  .column("rank"),
              ElementsAre("10"));
}

TEST(Ranks, FitOneScreenHoweverManyTheyAre) {
  const Job job(
      [](int rank) {
        GpuTrace trace;
        const int spent_us = rank == 777 ? 100 : 600;
        trace.step(1, 0, 1000)
            .work({"gemm", 1, 10, 990 - spent_us})
            .collective("allreduce", 8, 3, 1000 - spent_us, spent_us,
                        R"("Group size":1024,"Process Group Name":"0")");
        return trace;
      },
      1024);
  for (const char* pipeline : {"steps", "ranks", "collectives"}) {
    const Result result = job.run(pipeline, "table");
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_LE(std::ranges::count(result.out + result.err, '\n'), 24) << result.out << result.err;
  }
  EXPECT_THAT(job.run("ranks", "table").out, testing::StartsWith("Rank 777 is the straggler"));
}

// Rank 1 of this recorded job sleeps for 25 ms in `load_batch`, and rank 0 for 2 ms. PyTorch's own
// table gives their three all-reduces 18,254.0 and 92,651.7 us.
TEST(Ranks, OfARealJobShowThePlantedDelay) {
  const Folder folder;
  const std::string traces = sample("pytorch_ddp_rank*");
  const Table ranks = folder.perfhost({"run", "ranks", traces, "--format", "csv"}).csv();
  EXPECT_THAT(ranks.column("is_straggler"), ElementsAre("false", "true"));
  EXPECT_NEAR(ranks.number(0, "wait_ms"), (92.6517 - 18.254) / 3, 1e-4);
  EXPECT_THAT(unwrapped(folder.perfhost({"run", "ranks", traces}).out),
              HasSubstr("its host is in 'load_batch'"));
  const Table collectives =
      folder.perfhost({"run", "collectives", traces, "--format", "csv"}).csv();
  EXPECT_EQ(collectives.number(0, "message_bytes"), 4 * ((1024 * 1025) + (16 * 1025)));
  EXPECT_NEAR(collectives.number(0, "transfer_ms"), 18.254 / 3, 1e-4);
}

TEST(Summary, OfRanksIsPerRankAndStepAndSaysSo) {
  const Job job(with_late(2, {.compute_us = 700}));
  const Result all = job.run("summary");
  const Table device = all.csv().where("scope", "device");
  EXPECT_DOUBLE_EQ(device.where("op", "matmul").sum("per_iteration_ms"), (1 + 1 + 1.7 + 1) / 4);
  EXPECT_THAT(all.err, HasSubstr("these are 4 ranks"));
  const Result by_rank =
      job.folder.perfhost({"run", "summary", "job", "--by", "rank", "--format", "csv"});
  EXPECT_DOUBLE_EQ(
      by_rank.csv().where("scope", "device").where("rank", "2").sum("per_iteration_ms"), 1.9);
  EXPECT_THAT(by_rank.err, HasSubstr("`perfhost run ranks` names it"));
  EXPECT_THAT(job.folder.perfhost({"run", "summary", "job/trace1.json"}).err,
              Not(HasSubstr("ranks")));

  job.set(3, data_parallel(1, {}).text(1));  // two runs of one rank have no common iteration
  EXPECT_THAT(job.run("summary").csv().column("per_iteration_ms"), testing::Each(""));
}

TEST(Collectives, OfAllRanksHaveTheBandwidthOfTheTransferAlone) {
  const Job job(with_late(2, {.compute_us = 700}));
  const Table all = job.run("collectives").csv();
  ASSERT_EQ(all.size(), 1);
  EXPECT_EQ(all.text(0, "op"), "all_reduce");
  EXPECT_EQ(all.number(0, "message_bytes"), 1e6);
  EXPECT_EQ(all.number(0, "group_size"), 4);
  EXPECT_EQ(all.number(0, "calls"), 2);
  EXPECT_DOUBLE_EQ(all.number(0, "time_ms"), (0.9 + 0.9 + 0.2 + 0.9) / 4);
  EXPECT_DOUBLE_EQ(all.number(0, "transfer_ms"), 0.2);
  EXPECT_DOUBLE_EQ(all.number(0, "algbw_gbps"), 5);
  EXPECT_DOUBLE_EQ(all.number(0, "busbw_gbps"), 7.5);

  const Result one = job.folder.perfhost({"run", "collectives", "job/trace0.json"});
  EXPECT_THAT(unwrapped(one.out), HasSubstr("so the rates are lower bounds"));
}

std::string tensors(std::string_view dims, std::string_view types) {
  return fmt::format(R"("Input Dims":[{}],"Input type":[{}])", dims, types);
}

TEST(Collectives, TakeKindAndSizeFromTheBestSourceThatATraceHas) {
  GpuTrace trace;
  trace.collective("_allgather_base", 100, 0, 10, 90)
      .call(
          "record_param_comms", 100, 10,
          R"("Collective name":"_reduce_scatter_base","In msg nelems":800,"Out msg nelems":100,"dtype":"BFloat16","Group size":8)")
      .work({"ncclDevKernel_Generic", 102, 110, 80})
      .call("c10d::alltoall_base_", 200, 10)
      .annotation("nccl:all_to_all", 201, 8, tensors("[3,5]", R"("long int")"))
      .work({"ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t", 202, 210, 70})
      .call("c10d::_allgather_base_", 300, 10, tensors("[64],[16]", R"("float","float")"))
      .annotation("nccl:_all_gather_base", 301, 8, tensors("[16]", R"("float")"))
      .work({"ncclKernel_AllGather", 302, 310, 60})
      .call("vllm::all_reduce", 400, 10, tensors("[4,8],[]", R"("c10::Half","")"))
      .work({"Memcpy DtoD (Device -> Device)", 402, 405, 2})
      .work({"multimem_all_reduce_kernel", 404, 410, 50})
      .work({"void vllm::cross_device_reduce_1stage", -1, 500, 40})
      .work({"ncclKernel_SendRecv", -1, 600, 30});
  const Table all = trace.run("collectives").csv();
  EXPECT_THAT(all.column("op"),
              ElementsAre("all_gather", "reduce_scatter", "all_to_all", "all_gather", "all_reduce",
                          "communication", "communication"));
  EXPECT_THAT(all.column("message_bytes"), ElementsAre("1600", "1600", "120", "256", "64", "", ""));
  EXPECT_THAT(all.column("group_size"), ElementsAre("4", "8", "", "", "", "", ""));
  EXPECT_DOUBLE_EQ(all.number(1, "busbw_gbps"), 1600 / 80e3 * 7 / 8);
  EXPECT_EQ(all.text(2, "busbw_gbps"), "");
  const Table device =
      trace.run("summary", {"--by", "category", "--format", "csv"}).csv().where("scope", "device");
  EXPECT_THAT(device.column("category"), ElementsAre("communication", "data_movement"));
  EXPECT_DOUBLE_EQ(device.number(0, "total_ms"), 0.42);
}

TEST(Collectives, ComeFromATableTooAndNeverFromNothing) {
  const Table table =
      Folder()
          .perfhost({"run", "collectives", "-", "--format", "csv"},
                    "op,message_bytes,group_size,calls,time_ms\nall_reduce,8000000,8,20,0.5\n")
          .csv();
  EXPECT_EQ(table.number(0, "calls"), 20);
  EXPECT_DOUBLE_EQ(table.number(0, "busbw_gbps"), 16 * 1.75);

  const Result none = GpuTrace().work({"gemm", 0, 10, 10}).run("collectives");
  EXPECT_EQ(none.status, 1);
  EXPECT_THAT(none.err, HasSubstr("has no communication"));
}

}  // namespace perfhost::test::ranks_test
