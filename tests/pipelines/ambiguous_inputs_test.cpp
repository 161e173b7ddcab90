// Inputs that could be read in two ways: each is read rightly, or the doubt is named.
#include "support/changes.hpp"

namespace perfhost::test::ambiguous_inputs_test {

TEST(EndlessLines, AreRefusedByParsersOfDocumentsToo) {
  const Folder folder;
  folder.shell("head -c 70M /dev/zero | tr '\\0' x | zstd -q > endless.zst");
  for (const auto& [parser, cause] : {std::pair{"pytorch_parser", "64 MiB hold no trace event"},
                                      {"csv_parser", "longer than 16 MiB"},
                                      {"auto", "longer than the limit of 64 MiB"}}) {
    folder.write("p.toml", stage(parser) + stage("csv_sink"));
    const Result result = folder.perfhost({"run", "p.toml", "endless.zst"});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
}

TEST(UnknownPrefixes, AreNamed) {
  const Result log = run_on_text(
      stage("auto"), each_line("alpha: {0}\n")(read_file(sample("onednn_resnet18.log"))));
  EXPECT_THAT(log.err, HasSubstr("'alpha:' is no known prefix"));
  const Result table = run_on_text(stage("csv_parser"), "alpha: calls,time_ms\nalpha: 20,1.5\n");
  EXPECT_EQ(table.status, 1);
  EXPECT_THAT(table.err, HasSubstr("a launcher's prefix"));
}

TEST(Subgraphs, AreNoHosts) {
  const std::string rows = each_line(
      "subgraph{0}: conv   EXECUTED   layerType: Convolution   realTime: 250   cpu: 250   "
      "execType: jit\n")("0\n0\n1\n1\n");
  const Table table = run_on_text(stage("auto"), rows).csv();
  EXPECT_THAT(table.column("scope"), testing::Each(""));
  EXPECT_EQ(table.text(0, "name"), "subgraph0: conv");
}

TEST(CountedCommands, TakeNoOtherNumberForTheCount) {
  const std::string log = each_line("{0}./rocblas-bench -f gemm -r f32_r -m 64 -n 64 -k 64\n")(
      "     96 \n     2\t\nstep     12 \n");
  const Result result = run_on_text(stage("auto"), log);
  EXPECT_THAT(result.csv().column("calls"), ElementsAre("96", "1", "1"));
  EXPECT_THAT(result.err, HasSubstr(":3: the number before this command is not taken"));
}

TEST(WrappedCommands, AreNamed) {
  for (const char* file : {"rocblas_calls_synthetic.log", "hipblaslt_calls_synthetic.log",
                           "miopen_commands_synthetic.log"}) {
    for (const char* wrap : {"fold -w 120", "fold -s -w 120"}) {
      EXPECT_THAT(run_on_text(stage("auto"), through(wrap)(read_file(sample(file)))).err,
                  HasSubstr("wrapped command"))
          << file << ' ' << wrap;
    }
  }
  const std::string script =
      "BENCH=./rocblas-bench\n" +
      each_line("$BENCH -f gemm -r f32_r --transposeA N -m 64 -n 64 -k 64\n{0}\n")(
          "mkdir -p out\nrocm-smi --showuse\n+ tail -n 1 out.txt\n10 -nan -nan\nhipblaslt-bench -m "
          "8 -n 8\n");
  EXPECT_EQ(run_on_text(stage("rocblas_parser"), script, {"--strict"}).csv().size(), 5);
}

TEST(OddTables, AreReadOrNamed) {
  const auto read = [](const std::string& table) { return run_on_text(stage("auto"), table); };
  EXPECT_THAT(read("op,time_ms\rconv,1\rrelu,2\r").csv().column("time_ms"), ElementsAre("1", "2"));
  EXPECT_THAT(read("op;Duration (\xB5s)\nconv;1500\n").csv().column("time_ms"), ElementsAre("1.5"));
  EXPECT_THAT(read("op,time_ms\nsum,1\nTOTAL:,1\n").csv().column("op"), ElementsAre("sum"));
  EXPECT_THAT(read("op,time_ms\nconv,1\nrelu,2.").err,
              HasSubstr(":3: the last line has no newline"));
  EXPECT_THAT(read("op,time_ms\nconv,1\n\x1b[1mrelu\x1b[0m,2\n").err,
              HasSubstr(":3: a row has colour codes"));
  EXPECT_EQ(read("aten::op,time_ms\naten::conv2d,1.5\n").csv().size(), 1);
  EXPECT_EQ(read("name,native_op,time_ms\na,Conv,1\nshape,Shape,FAILED\nName,Native_op,time_ms,\nb,"
                 "Relu,2\n")
                .csv()
                .size(),
            2);
  EXPECT_EQ(read("0: name,time_ms\n0: 10:00:00 warm,1\n").csv().text(0, "name"), "10:00:00 warm");
  EXPECT_EQ(read("[0] calls | time_ms\n[0] 20 | 1.5\n").csv().text(0, "calls"), "20");
  EXPECT_EQ(read("name | time_ms|calls\nconv | 1|2\nrelu | 3|4\n").csv().size(), 2);
  const Result two = read("op,time (ms)\nconv,1\n\nop,time (us)\nrelu,1500\n");
  EXPECT_EQ(two.status, 1);
  EXPECT_THAT(two.err, HasSubstr("line 4 is the header of another table"));
}

TEST(TablesOfTwoColumns, AreNotTakenForTheLinesOfContainers) {
  const Table table = run_on_text(stage("auto"), "op | time_ms\nmatmul | 5\nmatmul | 7\n").csv();
  EXPECT_THAT(table.column("time_ms"), ElementsAre("5", "7"));
}

}  // namespace perfhost::test::ambiguous_inputs_test
