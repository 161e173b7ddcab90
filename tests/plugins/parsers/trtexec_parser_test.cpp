#include "support/run.hpp"

namespace perfhost::test::trtexec_parser_test {

const std::string json = read_file(sample("trtexec_profile_synthetic.json"));
const std::string dump = read_file(sample("trtexec_dump_synthetic.log"));
const std::string layers = source_path("tests/cases/trtexec_layers.json");

TEST(Trtexec, TakesShapesFromTheLayerFile) {
  const Folder folder;
  const Table rows = folder
                         .perfhost({"run", "roofline", folder.write("a.log", dump), "--companion",
                                    layers, "--format", "csv"})
                         .csv();
  const Table stem = rows.where("op", "convolution");
  EXPECT_EQ(stem.number(0, "flops"), 2.0 * 64 * 112 * 112 * 3 * 7 * 7);
  EXPECT_EQ(stem.text(0, "dtype"), "int8");
  EXPECT_EQ(stem.number(0, "calls"), 203);
  EXPECT_NEAR(stem.number(0, "time_ms"), 0.05, 1e-12);
  EXPECT_EQ(rows.where("op", "matmul").text(0, "shape"), "1x2048:2048x1000");
  EXPECT_EQ(rows.where("op", "matmul").text(0, "dtype"), "tf32");
  EXPECT_EQ(rows.where("op", "reorder").number(0, "bytes"), 3 * 224 * 224 * (4 + 1));
}

TEST(Trtexec, CountsALogAndItsJsonOnceAndFindsTheLayerFileBeside) {
  const Folder folder;
  folder.write("out/console.txt", dump);
  folder.write("out/net.profile.json", json);
  folder.write("out/net.graph.json", read_file(layers));
  const Table rows = folder.perfhost({"run", "records", "out", "--format", "csv"}).csv();
  EXPECT_THAT(rows.column("op"), ElementsAre("reorder", "convolution", "matmul"));
  EXPECT_EQ(rows.text(0, "device_name"), "NVIDIA H200");
}

TEST(Trtexec, ReadsNamesThatComeFirstOrAreNotEscaped) {
  const Table old =
      run_on_text(stage("auto"),
                  "[1/2/2023-1:00:00] [I] === Profile (2 iterations ) ===\n[1/2/2023-1:00:00] [I] "
                  "Layer Time (ms) Avg. Time (ms) Time %\n"
                  "[1/2/2023-1:00:00] [I] Conv 1 + 2   3.00  1.5000  100.0\n[1/2/2023-1:00:00] [I] "
                  "Total  3.00  1.5000  100.0\n")
          .csv();
  EXPECT_THAT(old.column("name"), ElementsAre("Conv 1 + 2"));
  EXPECT_EQ(old.number(0, "time_ms"), 1.5);
  EXPECT_THAT(run_on_text(stage("auto"),
                          "[\n{ \"count\" : 2 }\n, { \"name\" : \"a \"b\"\", \"timeMs\" : 3 }\n]\n")
                  .csv()
                  .column("name"),
              ElementsAre("a \"b\""));
}

TEST(Trtexec, TellsOfACutProfileAndOfAnotherEnginesLayers) {
  EXPECT_THAT(run_on_text(stage("auto"), json.substr(0, json.find("head"))).err,
              HasSubstr("layers are missing"));
  std::string lost = dump;
  EXPECT_THAT(run_on_text(stage("auto"), lost.replace(lost.find("10.15"), 5, " 1.15")).err,
              HasSubstr("but its total is 16.24 ms"));
  EXPECT_THAT(run_on_text(stage("auto"), dump).err, Not(HasSubstr("warning")));
  const Folder folder;
  const Result other =
      folder.perfhost({"run", "roofline", folder.write("p.json", json), "--companion",
                       folder.write("l.json", R"({"Layers": ["head", "x"]})")});
  EXPECT_EQ(other.status, 1);
  EXPECT_THAT(other.err, HasSubstr("lacks 2 of the 3 layers"));
}

}  // namespace perfhost::test::trtexec_parser_test
