// What a vendor does: start a project, build it, check it. Shipped plugins meet the same check.
#include <filesystem>
#include <map>

#include "support/markdown.hpp"

namespace perfhost::test::vendor_kit_test {

class NewPlugin : public testing::Test {
 protected:
  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "the project would be built without the sanitizer";
#endif
  }

  void create(const std::string& kind, const std::string& name) {
    name_ = name;
    const Result result = folder_.perfhost({"new-plugin", kind, name});
    EXPECT_EQ(result.status, 0) << result.err;
  }

  void write(const std::string& file, std::string_view text) const {
    folder_.write(name_ + '/' + file, text);
  }

  /// Unoptimised, which compiles fastest.
  void build() const {
    output_of(
        "cmake -S . -B build -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror'");
    output_of("cmake --build build");
  }

  /// Of a command that must succeed in the project's folder.
  std::string output_of(const std::string& command) const {
    const Result result =
        folder_.shell("unset PERFHOST_PLUGIN_PATH; cd " + name_ + " && " + command);
    EXPECT_EQ(result.status, 0) << command << '\n' << result.out << result.err;
    return result.out;
  }

  void expect_its_tests_to_pass() const {
    EXPECT_THAT(output_of("ctest --test-dir build --output-on-failure"),
                HasSubstr("0 tests failed out of 2"));
  }

  Table summary(const std::string& by) const {
    return Table(
        output_of("perfhost run summary sample.log --plugin-path build --format csv --by " + by));
  }

 private:
  Folder folder_;
  std::string name_;
};

TEST_F(NewPlugin, AParserPassesItsTestsAndServesShippedPipelines) {
  create("parser", "zenith_parser");
  build();
  expect_its_tests_to_pass();
  const Table table = summary("op library");
  EXPECT_THAT(table.column("op"), ElementsAre("convolution", "matmul"));
  EXPECT_THAT(table.column("library"), ElementsAre("zenith", "zenith"));
  EXPECT_EQ(table.number(0, "total_ms"), 0.5 + 0.75);
}

TEST_F(NewPlugin, ASerialParserPassesItsTestsAndInstallsIntoAPack) {
  create("serial-parser", "zenith_parser");
  build();
  expect_its_tests_to_pass();
  EXPECT_THAT(output_of("cmake --install build --prefix p && XDG_DATA_HOME=$PWD/p/share perfhost "
                        "run records sample.log"),
              HasSubstr("stem"));
  EXPECT_THAT(output_of("perfhost check-plugin build/zenith_parser.so"),
              HasSubstr("has finish; lacks is_file"));
}

TEST_F(NewPlugin, ADocumentParserPassesItsTests) {
  create("document-parser", "zenith_parser");
  build();
  expect_its_tests_to_pass();
}

TEST_F(NewPlugin, AMisspeltHookIsOneReadableError) {
  create("serial-parser", "zenith_parser");
  const std::string errors =
      output_of("sed -i 's/void line(/void lines(/' plugin.cpp && c++ -std=c++20 -fsyntax-only -I" +
                source_path("sdk/include") + " plugin.cpp 2>&1 | grep error");
  EXPECT_EQ(std::ranges::count(errors, '\n'), 1);
  EXPECT_THAT(errors, HasSubstr("void line(std::string_view, Records<Kernel, Call>&)"));
}

TEST_F(NewPlugin, ATransformPassesItsTests) {
  create("transform", "power");
  build();
  expect_its_tests_to_pass();
}

TEST_F(NewPlugin, ASinkPassesItsTests) {
  create("sink", "flame_sink");
  build();
  expect_its_tests_to_pass();
}

TEST_F(NewPlugin, TheTutorialsTableParserReadsItsSample) {
  const Page tutorial("docs/writing-plugins.md");
  create("parser", "layers_parser");
  write("sample.log", tutorial.blocks_in("text").at(1));
  write("plugin.cpp", tutorial.blocks_in("cpp").at(1));
  build();
  output_of("perfhost check-plugin build/layers_parser.so --sample sample.log");
  const Table table = summary("name");
  EXPECT_THAT(table.column("name"), ElementsAre("stem", "head"));
  EXPECT_EQ(table.number(0, "total_ms"), 1.5 * 50);
  EXPECT_EQ(table.number(0, "per_iteration_ms"), 1.5);
}

