#include <perfhost/text.hpp>

#include "support/run.hpp"

namespace perfhost::test::verbose_converter_test {

const std::string copy =
    ",cpu,reorder,jit,undef,src_f32::blocked:ab:f0 dst_s8::blocked:ba:f0,"
    "attr-scratchpad:user attr-post-ops:sum:2 attr-oscale:0:0.1 ,,4x8,";
const std::string relu =
    ",cpu,eltwise,jit,forward_inference,data_f32::blocked:a:f0,,alg:eltwise_relu alpha:0 beta:0,8,";
const std::string log = "onednn_verbose,create:cache_miss" + copy + "4\nonednn_verbose,exec" +
                        copy + "0.5\nonednn_verbose,exec" + copy + "0.5\ndnnl_verbose,exec" + relu +
                        "3\nonednn_verbose,create_nested:cache_hit" + relu + "0\n";
const std::string figures = ",ncalls,time(ms),overall%,agg_ncalls(avg),agg_time(ms),agg_overall%\n";
const std::string executions = "Event: exec\nprim_kind" + figures +
                               "eltwise,1,3.00,75.00,1.00,3.00,75.00\n"
                               "reorder,2,1.00,25.00,1.50,4.00,100.00\n";
const std::string creations =
    "Event: create\nprim_kind" + figures + "reorder,1,4.00,100.00,1.00,4.00,100.00\n";

Result convert(Words flags, const Folder& folder = Folder()) {
  flags.insert(flags.begin(), {"run", "verbose_converter"});
  return folder.perfhost(flags, log);
}

TEST(VerboseConverter, BreakdownHasATableForEachEventInTheOrderGiven) {
  EXPECT_EQ(convert({"-g", "breakdown", "-k", "prim_kind"}).out, executions + creations);
  EXPECT_EQ(
      convert({"-g", "breakdown", "-k", "prim_kind", "-e", "create_nested", "create", "exec"}).out,
      "Event: create_nested\nprim_kind" + figures + "eltwise,1,0.00,100.00,1.00,0.00,100.00\n" +
          creations + executions);
}

TEST(VerboseConverter, BreakdownRespellsItsKeys) {
  EXPECT_THAT(
      convert({"-g", "breakdown"}).out,
      HasSubstr("\ncpu,reorder,jit,undef,src:f32::blocked:ab::f0 dst:s8::blocked:ba::f0,"
                "attr-oscale:0:f32 attr-post-ops:sum:2.0 attr-scratchpad:user,,4x8,2,1.00,"));
}

TEST(VerboseConverter, AFileKeepsEveryTable) {
  const Folder folder;
  convert({"-g", "breakdown", "-k", "prim_kind", "-o", "a"}, folder);
  convert({"-g", "breakdown", "-k", "prim_kind", "-o", "b", "-s", "True"}, folder);
  EXPECT_EQ(folder.read("a"), executions + creations);
  EXPECT_EQ(folder.read("b.all"), executions + creations);
}

TEST(VerboseConverter, SplitFalseMeansFalse) {
  const Result plain =
      convert({"-s", "False", "-p", "oneDNN", "-v", "1", "-i", "stdin", "-o", "stdout"});
  EXPECT_THAT(plain.out, testing::StartsWith("--reorder --reset ")) << plain.err;
  EXPECT_EQ(split(trim(plain.out), '\n').size(), 4U);
  EXPECT_THAT(convert({"-s", "True"}).out, testing::StartsWith("--reorder\n--reset "));
  EXPECT_EQ(split(trim(convert({"--unique"}).out), '\n').size(), 2U);
}

TEST(VerboseConverter, DumpsAnObjectForEachRecord) {
  const std::string out = convert({"-a", "dumpIR", "-e", "exec"}).out;
  EXPECT_EQ(split(trim(out), '\n').size(), 3U);
  EXPECT_THAT(out, HasSubstr(R"("prim_kind":"eltwise")"));
}

TEST(VerboseConverter, RefusesAnUnknownKey) {
  const Result result = convert({"-g", "breakdown", "-k", "prim_knd"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("prim_kind"));
}

TEST(VerboseConverter, BreakdownIsByteIdenticalToUpstreams) {
  SKIP_WITHOUT_SHARED();
  int compared = 0;
  for (const std::string& path : files_in(shared("data/expected"))) {
    std::string_view name = cut_last(cut_last(path, '/').after, '.').before;
    if (!consume(name, "breakdown.")) continue;
    const auto [recording, keys] = cut_last(name, '.');
    Words flags{"-i", shared("data/recorded/" + std::string(recording) + ".log"), "-g",
                "breakdown"};
    if (keys != "default") {
      flags.emplace_back("-k");
      for (const std::string_view key : split(keys, '+')) flags.emplace_back(key);
    }
    EXPECT_EQ(convert(flags).out, read_file(path)) << path;
    ++compared;
  }
  EXPECT_GT(compared, 0);
}

}  // namespace perfhost::test::verbose_converter_test
