#include "support/run.hpp"

namespace perfhost::test::csv_parser_test {

Result parse(std::string_view text, std::string_view keys = {}) {
  return run_on_text(stage("csv_parser", keys), text);
}

TEST(CsvParser, ReadsTheSampleThroughAuto) {
  const Table table =
      Folder().perfhost({"run", "records", sample("csv_layers_synthetic.csv")}).csv();
  EXPECT_THAT(table.column("time_ms"),
              ElementsAre("5.2105", "1.80425", "0.0965", "7.033", "9.48075"));
  EXPECT_EQ(table.text(0, "name"), "qkv");
  EXPECT_EQ(table.text(0, "line"), "4");
  EXPECT_EQ(table.text(0, "event"), "exec");
  EXPECT_EQ(table.sum("calls"), 60);
}

TEST(CsvParser, ReadsOurOwnCsvBackWithoutLoss) {
  const Folder folder;
  folder.write(
      "odd.csv",
      "name,note,code,x\n=1+1,'=2,\"1.10\",1e-300\n\"a,\"\"b\"\"\n c\",\" \",\"2.50\",nan\n"
      "-,'it,,0.30000000000000004\nTotal,;,,-7\n");
  for (const std::string& input : {sample("onednn_resnet18.log"), folder.path("odd.csv")}) {
    const Result first = folder.perfhost({"run", "records", input});
    ASSERT_GT(first.csv().size(), 3);
    EXPECT_EQ(folder.perfhost({"run", "records", "-"}, first.out).out, first.out);
    EXPECT_EQ(folder.perfhost({"run", "records", "-"}, first.out, {"PERFHOST_CHUNK_BYTES=7"}).out,
              first.out);
  }
}

TEST(CsvParser, OurOwnCsvFeedsTheStagesThatWroteIt) {
  const Folder folder;
  const std::string stages = stage("auto") + stage("conv_shape_extractor");
  const Result first = run_on_file(stages, sample("onednn_resnet18.log"));
  const Result again = run_on_text(stages, first.out);
  EXPECT_EQ(again.out, first.out) << again.err;
}

TEST(CsvParser, GivesTheSameForEachSpelling) {
  for (const char* text : {
           "op,time_ms\nadd,1234.5\nmul,0.25\n",
           "op,time_ms\r\nadd,1234.5\r\n\r\nmul,0.25",
           "op\ttime_ms\nadd\t1234.5\n\t\nmul\t0.25\n",
           "Run 3, on Monday\n\nop , time_ms\nadd , 1234.5\nmul , 0.25\n",
           "sep=;\nResults;\nop;time_ms\nadd;1.234,5\nmul;0,25\n",
           "\"op\",\"time_ms\"\n\"add\",\"1,234.5\"\n\"mul\",\"0.25\"\n",
           "op,time_ms\nadd,\"1234,5\"\nmul,\"0,25\"\n",
           "OP|Time (ms)|\nadd|1234.5|\nmul|0.25|\n",
           "op,Duration [µs]\nadd,1234500\nmul,250\n",
           "op,Duration \uFF08us\uFF09\nadd,1234500\nmul,250\n",
           "op,time_ms\n-,\nadd,1234.5\nmul,0.25\n",
           "op,Duration\n,(us)\nadd,1234500\nmul,250\n",
           "op;calls;time_ms\nadd;1.0;1234,5\nmul;1.2E+01;0,25\n",
           "op,time\nadd,1.2345 s\nmul,250us\n",
           "op,time_ms\nadd,1234.5\nop,time_ms\nmul,0.25\nTotal,1234.75\n",
       }) {
    const Result result = run_on_text(stage("auto"), text, {"--strict"});
    EXPECT_THAT(result.csv().column("op"), ElementsAre("add", "mul")) << text;
    EXPECT_THAT(result.csv().column("time_ms"), ElementsAre("1234.5", "0.25")) << text;
  }
}

TEST(CsvParser, MapsHeadingsAndUnits) {
  const Table table = parse("Layer,Begin,Took\nconv1,3000,500\n",
                            "columns = ['name = Layer', 'time_ms = Took', 'start_ms = Begin']\n"
                            "time_unit = 'us'")
                          .csv();
  EXPECT_EQ(table.text(0, "name"), "conv1");
  EXPECT_EQ(table.number(0, "time_ms"), 0.5);
  EXPECT_EQ(table.number(0, "start_ms"), 3);
  EXPECT_THAT(parse("Layer,x\na,1\n", "columns = ['name = layer']").err, HasSubstr("Layer, x"));
}

TEST(CsvParser, DoesNotGuessAUnitOrAnAmbiguousComma) {
  const Result unitless = parse("op,time\nadd,5\n");
  EXPECT_EQ(unitless.csv().text(0, "time_ms"), "");
  EXPECT_THAT(unitless.err, HasSubstr("time_unit"));

  const std::string ambiguous = "op\ttime_ms\nadd\t1,234\n";
  EXPECT_EQ(parse(ambiguous).status, 1);
  EXPECT_THAT(parse(ambiguous).err, HasSubstr("'1,234' in line 2"));
  EXPECT_EQ(parse(ambiguous, "decimal = ','").csv().number(0, "time_ms"), 1.234);
  EXPECT_EQ(parse(ambiguous, "decimal = '.'").csv().number(0, "time_ms"), 1234);
}

TEST(CsvParser, InfersTypesAcrossInputs) {
  const Folder folder;
  folder.write("a.csv", "i,f,b,t,code\n1,2,true,3,007\nNA,,FALSE,4,008\n");
  folder.write("b.csv", "t;f\nx;2,5\n");
  folder.write("p.toml",
               stage("csv_parser") + stage("json_sink", "columns = ['i', 'f', 'b', 't', 'code']"));
  EXPECT_EQ(folder.perfhost({"run", "p.toml", "a.csv", "b.csv"}).out,
            R"({"i":1,"f":2,"b":true,"t":"3","code":"007"}
{"i":null,"f":null,"b":false,"t":"4","code":"008"}
{"i":null,"f":2.5,"b":null,"t":"x","code":null}
)");
}

TEST(CsvParser, KeepsColumnsWhoseNamesAreTakenOrMissing) {
  const Table table = parse(",op,x,x,batch\n0,add,1,2,large\n").csv();
  EXPECT_EQ(table.text(0, "column_1"), "0");
  EXPECT_EQ(table.text(0, "x_2"), "2");
  EXPECT_EQ(table.text(0, "batch_2"), "large");
}

TEST(CsvParser, ReportsBadRowsWithTheirLines) {
  const Result result = parse("op,time_ms\n\"two\nlines\",1\nshort\nadd,fast\nmul,2\n\"open,3\n");
  EXPECT_THAT(result.csv().column("line"), ElementsAre("2", "6"));
  for (const char* part : {":4", ":5", "'fast'", ":7", "unclosed quote"}) {
    EXPECT_THAT(result.err, HasSubstr(part));
  }
}

TEST(CsvParser, FailsWithoutAHeaderOrWithoutRows) {
  EXPECT_EQ(parse("1,2\n3,4\n").status, 1);
  EXPECT_EQ(parse("op,time_ms\n").status, 1);
  EXPECT_EQ(run_on_text(stage("auto"), "Hello, world\nGoodbye, all\n").status, 1);
}

}  // namespace perfhost::test::csv_parser_test