TEST(Tutorial, ShowsTheTemplatesAsTheyAre) {
  const Page tutorial("docs/writing-plugins.md");
  const auto file = [](const std::string& name) {
    return read_file(source_path("sdk/templates/" + name));
  };
  EXPECT_EQ(tutorial.blocks_in("text").at(0), file("parser/sample.log"));
  EXPECT_THAT(tutorial.blocks_in("cpp"),
              ElementsAre(file("parser/plugin.cpp"), HasSubstr("layers_parser"),
                          file("transform/plugin.cpp")));
}

Words shipped_plugins() {
  Words names;
  for (const std::string kind : {"parsers", "transforms", "sinks"}) {
    for (const auto& entry : std::filesystem::directory_iterator(source_path("plugins/" + kind))) {
      names.push_back(entry.path().filename());
    }
  }
  return names;
}

/// What check-plugin needs in order to run the plugin rather than skip that.
Words flags_for(const std::string& name) {
  const std::string onednn = sample("onednn_resnet18.log");
  const std::string stand_in = source_path("tests/plugins/transforms/benchdnn_stand_in.sh");
  const std::map<std::string, Words> known{
      {"advice_rule",
       {"--set", "name=slow", "--set", "where=time_ms > 0.5", "--set", "advice=Look."}},
      {"regex_parser",
       {"--sample", source_path("sdk/templates/pack/sample.log"), "--set",
        R"(pattern=(?P<shape>\S+) took (?P<time_us>\S+))"}},
      {"aggregate", {"--set", "by=op", "--set", "columns=median_ms = median(time_ms)"}},
      {"benchdnn_command", {"--sample", onednn}},
      {"benchdnn_replay",
       {"--sample", sample("onednn_graph_conv.log"), "--set", "program=" + stand_in}},
      {"benchdnn_sink", {"--sample", onednn}},
      {"collectives", {"--sample", sample("pytorch_ddp_rank0.json.gz")}},
      {"ranks", {"--sample", sample("pytorch_ddp_rank0.json.gz")}},
      {"steps", {"--sample", sample("pytorch_training_h200.json.gz")}},
      {"step_times", {"--sample", sample("pytorch_training_h200.json.gz")}},
      {"whatif", {"--sample", source_path("tests/cases/all_seen_wall9.log")}},
      {"critical_path", {"--sample", source_path("tests/cases/all_seen_wall9.log")}},
      {"custom_work", {"--set", "name=matmul"}},
      {"derive", {"--set", "columns=time_us = time_ms * 1000"}},
      {"filter", {"--set", "where=time_ms > 0.5"}},
      {"gate_sink", {"--set", "where=time_ms > 1000"}},
      {"join", {"--set", "on=line", "--set", "take=other_ms = time_ms"}},
      {"onednn_normalizer", {"--sample", onednn}},
      {"roofline", {"--set", "device=zen3"}},
      {"select", {"--set", "columns=op,name,time_ms"}},
      {"sort", {"--set", "by=-time_ms"}},
      {"text_sink", {"--set", "columns=op,name,time_ms:.2f"}},
  };
  if (const auto flags = known.find(name); flags != known.end()) return flags->second;
  Words flags;
  if (!name.ends_with("_parser")) return flags;
  const std::string start = sample(name.substr(0, name.size() - std::string_view("parser").size()));
  for (const std::string& file : files_in(sample(""))) {
    if (file.starts_with(start)) flags.insert(flags.end(), {"--sample", file});
  }
  return flags;
}

class ShippedPlugin : public testing::TestWithParam<std::string> {};

TEST_P(ShippedPlugin, PassesEveryCheck) {
  Words arguments{"check-plugin", build_path("lib/perfhost/" + GetParam() + ".so"), "--timeout",
                  "280"};
  for (const std::string& flag : flags_for(GetParam())) arguments.push_back(flag);
  const Result result = Folder().perfhost(arguments);
  EXPECT_EQ(result.status, 0) << result.out << result.err;
  EXPECT_THAT(result.out, HasSubstr("gives the same for any chunking")) << "add to flags_for()";
}

INSTANTIATE_TEST_SUITE_P(Kit, ShippedPlugin, testing::ValuesIn(shipped_plugins()),
                         [](const auto& plugin) { return plugin.param; });

}  // namespace perfhost::test::vendor_kit_test
