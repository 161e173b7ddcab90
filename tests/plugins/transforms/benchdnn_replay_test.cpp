#include "support/run.hpp"

namespace perfhost::test::benchdnn_replay_test {

const std::string played = "0.00545247";
const std::string stand_in =
    "program = '" + source_path("tests/plugins/transforms/benchdnn_stand_in.sh") + "'\n";

Result replay(const Folder& folder, const Words& problems, const std::string& keys,
              const Words& environment = {}) {
  std::string log;
  for (const std::string& problem : problems) {
    log +=
        "onednn_verbose,v1,primitive,exec,cpu,reorder,jit,undef,src:f32::blocked:a::f0 "
        "dst:s8::blocked:a::f0,,," +
        problem + ",1\n";
  }
  folder.write("p.toml",
               stage("onednn_parser") + stage("benchdnn_replay", keys) + stage("csv_sink"));
  return folder.perfhost({"run", "p.toml", "-"}, log, environment);
}

std::string call(const std::string& problem) {
  return "--reorder --mode=P --reset --allow-enum-tags-only=0 --engine=cpu --sdt=f32 --ddt=s8 "
         "--stag=a --dtag=a --strides=: " +
         problem + " \n";
}

TEST(BenchdnnReplay, RunsEachProblemOnceAndQuietly) {
  const Folder folder;
  const Result result = replay(folder, {"1", "9", "1"}, stand_in, {"ONEDNN_VERBOSE=1"});
  EXPECT_THAT(result.csv().column("replay_ms"), ElementsAre(played, played, played));
  EXPECT_EQ(folder.read("calls.txt"), call("1") + call("9"));
}

TEST(BenchdnnReplay, SkipCrashHangAndFailureAreNullAndCounted) {
  const Result result = replay(Folder(), {"2", "3", "4", "5", "1"}, stand_in + "timeout_s = 2");
  EXPECT_THAT(result.csv().column("replay_ms"), ElementsAre("", "", "", "", played));
  EXPECT_THAT(
      result.err,
      HasSubstr("4 of 5 problems have no time (1 skipped; 1 crashed; 1 timed out; 1 failed)"));
}

TEST(BenchdnnReplay, LogTextNeverBecomesAnOption) {
  const Folder folder;
  const Result result =
      replay(folder, {"--batch=x", "1 --mode=C", "$(touch x)", "-v9", "1"}, stand_in);
  EXPECT_THAT(result.csv().column("replay_ms"), ElementsAre("", "", "", "", played));
  EXPECT_EQ(folder.read("calls.txt"), call("1"));
}

TEST(BenchdnnReplay, CacheSparesWhatWasMeasured) {
  const Folder folder;
  const std::string keys = stand_in + "cache = 'kept/times'";
  replay(folder, {"1", "2"}, keys);
  EXPECT_THAT(replay(folder, {"1", "2"}, keys).csv().column("replay_ms"), ElementsAre(played, ""));
  EXPECT_EQ(folder.read("calls.txt"), call("1") + call("2") + call("2"));
}

TEST(BenchdnnReplay, LeavesAFileThatIsNoCacheAlone) {
  const Folder folder;
  folder.write("notes", "mine\n");
  EXPECT_EQ(replay(folder, {"1"}, stand_in + "cache = 'notes'").status, 2);
  EXPECT_EQ(folder.read("notes"), "mine\n");
}

TEST(BenchdnnReplay, WithoutBenchdnnSaysHowToGetIt) {
  const Folder folder;
  const Result result = replay(folder, {"1"}, "", {"PATH=" + build_path("bin")});
  EXPECT_EQ(result.csv().text(0, "replay_ms"), "");
  EXPECT_THAT(result.err, HasSubstr("benchdnn is not on PATH"));
  EXPECT_EQ(replay(folder, {"1"}, "program = './absent'").status, 2);
}

}  // namespace perfhost::test::benchdnn_replay_test
