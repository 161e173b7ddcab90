// The pack of `perfhost new-plugin pack`, whose files are those of docs/packs.md.
#include "acme.hpp"

namespace perfhost::test::packs_test {

using testing::Each;

class Pack : public testing::Test, public Folder {
 protected:
  Pack() { perfhost({"new-plugin", "pack", "acme"}); }

  Result with_pack(const Words& words) const {
    return perfhost(words, {}, {"PERFHOST_PATH=" + path("acme")});
  }
  Result run(const std::string& pipeline, const std::string& log = "acme/sample.log") const {
    return with_pack({"run", pipeline, log, "--format", "csv"});
  }
};

// 256 signals of 4,099 points, read and written as two f32 each, at 800 GB/s.
constexpr double odd_fft_ideal_ms = 256.0 * 4099 * 16 / 800e6;

TEST_F(Pack, GivesAFormatADeviceAndWorkToTheRoofline) {
  const Result result = run("roofline");
  EXPECT_THAT(result.err, HasSubstr("assuming acme-one (--device) for 'ACME One' from the log"));
  const Table fft = result.csv().where("shape", "256x4096");
  EXPECT_EQ(fft.number(0, "flops"), 5 * 256 * 4096 * 12);
  EXPECT_EQ(fft.number(0, "peak_gflops"), 20'000);
  EXPECT_NEAR(fft.number(0, "efficiency_pct"), 100 * (256.0 * 4096 * 16 / 800e6) / 0.02575, 1e-6);
}

TEST_F(Pack, HasARuleThatClaimsItsLayers) {
  const Table findings = run("advise").csv();
  EXPECT_THAT(findings.column("rule"), ElementsAre("slow_fft", "far_from_roof"));
  EXPECT_THAT(findings.text(1, "shapes"), Not(HasSubstr("256x4099")));
  EXPECT_NEAR(findings.number(0, "ms_at_stake"), 0.4 - odd_fft_ideal_ms, 1e-9);
  EXPECT_EQ(findings.text(0, "shapes"), "256x4099");
  const Result skipped =
      with_pack({"run", "advise", "acme/sample.log", "--format", "csv", "--skip", "slow_fft"});
  EXPECT_EQ(skipped.csv().where("rule", "slow_fft").size(), 0U);
  EXPECT_THAT(skipped.out, HasSubstr("256x4099"));
  EXPECT_EQ(with_pack({"run", "report", "acme/sample.log", "-o", "r.html"}).status, 0);
  EXPECT_THAT(read("r.html"), HasSubstr("Pad the signals to a power of two."));
}

TEST_F(Pack, HasARuleThatIsSilentOnFastLayers) {
  write("fast.log", "ACME fft 256x4096 took 25 us\n");
  EXPECT_THAT(run("advise", "fast.log").out, Not(HasSubstr("slow_fft")));
}

TEST_F(Pack, IsFoundWhereItsInstallRulesPutIt) {
  EXPECT_EQ(perfhost({"run", "summary", "acme/sample.log"}).status, 1);
  const Result result = shell(
      "cmake -S acme -B b >&2 && cmake --install b --prefix home/.local >&2 && "
      "HOME=$PWD/home XDG_DATA_HOME= perfhost run advise acme/sample.log --format csv");
  EXPECT_EQ(result.csv().text(0, "rule"), "slow_fft");
}

TEST_F(Pack, IsFoundWithoutLoadingTheStagesThatTheRunDoesNotUse) {
  const Result result = perfhost({"run", "summary", "acme/sample.log"}, {},
                                 {"PERFHOST_PATH=" + path("acme"), "LD_DEBUG=files"});
  EXPECT_THAT(result.err, HasSubstr("/onednn_parser.so"));
  EXPECT_THAT(result.err, Not(HasSubstr("/html_sink.so")));
  EXPECT_THAT(result.err, Not(HasSubstr("/advisor.so")));
}

TEST_F(Pack, GoesOnWithoutItsBrokenFilesAndListsThem) {
  write("acme/formats/open.toml", "format = 1\npattern = '(?P<op>'\n");
  write("acme/devices/empty.toml", "engine = 3\n");
  write("acme/pipelines/mine.toml", "[[stage\n");
  write("acme/pipelines/work/bad.toml", stage("custom_work", "name = 'x'\nflops = '2 * nothing'"));
  write("acme/pipelines/advice/cut.toml", "[[stage]]\nuse = 'advice_r");
  write("acme/plugins/text.so", "no library");
  const Result result = run("advise");
  EXPECT_EQ(result.csv().text(0, "rule"), "slow_fft");
  expect_said(result, 0,
              {"open.toml:2: the pattern is no regular expression",
               "goes on without " + path("acme/pipelines/work/bad.toml"),
               "goes on without " + path("acme/pipelines/advice/cut.toml")});
  expect_said(with_pack({"run", "roofline", "acme/sample.log", "--device", "empty"}), 2,
              {"empty.toml"});
  const std::string list = with_pack({"list"}).out;
  const std::string unused = list.substr(list.find("Files that are not used"));
  for (const char* file :
       {"open.toml", "empty.toml", "mine.toml", "bad.toml", "cut.toml", "text.so"})
    EXPECT_THAT(unused, HasSubstr(file));
  EXPECT_THAT(unused, Not(HasSubstr("acme-")));
}

TEST_F(Pack, ShadowsWhatIsShippedAndSaysSo) {
  write("acme/pipelines/summary.toml", stage("auto") + csv_sink("'library'"));
  write("acme/devices/h100.toml",
        "format = 2\nengine = 'gpu'\nbandwidth_gbps = 7\npeak_tflops = {f32 = 1}\n");
  EXPECT_THAT(with_pack({"run", "summary", "acme/sample.log"}).csv().column("library"),
              Each("acme"));
  EXPECT_THAT(
      with_pack({"run", "roofline", "acme/sample.log", "--device", "h100", "--format", "csv"})
          .csv()
          .column("peak_gbps"),
      Each("7"));
  const std::string list = with_pack({"list"}).out;
  EXPECT_THAT(list, HasSubstr("h100.toml: it is shadowed by"));
  EXPECT_THAT(list, HasSubstr(path("acme/formats/acme.toml")));
}

TEST_F(Pack, IsThatOfTheManualInUnderFortyLines) {
  const std::string page = read_file(source_path("docs/packs.md"));
  std::string all;
  for (const char* file : {"formats/acme.toml", "devices/acme-one.toml",
                           "pipelines/work/acme-fft.toml", "pipelines/advice/acme-fft.toml"}) {
    EXPECT_THAT(page, HasSubstr(read(std::string("acme/") + file)));
    all += read(std::string("acme/") + file);
  }
  EXPECT_LT(std::ranges::count(all, '\n'), 40);
}

}  // namespace perfhost::test::packs_test
