#include "host/acme.hpp"

namespace perfhost::test::inputs_test {

TEST(Inputs, FoldersAndPatternsAreReadInSortedOrder) {
  const Bench bench(stage("acme_parser") + csv_sink("'source'"));
  for (const char* name : {"logs/b.log", "logs/a é.log", "logs/deep/c.txt", "logs/.hidden"})
    bench.write(name, acme_call("x", "1"));
  EXPECT_EQ(bench.run({"logs"}).out, "source\nlogs/a é.log\nlogs/b.log\nlogs/deep/c.txt\n");
  EXPECT_EQ(bench.run({"logs/*.log", "-"}, acme_call("x", "1")).out,
            "source\nlogs/a é.log\nlogs/b.log\nstdin\n");
  expect_said(bench.run({"logs/*.gz"}), 1, {"logs/*.gz: matches no file"});
  expect_said(bench.run({}), 2, {"no input is given"});
  expect_said(bench.run({"-", "-"}, acme_log()), 2, {"can be read only once"});
}

TEST(Inputs, ArchivesAndEncodingsAreRecognisedByContent) {
  const Bench bench;
  for (const char* convert :
       {"gzip", "zstd -q", "gzip | zstd -q", "iconv -t UTF-16", "iconv -t UTF-16BE",
        "iconv -t UTF-16 | gzip",
        "(head -n 2 a.log | gzip; tail -n +3 a.log | gzip; head -c 9 /dev/zero)",
        "(head -n 2 a.log | zstd -q; tail -n +3 a.log | zstd -q)",
        "(printf '\\xef\\xbb\\xbf'; cat)"}) {
    const Result result = bench.shell(
        std::string("cat a.log | ") + convert +
        " > b; perfhost run p.toml b; cat b | PERFHOST_CHUNK_BYTES=5 perfhost run p.toml -");
    EXPECT_EQ(result.out, std::string(acme_table) + acme_table) << convert << result.err;
  }
}

TEST(Inputs, ACutOrDamagedArchiveFails) {
  const Bench bench;
  const std::string large = "seq -f 'acme,run,x,f32,1,%g' 100000 | ";
  expect_said(bench.shell(large + "gzip | head -c 100000 > b; perfhost run p.toml b"), 1,
              {"b: the gzip data is cut short"});
  expect_said(bench.shell(large + "zstd -q | head -c -20 > b; perfhost run p.toml b"), 1,
              {"b: the zstd data is cut short"});
  expect_said(bench.shell("(gzip < a.log | head -c -8; echo junk junk) > b; perfhost run p.toml b"),
              1, {"b: the gzip data is damaged"});
}

TEST(Inputs, WhatGivesNoRecordFailsAndIsDescribed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "x is empty"},
      {std::string("\177ELF\2\1\1\0\0\0\0", 11), "binary"},
      {std::string(5000, '\1'), "x is a binary file"},
      {"Traceback (most recent call last):\n", "starts with 'Traceback"}};
  for (const char* parser : {"acme_parser", "auto"}) {
    for (const auto& [content, message] : cases) {
      const Bench bench(stage(parser) + stage("csv_sink"));
      bench.write("x", content);
      const Result result = bench.run({"x"});
      expect_said(result, 1, {message});
      EXPECT_EQ(result.out, "");
    }
  }
  expect_said(Bench().run({"-"}, "acme,device,avx2,2\n"), 1,
              {"stdin gives no records", "1 header"});
  expect_said(Bench().run({"-"}, "ticks 5\n"), 1, {"try c_parser"});
}

TEST(Inputs, OneBadFileAmongManyFailsUnlessAskedToGoOn) {
  const Bench bench;
  bench.write("empty.log", "");
  for (const char* bad : {"missing.log", "empty.log"}) {
    expect_said(bench.run({"a.log", bad}), 1, {bad});
    const Result result = bench.run({"a.log", bad, "--keep-going"});
    expect_said(result, 0, {std::string("warning: ") + bad});
    EXPECT_EQ(result.out, acme_table);
  }
  expect_said(bench.run({"*.log"}), 0, {"warning: empty.log is empty"});
  expect_said(bench.run({"*.log", "--strict"}), 1, {"empty.log is empty"});
  expect_said(bench.run({"empty.log", "missing.log", "--keep-going"}), 1, {"empty.log"});
}

