#include "host/acme.hpp"

namespace perfhost::test::plugins_test {

const std::string misbehaving = build_path("tests/misbehaving");

struct Fault {
  std::string plugin;
  int status;  ///< of a run; 0 for a fault that only check-plugin finds
  std::string reason;
};

const std::vector<Fault> faults{
    {"not_a_library", 2, "cannot be loaded as a shared library"},
    {"no_entry", 2, "does not export perfhost_entry"},
    {"unresolved_symbol", 2, "undefined symbol: no_library_defines_this"},
    {"newer_abi", 2, "built for plugin ABI 2, and this perfhost has ABI 1"},
    {"throws", 1, "let an exception escape: thrown across the ABI"},
    {"fails_silently", 1, "failed without saying why"},
    {"crashes", 1, "crashed with signal 11"},
    {"wrong_length", 1, "reading has length 1 in a table of length 2"},
    {"wrong_type", 1, "reading has type int, but was declared as float"},
    {"wrong_key", 1, "key 7 is outside its 1 kernels"},
    {"wrong_offset", 1, "reading has offset 1"},
    {"wrong_text_offset", 1, "text offsets of reading"},
    {"wrong_vocabulary", 0, "column flops is text, but the vocabulary's is float"},
    {"extra_export", 0, "stray_symbol"},
    {"depends_on_chunks", 0, "FAIL  gives the same for any chunking"},
    {"hangs", 0, "did not finish within 1 s"},
};

TEST(MisbehavingPlugins, AreNamedWithTheirStageAndThePlaceInTheInput) {
  for (const Fault& fault : faults) {
    if (fault.status == 0) continue;
    const Bench bench(stage(fault.plugin, "id = 'mine'") + stage("csv_sink", "path = 'out.csv'"));
    const Result result = bench.run({"a.log", "--plugin-path", misbehaving});
    expect_said(result, fault.status, {fault.plugin, fault.reason});
    expect_said(result, fault.status,
                fault.status == 1 ? Words{"stage 'mine'", "reading a.log, from byte 0"}
                                  : Words{"p.toml:2:"});
    EXPECT_THAT(bench.files(), ElementsAre("a.log", "p.toml"));
  }
}

TEST(CheckPlugin, FailsEachMisbehavingOneForItsReason) {
  for (const Fault& fault : faults) {
    const Result result =
        Bench().perfhost({"check-plugin", misbehaving + '/' + fault.plugin + ".so", "--sample",
                          "a.log", "--timeout", fault.plugin == "hangs" ? "1" : "100"});
    EXPECT_EQ(result.status, 1) << fault.plugin;
    EXPECT_THAT(result.out + result.err, HasSubstr(fault.reason));
  }
}

TEST(Loading, AMissingPluginIsOneLineThatSaysWhereItLooked) {
  const Result result = Bench(stage("acme_parser") + stage("nowhere") + stage("csv_sink"))
                            .run({"a.log", "--plugin-path", "mine"});
  expect_said(result, 2,
              {"no nowhere.so in mine, " + build_path("tests/plugins") + ", ", "/lib/perfhost"});
  EXPECT_EQ(std::count(result.err.begin(), result.err.end(), '\n'), 1);
}

TEST(Loading, SearchesTheFlagThenThePipelineAndNeverTheWorkingDirectory) {
  const Bench bench;
  for (const char* file : {"acme_parser.so", "flag/acme_parser.so", "sub/own/acme_parser.so"})
    bench.write(file, "broken");
  bench.write("sub/p.toml", "plugin_path = 'own'\n" + bench.read("p.toml"));
  EXPECT_EQ(bench.run({"a.log"}, "", {"PERFHOST_PLUGIN_PATH=:" + build_path("tests/plugins")}).out,
            acme_table);
  expect_said(bench.perfhost({"run", "sub/p.toml", "a.log"}), 2, {"sub/own/acme_parser.so"});
  expect_said(bench.perfhost({"run", "sub/p.toml", "a.log", "--plugin-path", "flag"}), 2,
              {"flag/acme_parser.so"});
}

TEST(List, ShowsPluginsPipelinesAndTheFilesThatAreNotUsed) {
  const Folder folder;
  folder.write("mine/energy.so", "broken");
  const Result result = folder.perfhost({"list", "--plugin-path", "mine"});
  for (const char* text : {"acme_parser", "conv_efficiency", "mine/energy.so: it cannot be loaded",
                           "shadowed by mine/energy.so"}) {
    EXPECT_THAT(result.out, HasSubstr(text));
  }
}

TEST(Describe, ShowsOptionsColumnsAndParameters) {
  const Folder folder;
  const std::string energy = folder.perfhost({"describe", "energy"}).out;
  EXPECT_THAT(energy, testing::ContainsRegex("watts +float +power drawn .*default: 200"));
  EXPECT_THAT(energy, testing::ContainsRegex("joules +float +energy of one call"));
  EXPECT_THAT(folder.perfhost({"describe", "conv_efficiency"}).out, HasSubstr("--frequency"));
  expect_said(folder.perfhost({"describe", "enrgy"}), 2, {"did you mean 'energy'?"});
  expect_said(folder.perfhost({"run", "sumary", "x"}), 2, {"did you mean 'summary'?"});
  expect_said(folder.perfhost({"rnu"}), 2, {"did you mean 'run'?"});
  EXPECT_THAT(folder.perfhost({"--version"}).out, HasSubstr("ABI 1"));
}

}  // namespace perfhost::test::plugins_test
