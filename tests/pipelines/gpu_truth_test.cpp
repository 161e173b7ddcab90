// Public traces, against the figures of an independent program in their TRUTH.tsv.

#include <map>
#include <perfhost/text.hpp>

#include "support/gpu_job.hpp"

namespace perfhost::test::gpu_truth_test {

using Figures = std::map<std::string, double>;

std::string path_of(std::string_view file) {
  return shared("data/public/gpu_traces/") + std::string(file);
}

Figures truth_of(std::string_view file) {
  const Table rows = Table(read_file(path_of("TRUTH.tsv")), '\t')
                         .where("file", file)
                         .where("produced by", "gpu_truth.py");
  Figures figures;
  for (std::size_t row = 0; row < rows.size(); ++row)
    figures[rows.text(row, "figure")] = rows.number(row, "value");
  return figures;
}

Result run(const char* pipeline, const std::string& path, Words flags = {}) {
  flags.insert(flags.begin(), {"run", pipeline, path, "--format", "csv"});
  return Folder().perfhost(flags);
}

Table device_summary(const std::string& path, const char* by) {
  return run("summary", path, {"--by", by}).csv().where("scope", "device");
}

class GpuTruth : public testing::TestWithParam<const char*> {};

TEST_P(GpuTruth, HoldsForTheWholeTrace) {
  SKIP_WITHOUT_SHARED();
  Figures truth = truth_of(GetParam());
  const Table whole = run("steps", path_of(GetParam()), {"--whole"}).csv();
  ASSERT_EQ(whole.size(), 1);
  truth["idle_other_ms"] += truth.at("idle_no_launch_ms");
  for (const auto& [column, figure] : {std::pair{"step_ms", "device_span_ms"},
                                       {"compute_ms", "compute_ms"},
                                       {"exposed_comm_ms", "exposed_comm_ms"},
                                       {"exposed_copy_ms", "exposed_memcpy_ms"},
                                       {"idle_ms", "idle_ms"},
                                       {"comm_ms", "comm_ms"},
                                       {"idle_host_ms", "idle_host_wait_ms"},
                                       {"idle_gap_ms", "idle_short_gap_ms"},
                                       {"idle_other_ms", "idle_other_ms"},
                                       {"idle_unknown_ms", "idle_no_launch_ms"}}) {
    EXPECT_NEAR(whole.number(0, column), truth.at(figure), 1e-6) << column;
  }
}

TEST_P(GpuTruth, HoldsForCollectives) {
  SKIP_WITHOUT_SHARED();
  const Figures truth = truth_of(GetParam());
  const Result result = run("collectives", path_of(GetParam()));
  EXPECT_EQ(result.status, truth.at("comm_ms") == 0 ? 1 : 0);
  for (const auto& [kind, op] : {std::pair<std::string, const char*>{"allreduce", "all_reduce"},
                                 {"custom_allreduce", "all_reduce"},
                                 {"allgather", "all_gather"},
                                 {"alltoall", "all_to_all"},
                                 {"broadcast", "broadcast"}}) {
    if (!truth.contains(kind + "_kernels")) continue;
    const Table rows = result.csv().where("op", op);
    EXPECT_EQ(rows.sum("calls"), truth.at(kind + "_kernels")) << op;
    EXPECT_NEAR(rows.sum("total_ms"), truth.at(kind + "_ms"), 1e-6) << op;
    const auto bytes = truth.find(kind + (kind == "allgather" ? "_out_bytes" : "_in_bytes"));
    if (bytes != truth.end()) {
      EXPECT_EQ(rows.sum("message_bytes", "calls"), bytes->second) << op;
    }
  }
}

TEST_P(GpuTruth, HoldsForModulesPassesAndSteps) {
  SKIP_WITHOUT_SHARED();
  const Table device =
      run("records", path_of(GetParam()),
          {"--columns", "scope,module_type,training_pass,iteration,op,time_ms,bytes"})
          .csv()
          .where("scope", "device");
  const std::map<std::string, const char*> passes{{"phase_forward_and_other_ms", "forward"},
                                                  {"phase_backward_ms", "backward"},
                                                  {"phase_optimizer_ms", "optimizer"},
                                                  {"phase_no_launch_ms", ""}};
  std::map<int, double> steps_ms;
  for (const auto& [figure, value] : truth_of(GetParam())) {
    const std::string key(cut(cut(figure, '[').after, ']').before);
    if (figure.starts_with("step_device_sum_ms")) steps_ms[std::stoi(key)] = value;
    if (figure.starts_with("module_self_ms")) {
      EXPECT_NEAR(device.where("module_type", key).sum("time_ms"), value, 1e-6) << figure;
    } else if (passes.contains(figure)) {
      EXPECT_NEAR(device.where("training_pass", passes.at(figure)).sum("time_ms"), value, 1e-6)
          << figure;
    } else if (figure == "device_sum_ms") {
      EXPECT_NEAR(device.sum("time_ms"), value, 1e-6);
    }
  }
  for (int iteration = 0; const auto& [number, ms] : steps_ms) {
    EXPECT_NEAR(device.where("iteration", std::to_string(++iteration)).sum("time_ms"), ms, 1e-6)
        << "step " << number;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Public, GpuTruth,
    testing::Values("a100_ddp_rank0_of_2.json.gz", "a100_event_sync.json.gz",
                    "b200_vllm_tp8_eager.json.gz", "h100_qwen_forward.json.gz",
                    "mi300_inductor_block.json.gz", "mi300_qwen_forward.json.gz",
                    "mi300_sglang_decode_graph.json.gz", "mi300_sglang_prefill.json.gz",
                    "rocm_vllm_piecewise_graph.json.gz", "sampled_128_ranks/rank0.json.gz",
                    "sampled_128_ranks/rank1.json.gz", "v100_dlrm_8_ranks/rank0.json.gz",
                    "v100_dlrm_8_ranks/rank1.json.gz", "v100_dlrm_8_ranks/rank2.json.gz",
                    "v100_dlrm_8_ranks/rank3.json.gz", "v100_dlrm_8_ranks/rank4.json.gz",
                    "v100_dlrm_8_ranks/rank5.json.gz", "v100_dlrm_8_ranks/rank6.json.gz",
                    "v100_dlrm_8_ranks/rank7.json.gz", "v100_graph_inside_op.json.gz"),
    [](const auto& each) {
      std::string name(cut(each.param, '.').before);
      std::ranges::replace(name, '/', '_');
      return name;
    });

TEST(PublicRanks, HaveTheWaitsOfTheirCommonClock) {
  SKIP_WITHOUT_SHARED();
  const Table truth(read_file(path_of("TRUTH.tsv")), '\t');
  const Table ranks = run("ranks", path_of("v100_dlrm_8_ranks")).csv();
  ASSERT_EQ(ranks.size(), 8);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const Table own = truth.where("file", fmt::format("v100_dlrm_8_ranks/rank{}.json.gz", rank));
    // The collectives end up to 7 us apart.
    EXPECT_NEAR(ranks.number(rank, "wait_ms") * 1000,
                own.where("figure", "wait_for_others_us").number(0, "value"), 15);
    EXPECT_EQ(ranks.number(rank, "arrived_last"),
              own.where("figure", "arrived_last").number(0, "value"));
  }
  EXPECT_THAT(ranks.where("is_straggler", "true").column("rank"), ElementsAre("7"));
  EXPECT_THAT(run("ranks", path_of("sampled_128_ranks")).err, HasSubstr("error: "));
}

TEST(PublicTraces, HaveTheRateOfTheirSlowestAllReduce) {
  SKIP_WITHOUT_SHARED();
  // 6,637,568 floats take 2160.803, 2417.184 and 2636.669 us in the three steps.
  const Table row = run("collectives", path_of("a100_ddp_rank0_of_2.json.gz"))
                        .csv()
                        .where("message_bytes", "26550272");
  EXPECT_NEAR(row.number(0, "min_algbw_gbps"), 10.07, 0.005);
  EXPECT_NEAR(row.number(0, "busbw_gbps"), 3 * 26550272 / (2160.803 + 2417.184 + 2636.669) / 1e3,
              1e-9);
}

TEST(PublicTraces, OfServersHaveOneStepAndFewKernelsOfNoCategory) {
  SKIP_WITHOUT_SHARED();
  for (const char* file : {"b200_vllm_tp8_eager.json.gz", "mi300_sglang_decode_graph.json.gz",
                           "mi300_sglang_prefill.json.gz", "rocm_vllm_piecewise_graph.json.gz",
                           "../pytorch/rocm_vllm_graph_replay.json.gz"}) {
    const Table device = device_summary(path_of(file), "category");
    EXPECT_LT(device.where("category", "other").sum("share_pct"), 10) << file;
    EXPECT_THAT(device.column("iterations"), testing::Each("1")) << file;
  }
}

TEST(PublicTraces, WhoseHostRunsAheadHaveWholeSteps) {
  SKIP_WITHOUT_SHARED();
  const Result layers =
      run("layers", shared("data/public/pytorch/mi300_resnet_train.json.gz"), {"--warmup", "0"});
  EXPECT_THAT(layers.err, HasSubstr("device: 3 iterations of 436 records"));
  const Table device = layers.csv().where("scope", "device");
  EXPECT_NEAR(device.sum("time_ms"), 22.75, 0.25);
  EXPECT_NEAR(device.number(0, "wall_ms"), 19, 0.5);
}

}  // namespace perfhost::test::gpu_truth_test
