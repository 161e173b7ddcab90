#include <csignal>

#include "host/acme.hpp"

namespace perfhost::test::faults_test {

const std::string to_file = stage("acme_parser") + csv_sink("'op', 'time_ms'", "path = 'out.csv'");
const std::string large_log = "seq -f 'acme,run,matmul,f32,4x8:8x2,%g' 400000 > big.log\n";

TEST(Outputs, AFailedRunLeavesOldFilesAndNoNewFolder) {
  const Bench bench(to_file + stage("csv_sink", "path = 'new/deep/x.csv'"));
  bench.write("out.csv", "old");
  expect_said(
      bench.shell(large_log + "echo acme,x >> big.log; perfhost run p.toml big.log --strict"), 1,
      {"big.log:400001"});
  EXPECT_EQ(bench.read("out.csv"), "old");
  EXPECT_THAT(bench.files(), ElementsAre("a.log", "big.log", "out.csv", "p.toml"));
  EXPECT_FALSE(bench.has("new"));
}

TEST(Outputs, LinksAndPermissionsAreKept) {
  const Bench bench(to_file);
  const Result result = bench.shell(
      "echo old > real; chmod 640 real; ln -s real out.csv; perfhost run p.toml a.log; stat -c %a "
      "real; readlink out.csv");
  EXPECT_EQ(result.out, "640\nreal\n");
  EXPECT_EQ(bench.read("real"), acme_table);
  expect_said(bench.shell("ln -f a.log real; perfhost run p.toml a.log"), 2, {"is also the input"});
}

TEST(Outputs, PipesAreWrittenDirectly) {
  EXPECT_EQ(Bench(to_file)
                .shell("mkfifo out.csv; cat out.csv & perfhost run p.toml a.log; wait; test -p "
                       "out.csv && echo pipe")
                .out,
            std::string(acme_table) + "pipe\n");
}

TEST(Outputs, ANamedDescriptorIsAppendedTo) {
  EXPECT_EQ(Bench()
                .shell("echo old > e; perfhost run p.toml a.log --quiet --set "
                       "csv_sink.path=/dev/stderr 2>> e; cat e")
                .out,
            std::string("old\n") + acme_table);
}

TEST(Faults, AFailedRunDoesNotWaitForAPipeThatStaysOpen) {
  expect_said(Bench().shell(large_log +
                            "mkfifo pipe; exec 3<> pipe; (echo acme,x; head -c 5M big.log) >&3 & "
                            "perfhost run p.toml pipe --strict --threads 2; status=$?; kill $! 2> "
                            "/dev/null; exit $status"),
              1, {"pipe:1: unknown line"});
}

TEST(Faults, AFullDiskFailsAndKeepsTheOldFile) {
  const Bench bench(to_file);
  bench.write("out.csv", "old");
  expect_said(bench.shell(large_log + "ulimit -f 100; perfhost run p.toml big.log"), 1,
              {"cannot write 'out.csv': File too large"});
  EXPECT_THAT(bench.files(), ElementsAre("a.log", "big.log", "out.csv", "p.toml"));
  EXPECT_EQ(bench.read("out.csv"), "old");
  expect_said(Bench().shell("perfhost run p.toml a.log > /dev/full"), 1,
              {"No space left on device"});
}

TEST(Faults, AnUnwritablePlaceFails) {
  for (const char* path : {"/proc/self/x.csv", "a.log/x.csv", "."}) {
    expect_said(Bench().run({"a.log", "--set", std::string("csv_sink.path=") + path}), 1,
                {std::string("cannot write '") + path});
  }
}

/// Holds a run in mid-output: its input is a pipe that stays open until the script ends.
std::string in_mid_run(const std::string& act) {
  return large_log +
         "set -m; mkfifo pipe; perfhost run p.toml pipe & run=$!; exec 3> pipe; cat big.log >&3\n"
         "for _ in $(seq 2000); do ls -A | grep -q 'tmp$' && break; sleep 0.01; done\n" +
         act + "; wait $run; status=$?; rm pipe big.log; exit $status";
}

TEST(Faults, SignalsLeaveTheOldFile) {
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    const Bench bench(to_file);
    bench.write("out.csv", "old");
    EXPECT_EQ(bench.shell(in_mid_run("kill -" + std::to_string(signal) + " $run")).status,
              128 + signal);
    EXPECT_EQ(bench.read("out.csv"), "old");
    EXPECT_EQ(bench.files().size(),
              signal == SIGKILL ? 4 : 3);  // only SIGKILL leaves a hidden file
  }
}

TEST(Faults, AReaderThatGoesAwayEndsTheRunQuietlyAndLosesNoFile) {
  const std::string script = large_log + "set -o pipefail; perfhost run p.toml big.log | head -n 1";
  const Result alone = Bench().shell(script);
  EXPECT_EQ(alone.status, 0);
  EXPECT_EQ(alone.out + alone.err, "op,time_ms\n");

  const Bench bench(to_file + stage("csv_sink"));
  EXPECT_EQ(bench.shell(script).status, 0);
  EXPECT_EQ(bench.shell("wc -l < out.csv").out, "400001\n");
}

/// Changes the input while the run waits for the reader of its output.
Result change_in_mid_run(const std::string& change) {
  return Bench().shell(large_log +
                       "set -o pipefail; perfhost run p.toml big.log --threads 1 | { read -r; " +
                       change + "; cat > /dev/null; }");
}

TEST(Faults, AnInputThatShrinksFailsAndOneThatGrowsWarns) {
  expect_said(change_in_mid_run("truncate -s 1000 big.log"), 1,
              {"big.log was truncated while it was read"});
  expect_said(change_in_mid_run("cat a.log >> big.log"), 0,
              {"big.log is still growing", "read 400,000 records"});
}

TEST(Faults, MessagesCarryNoEscapeSequenceFromAnInput) {
  const Bench bench;
  bench.write("x\x1b[2J.log",
              "acme,\xc2\x9b"
              "31m\n");
  const Result result = bench.run({"x\x1b[2J.log"});
  expect_said(result, 1, {"x\\x1b[2J.log", "\\x9b31m"});
  EXPECT_THAT(result.err, Not(HasSubstr("\x1b")));
}

}  // namespace perfhost::test::faults_test
