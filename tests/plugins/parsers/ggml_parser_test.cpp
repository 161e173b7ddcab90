#include "support/run.hpp"

namespace perfhost::test::ggml_parser_test {

const std::string work = stage("gemm_shape_extractor");
const std::string cases = read_file(sample("ggml_backend_ops.log"));
const std::string vulkan = read_file(sample("ggml_vulkan.log"));

std::string block(const std::string& rows) {
  return "Vulkan Timings:\n" + rows + "\nTotal time: 1 us.\n";
}

TEST(Ggml, CountsQuantisedWeightsByTheirTrueBytes) {
  const Table rows = run_on_text(stage("auto") + work, cases).csv();
  ASSERT_EQ(rows.size(), 7U);
  EXPECT_EQ(rows.sum("calls"), 7);
  EXPECT_EQ(rows.number(0, "bytes"), 3 * 4096 * 512 * 4);
  EXPECT_EQ(rows.number(1, "flops"), 2 * 16416 * 128 * 8 * 4);
  EXPECT_EQ(rows.number(3, "bytes"), (4096 * 14336 / 256 * 144) + (4 * (14336 + 4096)));
  EXPECT_EQ(rows.number(5, "flops"), 2 * 768 * 4 * 2048 * 8);
  EXPECT_EQ(rows.text(5, "work_accuracy"), "upper_bound");
  EXPECT_EQ(rows.number(6, "flops"), 2 * 8 * 4 * 4096 * (64 + 64));
}

TEST(Ggml, KeepsBackendsApartAndNamesAKilledCase) {
  const std::string add = "  ADD(type=f32,ne=[4,1,1,1]): ";
  const std::string timed = add + "9 runs - 2,50 us/run - 1 kB/run - 1 GB/s\n";
  const Result result =
      run_on_text(stage("auto"), "Backend 1/2: CUDA0\n" + timed + add +
                                     "not supported\nBackend 2/2: CPU\n" + timed + add + "\n");
  EXPECT_THAT(result.csv().column("scope"), ElementsAre("CUDA0", "CPU"));
  EXPECT_THAT(result.csv().column("engine"), ElementsAre("gpu", "cpu"));
  EXPECT_EQ(result.csv().number(0, "time_ms"), 0.0025);
  EXPECT_THAT(result.err, HasSubstr("case without a time"));
  EXPECT_THAT(result.err, Not(HasSubstr("quantised")));
}

TEST(Ggml, KeepsPromptsAndTokensApartWithoutTheirWarmUp) {
  const Table rows = run_on_text(stage("auto") + work, vulkan).csv();
  const Table prompt = rows.where("scope", "prompt of 32");
  const Table token = rows.where("scope", "token");
  EXPECT_EQ(prompt.size() + token.size(), rows.size());
  EXPECT_NEAR(prompt.sum("time_ms", "calls"), 372.931, 0.002);
  EXPECT_NEAR(token.sum("time_ms", "calls"), 19.4736 + 23.3763 + 24.4192, 0.002);
  EXPECT_EQ(token.text(0, "iterations"), "3");
  // By hand, from the model's sizes.
  EXPECT_EQ(prompt.sum("flops", "calls"), 81'133'568);
  EXPECT_EQ(token.sum("flops", "calls"), 3 * 3'932'160);
  const Table all = run_on_text(stage("auto", "keep_warmup = true"), vulkan).csv();
  EXPECT_NEAR(all.where("scope", "token/warm-up").sum("time_ms", "calls"), 1402.94, 0.01);
}

TEST(Ggml, TakesAGrowingCacheForTheSameGraph) {
  const auto with_keys = [](const std::string& keys) {
    return block("FLASH_ATTN_EXT dst(64,4,1,1),  q(64,1,4,1),  k(64," + keys + ",2,1),  v(64," +
                 keys +
                 ",2,1),  m(256,64,1,1): 2 x 5 us = 10 us\n"
                 "MUL_MAT_VEC q4_0 m=8 n=1 k=32: 1 x 1 us = 1 us");
  };
  const Table rows =
      run_on_text(stage("auto") + work, with_keys("256") + with_keys("256") + with_keys("512"))
          .csv();
  EXPECT_THAT(rows.column("scope"), testing::Each("token"));
  EXPECT_EQ(rows.where("op", "sdpa").sum("flops"), 2 * 4 * (256 + 512) * (64 + 64));
}

TEST(Ggml, ReadsExpertsJointRowsAndTheFirstForm) {
  const Result result =
      run_on_text(stage("auto") + work,
                  "Vulkan Timings:\nMUL_MAT_ID_VEC q8_0 m=16 n=2 k=32 n_expert=8: 1 x 1 us\n"
                  "MUL_MAT f16 m=4 n=4 k=4, ADD: 1 x 3 us\nMUL_MAT_VEC m=8 k=32: 2 x 7 ms\n");
  const Table rows = result.csv();
  EXPECT_THAT(rows.column("flops"), ElementsAre("2048", "", "512"));
  EXPECT_EQ(rows.number(0, "bytes"), (2 * 16 * 34) + (4 * 2 * (32 + 16)));
  EXPECT_EQ(rows.number(2, "time_ms"), 0.007);
  EXPECT_THAT(result.err, HasSubstr("'token' ran only once"));
}

TEST(Ggml, LeavesOutABlockThatIsCut) {
  const Result result = run_on_text(stage("auto"), vulkan.substr(0, vulkan.rfind("ROPE: ")));
  EXPECT_EQ(result.csv().where("scope", "token").text(0, "iterations"), "2");
  EXPECT_THAT(result.err, HasSubstr("cut short"));
  EXPECT_THAT(run_on_text(stage("auto"), vulkan).err, Not(HasSubstr("warning")));
}

}  // namespace perfhost::test::ggml_parser_test
