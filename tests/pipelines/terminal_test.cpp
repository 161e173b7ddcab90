// What a person sees first.
#include <perfhost/text.hpp>
#include <set>

#include "support/gpu_job.hpp"

namespace perfhost::test::terminal_test {

constexpr std::size_t screen_lines = 40;
const std::string h200 = sample("pytorch_training_h200.json.gz");

std::size_t count_of(std::string_view part, std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

/// Both streams of `perfhost WORDS`.
std::string on_terminal(const std::string& words) {
  return Folder()
      .shell("NO_COLOR=1 TERM=dumb script -qec 'stty cols 100; perfhost " + words + "' /dev/null")
      .out;
}

TEST(Program, ShowsHelpWithoutWordsAndTheOverviewForALog) {
  const Result bare = Folder().perfhost({});
  EXPECT_EQ(bare.status, 0);
  EXPECT_THAT(bare.out, HasSubstr("run PIPELINE"));
  const std::string overview = Folder().perfhost({h200}).out;
  EXPECT_THAT(overview, testing::StartsWith("A step takes"));
  for (const char* part : {"aten::convolution_backward", "host_bound", "perfhost run"})
    EXPECT_THAT(overview, HasSubstr(part));
  EXPECT_LE(count_of("\n", overview), 32);
  const Result slip = Folder().perfhost({"lsit"});
  EXPECT_EQ(slip.status, 2);
  EXPECT_THAT(slip.err, HasSubstr("list"));
}

TEST(Overview, TakesEverySample) {
  for (const std::string& path : files_in(source_path("pipelines/samples"))) {
    if (contains(path, "snapshot")) continue;
    const Result result = Folder().perfhost({path});
    EXPECT_EQ(result.status, 0) << path << result.err;
    EXPECT_LE(count_of("\n", result.out), screen_lines) << path;
  }
}

TEST(Overview, TakesALogWithoutStepsAsItsFindingsDo) {
  const GpuTrace trace = GpuTrace().call("set_up", 0, 9000).work({"gemm", 8990, 9000, 1000});
  const std::string overview = trace.run("overview", {}).out;
  EXPECT_THAT(overview, testing::StartsWith("The recorded work spans 10.0 ms: 10% compute"));
  EXPECT_THAT(overview, testing::ContainsRegex("host_bound +8.99 ms"));
}

TEST(Summary, PutsTheTimeOfAStepBeforeEarlierWork) {
  GpuTrace trace;
  trace.step(1, 0, 6000).work({"earlier", -1, 0, 5000}).work({"gemm", 10, 5000, 1000});
  const std::string table = trace.run("summary", {"--by", "name"}).out;
  EXPECT_LT(table.find("gemm"), table.find("earlier"));
}

TEST(Notes, AreFewOnATerminalAndNameTheInputOnce) {
  const std::string command = "run layers " + sample("pytorch_training.json.gz") + " --cores 1";
  const std::string all = on_terminal(command + " --verbose");
  EXPECT_EQ(count_of("pytorch_training.json.gz", all), 1);
  ASSERT_GT(count_of("note: ", all), 2) << all;
  const std::string usual = on_terminal(command);
  EXPECT_EQ(count_of("note: ", usual), 2);
  EXPECT_THAT(usual, HasSubstr("--verbose shows"));
  EXPECT_EQ(count_of("note: ", Folder().shell("perfhost " + command).err), count_of("note: ", all));
}

TEST(Summary, ShowsWhatWasAskedForAndThePartsThatDiffer) {
  std::string log = "op,native_op,name,time_ms\n";
  for (int layer = 0; layer < 8; ++layer)
    log +=
        fmt::format("matmul,FusedGemm,/{0}/layer.{1}/{0}/MatMul,1\n", std::string(60, 'a'), layer);
  const auto table = [&](const char* by) {
    return Folder().perfhost({"run", "summary", "-", "--by", by}, log + "add,,,1\n").out;
  };
  EXPECT_THAT(table("op,native_op"), HasSubstr("FusedGemm"));
  EXPECT_THAT(table("name"), HasSubstr("(none)"));
  std::set<std::string> labels;
  for (const std::string names = table("name"); const std::string_view line : split(names, '\n')) {
    if (contains(line, "11.1%")) labels.emplace(line);
  }
  EXPECT_EQ(labels.size(), 9);
}

TEST(Roofline, TellsKernelsApartAndSaysWhatItsTotalCovers) {
  const std::string table = Folder()
                                .perfhost({"run", "roofline", "-", "--device", "h100"},
                                          "op,shape,dtype,engine,time_ms\n"
                                          "convolution,mb1_ic8oc8_iw8ow8kw1sw1dw0pw0,f16,gpu,1\n"
                                          "convolution,mb1_ic8oc8_iw8ow8kw1sw1dw0pw0,f32,gpu,1\n"
                                          "mystery,,,gpu,6\n")
                                .out;
  for (const char* part : {"f16", "f32", "covers 25.0% of the time"})
    EXPECT_THAT(table, HasSubstr(part));
}

TEST(Layers, FoldsOverheadIntoOneRow) {
  const std::string table =
      Folder().perfhost({"run", "layers", sample("pytorch_training.json.gz"), "--top", "0"}).out;
  EXPECT_EQ(count_of("overhead", table), 1);
  EXPECT_THAT(table, Not(HasSubstr("aten::empty")));
}

TEST(NewUsersQuestions, AreAnsweredOnTheFirstScreen) {
  SKIP_WITHOUT_SHARED();
  const std::string traces = shared("data/public/gpu_traces/");
  const std::string qwen = traces + "h100_qwen_forward.json.gz";
  for (const auto& [command, answer] : std::vector<std::pair<std::string, std::string>>{
           {traces + "b200_vllm_tp8_eager.json.gz", "waits for the host"},
           {"run ranks " + traces + "v100_dlrm_8_ranks", "Rank 7 is the straggler"},
           {"run summary " + qwen + " --by module_type", "Qwen2Attention"},
           {"run compare " + qwen + " " + traces + "mi300_qwen_forward.json.gz",
            "largest changes"}}) {
    const std::string screen = on_terminal(command);
    EXPECT_THAT(screen, HasSubstr(answer));
    EXPECT_LE(count_of("\n", screen), screen_lines) << screen;
  }
}

}  // namespace perfhost::test::terminal_test
