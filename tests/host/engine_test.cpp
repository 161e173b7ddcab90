#include <rapidcheck.h>

#include "host/acme.hpp"

namespace perfhost::test::engine_test {

/// A random log, with what a serial reading of it must give.
struct Model {
  std::string log;
  std::string table = "line,isa,op,time_ms\n";
  std::map<std::string, double> total_by_op;
  int records = 0;
  int lines = 0;
};

Model random_model() {
  Model model;
  std::string isa;
  const auto pick = [](int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)); };
  for (int left = 2 + pick(120); left > 0; --left) {
    ++model.lines;
    const int kind = left == 1 ? 9 : pick(10);
    const std::string number = std::to_string(pick(5));
    if (kind == 0) {
      isa = "isa" + number;
      model.log += "acme,device," + isa + ",1\n";
    } else if (kind <= 3) {
      model.log += Words{"\n", "the program's own output\n", "acme,cut\n"}[kind - 1];
    } else {
      const int time = pick(1000);
      model.log += acme_call("op" + number, std::to_string(time));
      model.table += std::to_string(model.lines) + ',' + isa + ",op" + number + ',' +
                     std::to_string(time) + '\n';
      model.total_by_op["op" + number] += time;
      ++model.records;
    }
  }
  return model;
}

Result run_in_random_chunks(const Bench& bench, const Model& model) {
  const bool is_piped = *rc::gen::arbitrary<bool>();
  bench.write("a.log", model.log);
  return bench.run(
      {is_piped ? "-" : "a.log", "--threads", std::to_string(*rc::gen::element(1, 2, 4, 7))},
      model.log,
      {"PERFHOST_CHUNK_BYTES=" + std::to_string(*rc::gen::element(1, 40, 100, 700, 100000)),
       std::string("PERFHOST_FLATTEN=") + *rc::gen::element('0', '1')});
}

TEST(Engine, AnyChunkingGivesTheSerialRecordsAndAccountsForEveryLine) {
  const Bench bench(stage("acme_parser") + stage("energy") +
                    csv_sink("'line', 'isa', 'op', 'time_ms'"));
  EXPECT_TRUE(rc::check([&] {
    const Model model = random_model();
    const Result result = run_in_random_chunks(bench, model);
    RC_ASSERT(result.out == model.table);
    RC_ASSERT(result.err.find("from " + std::to_string(model.lines) + " lines") !=
              std::string::npos);
    const int skipped = model.lines - model.records;
    RC_ASSERT(skipped == 0 ||
              result.err.find("skipped " + std::to_string(skipped) + " line") != std::string::npos);
  }));
}

TEST(Engine, TotalsSurviveAggregation) {
  const Bench bench(stage("acme_parser") + stage("aggregate", "by = ['op', 'isa']") +
                    stage("aggregate", "by = ['op']") + stage("csv_sink"));
  EXPECT_TRUE(rc::check([&] {
    const Model model = random_model();
    const Table groups = run_in_random_chunks(bench, model).csv();
    RC_ASSERT(groups.sum("calls") == model.records);
    for (const auto& [op, total] : model.total_by_op) {
      RC_ASSERT(std::abs(groups.where("op", op).sum("time_ms", "calls") - total) < 1e-6);
    }
  }));
}

TEST(Engine, ManyKernelsAndManyInputsKeepTheirOrder) {
  // More distinct kernels than the descriptor cache holds, in a file large enough to be mapped.
  const Result result = Bench().shell(
      "seq 90000 | awk '{ print \"acme,run,op\" $1 % 30000 \",f32,1,\" $1 }' > big.log; split -l "
      "700 big.log part_\n"
      "(echo op,time_ms; cut -d, -f3,6 big.log) > expected\n"
      "for input in big.log 'part_*'; do PERFHOST_CHUNK_BYTES=300000 perfhost run p.toml "
      "\"$input\" --threads 4 | cmp - expected || exit 1; done");
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

TEST(Engine, TheFirstFaultInTheInputIsTheOneReported) {
  std::string log;
  for (int line = 1; line <= 400; ++line) log += line < 200 ? acme_call("x", "1") : "acme,cut\n";
  expect_said(Bench().run({"-", "--strict", "--threads", "8"}, log, {"PERFHOST_CHUNK_BYTES=1"}), 1,
              {"error: stdin:200:"});
}

}  // namespace perfhost::test::engine_test
