// Inputs as people store them: in archives, twice over, or still being written.
#include "acme.hpp"

namespace perfhost::test::stored_inputs_test {

const std::string by_source =
    stage("auto") + stage("aggregate", "by = ['source']") + csv_sink("'source', 'calls'");

TEST(Archive, GivesEachMemberAsAnInput) {
  const Bench bench(by_source);
  bench.write("runs/b.log", acme_call("matmul", "1"));
  bench.write("runs/.hidden", acme_log());
  bench.shell(
      "gzip -c a.log > runs/a.log.gz && ln -s /etc/hostname runs/link && tar czf r.tar.gz runs && "
      "zip -qry r.zip runs && tar cJf both.txz r.zip && mkdir tmp");
  for (const std::string archive : {"r.tar.gz", "r.zip", "both.txz"}) {
    const std::string folder = archive + (archive == "both.txz" ? "/r.zip" : "") + "/runs/";
    EXPECT_EQ(bench.run({archive}, "", {"TMPDIR=tmp"}).out,
              "source,calls\n" + folder + "a.log.gz,3\n" + folder + "b.log,1\n");
  }
  EXPECT_EQ(bench.shell("ls -A tmp").out, "");
}

TEST(Archive, StaysWholeForAVendorsParserThatClaimsIt) {
  const Bench bench(by_source);
  EXPECT_EQ(
      bench
          .shell(
              "cp a.log counted.bin && zip -q own.zip counted.bin && perfhost run p.toml own.zip")
          .out,
      "source,calls\nown.zip,1\n");
}

TEST(Archive, WritesNothingByAMembersPath) {
  const Bench bench(by_source);
  bench.shell("mkdir in && cd in && tar cPf ../up.tar ../a.log && cd .. && rm a.log");
  EXPECT_EQ(bench.run({"up.tar"}).out, "source,calls\nup.tar/a.log,3\n");
  EXPECT_FALSE(bench.has("a.log"));
}

TEST(Archive, IsRefusedIfCutNestedTooDeepPipedOrAlsoTheOutput) {
  const Bench bench(by_source);
  bench.shell(
      "seq 99999 >> a.log && tar cf 1.tar a.log && head -c 9000 1.tar > cut.tar && "
      "for n in 2 3 4 5; do tar cf $n.tar $((n - 1)).tar; done");
  expect_said(bench.run({"cut.tar"}), 1, {"cut.tar: the archive is cut short"});
  EXPECT_EQ(bench.run({"4.tar"}).status, 0);
  expect_said(bench.run({"5.tar"}), 1, {"over 4 archives within each other"});
  expect_said(bench.shell("cat 1.tar | perfhost run p.toml -"), 1, {"is an archive in a pipe"});
  expect_said(bench.run({"1.tar", "--set", "csv_sink.path=1.tar"}), 2, {"is also the input"});
}

TEST(Compression, OfEachKindIsReadAndWritten) {
  const Bench bench;
  for (const std::string pack : {"xz -c a.log", "bzip2 -c a.log", "zstd --long=30 < a.log"})
    EXPECT_EQ(bench.shell(pack + " > packed && perfhost run p.toml packed").out, acme_table)
        << pack;
  expect_said(
      bench.shell("seq 99999 | cat a.log - | xz | head -c 900 > cut && perfhost run p.toml cut"), 1,
      {"cut short"});
  for (const auto& [ending, tool] :
       {std::pair("gz", "gzip"), {"zst", "zstd"}, {"xz", "xz"}, {"bz2", "bzip2"}}) {
    const std::string file = std::string("out/x.csv.") + ending;
    EXPECT_EQ(bench
                  .shell("perfhost run p.toml a.log --set csv_sink.path=" + file + " && " + tool +
                         " -dc " + file)
                  .out,
              acme_table);
  }
  EXPECT_EQ(bench.shell("ls -A out | wc -l").out, "4\n");
}

TEST(Compression, MayBeFollowedByOtherBytes) {
  const Bench bench;
  const Result result =
      bench.shell("(gzip -c a.log; echo done) > a.gz && perfhost run p.toml a.gz");
  EXPECT_EQ(result.out, acme_table);
  EXPECT_THAT(result.err, HasSubstr("a.gz has other bytes after its gzip data"));
  EXPECT_THAT(bench.shell("gzip -c a.log > a.gz && perfhost run p.toml a.gz").err,
              Not(HasSubstr("warning")));
}

TEST(Repeats, InAFolderCountOnce) {
  const Bench bench(by_source);
  bench.shell(
      "mkdir d && cp a.log d/run.log && ln -s run.log d/latest.log && gzip -k d/run.log && "
      "perfhost run records a.log -o d/records.csv && perfhost run summary a.log --format csv -o "
      "d/summary.csv");
  const Result result = bench.run({"d"});
  EXPECT_EQ(result.out, "source,calls\nd/run.log,3\n");
  expect_said(
      result, 0,
      {"d/latest.log is the same file as d/run.log",
       "d/run.log.gz starts exactly as d/run.log does",
       "d/records.csv looks like an earlier output", "d/summary.csv looks like an earlier output"});
  expect_said(bench.run({"a.log", "a.log"}), 0, {"a.log is given twice, so its run counts twice"});
}

TEST(Gzip, IsReadWithEveryOptionalFieldOfItsHeader) {
  const Bench bench;
  const std::string plain = bench.shell("gzip -n < a.log").out;
  // RFC 1952: an extra field, as bgzip writes one; a name; a comment.
  const std::string fields =
      std::string("\x06\0BC\x02\0xy", 8) + std::string(70'000, 'n') + std::string("\0comment\0", 9);
  const std::string member =
      plain.substr(0, 3) + '\x1c' + plain.substr(4, 6) + fields + plain.substr(10);
  bench.write("a.gz", member);
  ASSERT_EQ(bench.shell("gzip -dc a.gz").out, acme_log());
  EXPECT_EQ(bench.run({"a.gz"}).out, acme_table);
  EXPECT_EQ(bench.run({"-"}, member + member).csv().size(), 6);
  EXPECT_EQ(
      bench.shell("{ head -c 13 a.gz; sleep 0.1; tail -c +14 a.gz; } | perfhost run p.toml -").out,
      acme_table);
}

TEST(Repeats, AreNotSeenInARotatedLogOrAFolderOfOurTables) {
  const Bench bench(by_source);
  bench.write("d/run.log", acme_call("matmul", "9"));
  bench.write("t.csv", "name,time_ms\na,1\n");
  bench.shell(
      "gzip -c a.log > d/run.log.gz && for n in 1 2; do perfhost run records t.csv -o "
      "tables/$n.csv; done");
  for (const char* folder : {"d", "tables"}) {
    const Result result = bench.run({folder});
    EXPECT_THAT(result.err, HasSubstr("of 2 inputs"));
    EXPECT_THAT(result.err, Not(HasSubstr("warning")));
  }
}

TEST(Folder, NamesWhatItCannotReadAndGoesOnIfAsked) {
  const Bench bench;
  bench.shell(
      "mkdir -p d/closed && cp a.log d && ln -s gone d/link && chmod -R a+rX . .. && chmod 0 "
      "d/closed");
  // Root may read any folder, unless it gives up that right.
  const std::string run =
      "$( ((EUID)) || echo setpriv --bounding-set=-dac_override,-dac_read_search) perfhost run "
      "p.toml d";
  expect_said(bench.shell(run), 1,
              {"d/closed: cannot be listed: Permission denied", "d/link: is a link to gone"});
  EXPECT_EQ(bench.shell(run + " --keep-going; chmod 700 d/closed").out, acme_table);
}

TEST(Noise, BeyondWhatAutoLooksAtIsNamed) {
  const Bench bench(by_source);
  const Result result = bench.shell(
      "(yes \"$(printf '%09999d' 0)\" | head -c 70000000; cat a.log) | zstd > n.zst; perfhost run "
      "p.toml n.zst");
  expect_said(result, 1, {"no parser finds a record in its first 64 MiB"});
}

TEST(BinaryInput, ThatStartsAsUtf16DoesArrivesUnchanged) {
  const Bench bench(stage("byte_count_parser") + csv_sink("'time_ms'"));
  for (const std::string& start :
       {std::string("\xFF\xFE"), std::string("a\0b\0c\0d\0e\0f\0g\0h\0", 16)}) {
    std::string bytes = start;
    for (int i = 0; bytes.size() < 3000; ++i) bytes += static_cast<char>(i * 37);
    bench.write("in", bytes);
    EXPECT_EQ(bench.run({"in"}).csv().sum("time_ms"), 3000);
  }
}

TEST(Pipe, ThatStaysOpenGivesItsRowsMeanwhile) {
  // The writer goes on only once it has seen each row, so this ends only if they come.
  const Result result = Bench().shell(R"(
    seen() { for _ in $(seq 600); do grep -qs "$1" out && return; sleep 0.1; done; echo "late $1" >&2; }
    (echo loading; sleep 0.6; cat a.log; seen reorder; echo acme,run,softmax,f32,4,8; seen softmax) |
      perfhost run records - --columns op > out; cat out)");
  EXPECT_EQ(result.out, "op\nmatmul\nmatmul\nreorder\nsoftmax\n");
  EXPECT_THAT(result.err, Not(HasSubstr("late")));
}

}  // namespace perfhost::test::stored_inputs_test