TEST(Inputs, MalformedRecordsAreCountedShownAndFatalUnderStrict) {
  std::string log = "hello\n" + acme_log();
  for (int i = 0; i < 100; ++i) log += "acme,what\n";
  for (const char* time : {"-1", "inf", "nan"}) log += acme_call("x", time);
  const Result result = Bench().run({"-"}, log);
  expect_said(result, 0,
              {"stdin:6: unknown line: 'acme,what'", "read 3 records from 108 lines",
               "103 malformed (100 unknown line, 3 impossible time), 1 header, 1 other output"});
  EXPECT_THAT(result.err, Not(HasSubstr("stdin:20:")));
  EXPECT_EQ(result.out, acme_table);
  expect_said(Bench().run({"-", "--strict"}, log), 1, {"error: stdin:6: unknown line"});
  expect_said(Bench().run({"-", "--quiet"}, log), 0, {"103 malformed"});
  EXPECT_EQ(Bench().run({"-", "--strict", "--quiet"}, "hello\n" + acme_log()).err, "");
}

TEST(Inputs, ImpossibleCountsAndTimesNeverEnterATotal) {
  const Result result = Bench(stage("csv_parser") + csv_sink("'op'"))
                            .run({"-"}, "op,time_ms,calls\na,1,-12\nb,1,2\nc,1e308,1\n");
  expect_said(result, 0, {"stdin:2: impossible count: calls is -12", "stdin:4: impossible time"});
  EXPECT_EQ(result.out, "op\nb\n");
}

TEST(Inputs, ALastLineWithoutNewlineIsReadWithAWarning) {
  const Result result = Bench().run({"-"}, acme_log() + "acme,run,x,f32,1,0.1");
  expect_said(result, 0, {"stdin:5: the last line has no newline"});
  EXPECT_EQ(result.csv().number(3, "time_ms"), 0.1);
}

TEST(Inputs, AnEndlessLineIsRefused) {
  expect_said(
      Bench().shell("head -c 70M /dev/zero | tr '\\0' x | zstd -q > b; perfhost run p.toml b"), 1,
      {"longer than the limit of 64 MiB"});
}

TEST(Inputs, StartAfterDropsRecordsButKeepsHeaders) {
  const Bench bench(stage("acme_parser", "start_after = 'warm-up done'") +
                    csv_sink("'line', 'isa'"));
  const std::string log = acme_log() + "the warm-up done\n" + acme_call("x", "1") +
                          "warm-up done\n" + acme_call("x", "1");
  for (const char* bytes :
       {"PERFHOST_CHUNK_BYTES=1", "PERFHOST_CHUNK_BYTES=70", "PERFHOST_CHUNK_BYTES=9999"}) {
    EXPECT_EQ(bench.run({"-"}, log, {bytes}).out, "line,isa\n6,avx2\n8,avx2\n");
  }
  expect_said(bench.run(), 1, {"a.log: no line holds 'warm-up done'"});
}

TEST(Auto, ChoosesAParserForEachInputAndLooksPastNoise) {
  const Bench bench(stage("auto") + csv_sink("'library', 'time_ms'"));
  std::string noise;
  while (noise.size() < 1500000) noise += "the driver says something\n";
  bench.write("b.log", "ticks 7\n");
  EXPECT_EQ(bench.run({"b.log", "-"}, noise + acme_call("x", "3")).out,
            "library,time_ms\n,7\nacme,3\n");
}

TEST(Inputs, ManyFilesOfSeveralKindsAreReadAsOnOneThread) {
  const Bench bench(stage("auto") + csv_sink("'op', 'time_ms'"));
  std::string expected = "op,time_ms\n";
  for (int i = 100; i < 200; ++i) {
    const std::string number = std::to_string(i);
    const bool is_stray = i % 25 == 0;
    const std::string log = i % 10 == 1 ? "op,time_ms\nx," + number + '\n' : acme_call("x", number);
    bench.write("logs/" + number, is_stray ? "notes\n" : log);
    if (!is_stray) expected += "x," + number + '\n';
  }
  const Result result = bench.run({"logs", "--threads", "3"});
  EXPECT_EQ(result.out, expected);
  EXPECT_THAT(result.err, HasSubstr("logs/125 is text that starts with 'notes'"));
  EXPECT_EQ(result.err, bench.run({"logs", "--threads", "1"}).err);
}

TEST(Auto, NamesASecondFormatAndRefusesATie) {
  const Bench bench(stage("auto") + stage("c_count_sink"));
  expect_said(bench.run({"-"}, acme_log() + "ticks 7\n"), 0, {"also holds lines for c_parser"});
  expect_said(bench.run({"-"}, "ticks 7\n" + acme_log()), 1,
              {"claimed equally by acme_parser and c_parser"});
}

}  // namespace perfhost::test::inputs_test
