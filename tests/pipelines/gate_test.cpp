// `compare` as a gate: steps, cut and missing runs, repeats, and what it shows.
#include <random>

#include "support/model_runs.hpp"
#include "support/run.hpp"

namespace perfhost::test::gate_test {

using namespace onednn_log;
using namespace model_runs;

struct Gated : Result {
  Table totals() const { return Table(out).where("op", "total"); }
  std::string verdict() const { return totals().text(0, "verdict"); }
};

Gated gate_in(const Folder& folder, const std::string& before, const std::string& after,
              Words more = {}) {
  more.insert(more.begin(),
              {"run", "compare", before, after, "--format", "csv", "--fail-above", "5"});
  return {folder.perfhost(more)};
}

Gated gate(const std::string& before, const std::string& after, const Words& more = {}) {
  const Folder folder;
  return gate_in(folder, folder.write("before", before), folder.write("after", after), more);
}

std::string a_case(const std::string& name) {
  return read_file(source_path("tests/cases/" + name));
}

const Model base;
const Model slow{.time_ms = 2};
const std::string stray = exec(reorder("ab", "ba", "2x2"), 0.01);

/// `change(iteration, layer, line)` gives what is logged in place of each line.
std::string changed(const Model& model, auto change) {
  return repeated(model.iterations, [&](int iteration) {
    return repeated(model.layers, [&](int layer) -> std::string {
      return change(iteration + 1, layer, model.line(iteration, layer));
    });
  });
}

std::string first_lines(const Model& model, int count) {
  return changed(model, [&](int, int, const std::string& line) { return count-- > 0 ? line : ""; });
}

TEST(Gate, FailsOnAStepThatGrewWhileItsKernelsDidNot) {
  const Gated idle = gate(a_case("idle_before.json"), a_case("idle_after.json"));
  EXPECT_EQ(idle.status, 3);
  const Table device = idle.totals().where("scope", "device");
  EXPECT_NEAR(device.number(0, "before_step_ms"), 0.22, 1e-9);
  EXPECT_NEAR(device.number(0, "after_step_ms"), 2.2, 1e-9);
  EXPECT_NEAR(device.number(0, "step_change_pct"), 900, 1e-6);
  EXPECT_EQ(device.number(0, "ratio"), 1);
  EXPECT_EQ(device.text(0, "moved"), "idle");

  const Gated overlap = gate(a_case("overlap_before.json"), a_case("overlap_after.json"));
  EXPECT_EQ(overlap.status, 3);
  EXPECT_NEAR(overlap.totals().number(0, "after_step_ms"), 0.4, 1e-9);
  EXPECT_EQ(overlap.totals().text(0, "moved"), "communication");
  EXPECT_EQ(gate(a_case("idle_after.json"), a_case("idle_before.json")).verdict(), "faster");
  EXPECT_EQ(gate(a_case("idle_after.json"), a_case("idle_after.json")).totals().text(0, "moved"),
            "");
}

TEST(Gate, LetsTheClockDecideWhereWorkHasLeftTheLog) {
  const Gated result = gate(a_case("all_seen_wall9.log"), a_case("half_seen_wall20.log"));
  EXPECT_EQ(result.status, 3);
  EXPECT_NEAR(result.totals().number(0, "before_step_ms"), 9, 1e-3);
  EXPECT_NEAR(result.totals().number(0, "after_step_ms"), 20, 1e-3);
  EXPECT_THAT(result.err, HasSubstr("totals decide nothing"));
  EXPECT_EQ(gate(a_case("half_seen_wall20.log"), a_case("all_seen_wall9.log")).verdict(), "faster");
  EXPECT_THAT(gate(base.log(), slow.log()).err, Not(HasSubstr("decide nothing")));
}

TEST(Gate, TakesNoInterruptionForIdleTime) {
  // Ten calls of 1 ms, 0.1 ms apart; in each iteration one gap, `where(iteration)`, is 5 ms longer.
  const auto log = [](auto where) {
    double now = 0;
    return changed(base, [&](int iteration, int layer, const std::string&) {
      now += 1.1 + (layer == where(iteration) ? 5 : 0);
      return exec_at(now, Model::kernel(layer), 1);
    });
  };
  const std::string quiet = log([](int) { return -1; });
  const Gated interrupted = gate(quiet, log([](int iteration) { return iteration % 10; }));
  EXPECT_EQ(interrupted.status, 0);
  EXPECT_NEAR(interrupted.totals().number(0, "after_step_ms"), 11, 0.01);
  const Gated waiting = gate(quiet, log([](int) { return 3; }));
  EXPECT_EQ(waiting.status, 3);
  EXPECT_NEAR(waiting.totals().number(0, "after_step_ms"), 16, 0.01);
}

TEST(Gate, IsNotMisledByStraysOrLostLinesAtEqualPlaces) {
  for (const bool loses : {false, true}) {
    const std::string log = changed(base, [&](int iteration, int layer, const std::string& line) {
      return (iteration != 6 && iteration != 14) || layer != 9 ? line : loses ? "" : line + stray;
    });
    EXPECT_EQ(gate(base.log(), log).verdict(), "same");
    EXPECT_EQ(gate(base.log(), log, {"--iterations", "20"}).verdict(), "same");
    EXPECT_NEAR(gate(log, slow.log()).totals().number(0, "ratio"), 2, 0.01);
  }
}

TEST(Gate, FindsTheStepOfAProgramThatEvaluatesNowAndThen) {
  const std::string log =
      changed(Model{.iterations = 300}, [](int iteration, int layer, const std::string& line) {
        return iteration % 100 != 0 || layer != 9
                   ? line
                   : line + repeated(30, [](int i) { return exec(convolution(8 + i)); });
      });
  const Gated result = gate(base.log(), log);
  EXPECT_EQ(result.totals().number(0, "after_ms"), 10);
  EXPECT_EQ(result.verdict(), "same");
}

TEST(Gate, NeverTakesOnePercentOfExtraOrLostLinesForAChange) {
  std::mt19937 random(20);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int round = 0; round < 60; ++round) {
    const Model model{.layers = 5 + below(60), .iterations = 20 + below(30)};
    const int budget = model.layers * model.iterations / 100;
    const int every = (model.iterations + budget - 1) / budget;
    const int place = below(model.layers);
    const int kind = below(4);  // a stray, a lost line, a repeated line, or any of these
    int left = budget;
    const std::string log = changed(model, [&](int iteration, int layer, const std::string& line) {
      const bool is_hit =
          round % 2 == 0 ? iteration % every == 0 && layer == place : below(100) == 0;
      if (!is_hit || left-- <= 0) return line;
      return std::array{line + stray, std::string(), line + line}[kind < 3 ? kind : below(3)];
    });
    const Gated result = gate(model.log(), log);
    EXPECT_THAT(result.verdict(), ::testing::AnyOf("same", "inconclusive"))
        << "round " << round << ", kind " << kind << '\n'
        << result.err;
  }
}

TEST(Gate, ReconcilesPeriodsOrSaysThatItCannot) {
  // The table states 5 iterations of two passes each; the search finds 20 of one.
  const auto table = [](double time_ms, const std::string& more) {
    return "library,op,shape,time_ms,calls,iterations\n" + more + repeated(10, [&](int i) {
             return fmt::format("onednn,matmul,{},{},10,5\n", Model::shape(i), time_ms);
           });
  };
  const Gated same = gate(table(1, ""), base.log());
  EXPECT_EQ(same.verdict(), "same");
  EXPECT_EQ(same.totals().number(0, "after_ms"), 20);
  EXPECT_THAT(same.err, HasSubstr("scaled to match"));
  EXPECT_EQ(gate(table(1, ""), slow.log()).status, 3);
  EXPECT_EQ(gate(table(1, "onednn,softmax,8x8,3,5,5\n"), base.log()).verdict(), "inconclusive");

  const Gated twice = gate(
      base.log(), changed(base, [](int, int, const std::string& line) { return line + line; }));
  EXPECT_EQ(twice.verdict(), "slower");
  EXPECT_THAT(twice.err, Not(HasSubstr("scaled")));
}

TEST(Gate, CallsARunThatStoppedEarlyIncomplete) {
  for (const int records : {4, 15, 53}) {
    const Gated result = gate(base.log(), first_lines(base, records));
    EXPECT_EQ(result.verdict(), "incomplete") << records;
    EXPECT_EQ(result.totals().text(0, "ratio"), "");
    EXPECT_EQ(result.status, 3);
  }
  EXPECT_EQ(gate(base.log(), first_lines(slow, 4), {"--allow-missing"}).status, 3);
  EXPECT_EQ(gate(first_lines(base, 4), base.log()).verdict(), "incomplete");
  EXPECT_EQ(gate(base.log(), stray + stray).verdict(), "incomplete");
  for (const int records : {10, 50, 195})
    EXPECT_EQ(gate(base.log(), first_lines(base, records)).verdict(), "same") << records;
  EXPECT_EQ(gate(base.log(), Model{.layers = 4}.log()).verdict(), "faster");
}

TEST(Gate, FailsOnAMissingFileUnlessAllowed) {
  const Folder folder;
  for (const char* name : {"old/bert.log", "old/gpt.log", "old/resnet.log", "new/resnet.log"})
    folder.write(name, base.log());
  folder.write("new/gpt.log", "Traceback (most recent call last):\nRuntimeError: out of memory\n");
  const Gated result = gate_in(folder, "old", "new");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.totals().column("verdict"), ElementsAre("incomplete", "incomplete", "same"));
  EXPECT_THAT(result.totals().column("after_source"), ElementsAre("", "", "new/resnet.log"));
  EXPECT_EQ(result.totals().text(2, "before_source"), "old/resnet.log");
  EXPECT_EQ(gate_in(folder, "old", "new", {"--allow-missing"}).status, 0);
  EXPECT_EQ(gate_in(folder, "new", "old").status, 0);
  EXPECT_EQ(folder.perfhost({"run", "compare", "old", "new", "--fail-above", "5"}).status, 3);
}

TEST(Gate, PairsFilesByRankOrRefuses) {
  const Folder folder;
  const std::string rank0 = read_file(sample("pytorch_ddp_rank0.json.gz"));
  const std::string rank1 = read_file(sample("pytorch_ddp_rank1.json.gz"));
  folder.write("old/a.json.gz", rank0);
  folder.write("old/b.json.gz", rank1);
  folder.write("new/c.json.gz", rank1);
  folder.write("new/d.json.gz", rank0);
  const Gated ranked = gate_in(folder, "old", "new");
  EXPECT_THAT(ranked.totals().column("after_source"),
              ElementsAre("new/d.json.gz", "new/c.json.gz"));
  EXPECT_THAT(ranked.err, HasSubstr("paired 2 files by rank"));

  for (const char* name : {"x/resnet.log", "x/bert.log", "y/gpt.log", "y/llama.log", "one.log"})
    folder.write(name, base.log());
  for (const char* after : {"y", "one.log"}) {
    const Gated refused = gate_in(folder, "x", after);
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("--repeats"));
  }
}

TEST(Gate, PoolsRepeatsAndTakesTheNoiseFromBetweenThem) {
  const Folder folder;
  for (const double time_ms : {1.0, 1.02, 1.3}) {
    folder.write(fmt::format("old/{}.log", time_ms), Model{.time_ms = time_ms}.log());
    folder.write(fmt::format("new/run_{}.log", time_ms), Model{.time_ms = time_ms * 1.1}.log());
  }
  const Gated result = gate_in(folder, "old", "new", {"--repeats"});
  EXPECT_EQ(result.status, 3);
  EXPECT_NEAR(result.totals().number(0, "before_ms"), 10, 1e-9);
  EXPECT_NEAR(result.totals().number(0, "after_ms"), 11, 1e-9);
  EXPECT_NEAR(result.totals().number(0, "noise_pct"), 2, 1e-6);
  EXPECT_THAT(result.err, Not(HasSubstr("machine")));

  folder.write("old/crashed.log", first_lines(base, 4));
  EXPECT_THAT(gate_in(folder, "old", "new", {"--repeats"}).totals().text(0, "remark"),
              HasSubstr("'crashed.log' of the first side"));
  folder.write("old/crashed.log",
               repeated(40, [](int i) { return exec(convolution(8 + (i % 2))); }));
  EXPECT_THAT(gate_in(folder, "old", "new", {"--repeats"}).err,
              HasSubstr("no repeats of one program"));
}

TEST(Gate, SaysThatAnEvenSlowdownMayBeTheMachines) {
  const Gated even = gate(base.log(), Model{.time_ms = 1.2}.log());
  EXPECT_EQ(even.status, 3);
  EXPECT_THAT(even.err, HasSubstr("possibly the machine's doing; to settle it"));
  EXPECT_EQ(gate(base.log(), Model{.time_ms = 1.08, .unrest = 0.15}.log()).verdict(),
            "inconclusive");

  const Gated one_layer = gate(base.log(), Model{.unrest = 0.15, .first_layer_ms = 1.8}.log());
  EXPECT_EQ(one_layer.status, 3);
  EXPECT_THAT(one_layer.err, Not(HasSubstr("machine")));
}

TEST(Gate, FailsOnAddedWorkThatAFasterMachineHides) {
  const Gated result = gate(Model{.time_ms = 1.15, .unrest = 0.2}.log(), Model{.layers = 11}.log());
  EXPECT_EQ(result.status, 3);
  EXPECT_NEAR(result.totals().number(0, "work_delta_ms"), 1, 1e-9);
  EXPECT_NEAR(result.totals().number(0, "speed_delta_ms"), -1.5, 1e-9);
  EXPECT_THAT(result.totals().text(0, "remark"), HasSubstr("10.0% more work"));
  // No unrest can explain these gains.
  EXPECT_EQ(gate(Model{.time_ms = 1.15}.log(), Model{.layers = 11}.log()).status, 0);
  EXPECT_EQ(gate(Model{.time_ms = 2, .unrest = 0.2}.log(), Model{.layers = 11}.log()).verdict(),
            "faster");
}

TEST(Gate, PrintsANoiseThatAgreesWithTheVerdict) {
  const auto noisy = [](double time_ms) {
    return changed(base, [&](int iteration, int layer, const std::string&) {
      return exec(Model::kernel(layer), time_ms * (iteration == 1 ? 1 : 1.4));
    });
  };
  // A noise of 80% lets 1.8 ms pass for 1 ms, and so 1 ms for 1.8 ms: 44% less.
  const Table total = gate(noisy(1), noisy(0.5)).totals();
  EXPECT_EQ(total.text(0, "verdict"), "faster");
  EXPECT_NEAR(total.number(0, "noise_pct"), 100 * 0.8 / 1.8, 1e-6);
}

const std::string unfused =
    "name,op,shape,time_ms,module\nqk,matmul,4x8:8x4,2,attn\np,softmax,4x4,1,attn\nfc,matmul,9x9:"
    "9x9,5,mlp\n";
const std::string fused =
    "name,op,shape,time_ms,module\nflash,sdpa,,1,attn\nfc,matmul,9x9:9x9,5.5,mlp\n";

TEST(Gate, RollsUpByAColumnWithTheLargestChangeFirst) {
  const Table rows(gate(unfused, fused, {"--by", "module"}).out);
  EXPECT_THAT(rows.column("module"), ElementsAre("attn", "mlp", ""));
  EXPECT_THAT(rows.column("delta_ms"), ElementsAre("-2", "0.5", "-1.5"));
  EXPECT_THAT(Table(gate(unfused, fused, {"--top", "1"}).out).column("name"),
              ElementsAre("qk", ""));
}

TEST(Gate, ShowsTheVerdictFirstAndSetsFusedWorkAgainstWhatItReplaced) {
  const Folder folder;
  const Result result = folder.perfhost(
      {"run", "compare", folder.write("a.csv", unfused), folder.write("b.csv", fused)});
  EXPECT_TRUE(result.out.starts_with("Faster: the kernels' time went from 8.00 ms to 6.50 ms"))
      << result.out;
  EXPECT_THAT(result.out,
              ::testing::ContainsRegex("1 matmul, 1 softmax -> 1 sdpa +3.00 ms +1.00 ms"));

  const Result many = folder.perfhost(
      {"run", "compare", folder.write("a.log", Model{.layers = 500, .iterations = 3}.log()),
       folder.write("b.log", Model{.layers = 500, .iterations = 3, .time_ms = 2}.log())});
  EXPECT_LE(std::ranges::count(many.out, '\n'), 24);
  EXPECT_THAT(many.out, ::testing::ContainsRegex("490 more +490 ms +980 ms"));
}

TEST(Gate, WritesACommentInWhichALogsTextIsNoMarkup) {
  const Folder folder;
  const auto table = [](int time_ms, const char* isa) {
    return fmt::format("name,isa,time_ms\n<b>a|b*c @you,{},{}\n", isa, time_ms);
  };
  const Result result =
      folder.perfhost({"run", "compare", folder.write("a.csv", table(1, "avx2")),
                       folder.write("b.csv", table(2, "avx")), "--format", "markdown"});
  EXPECT_TRUE(result.out.starts_with("**Slower: ")) << result.out;
  EXPECT_THAT(result.out, HasSubstr(R"(| slower | \<b>a\|b\*c ` @you ` | 1.00 ms | 2.00 ms |)"));
  EXPECT_THAT(result.out, HasSubstr("- Warning: compare: the runs differ: ISA avx2 -> avx"));
}

TEST(Gate, TellsJunitThatACheckOfNothingWasSkipped) {
  const Folder folder;
  const auto junit_of = [&](const std::string& where) {
    folder.write("p.toml",
                 stage("auto") + stage("gate_sink", "junit = 'gate.xml'\nwhere = '" + where + "'"));
    folder.perfhost({"run", "p.toml", "-"}, base.log());
    return folder.read("gate.xml");
  };
  EXPECT_THAT(junit_of("start_ms > 1"), HasSubstr(R"(failures="0" errors="0" skipped="1">)"));
  EXPECT_THAT(junit_of("start_ms > 1"), HasSubstr("<skipped "));
  EXPECT_THAT(junit_of("time_ms > 1"), Not(HasSubstr("<skipped ")));
}

TEST(Gate, JudgesTheRecordedRunsOfABusyMachine) {
  SKIP_WITHOUT_SHARED();
  const Folder folder;
  const auto runs = [](const std::string& program, const std::string& rounds) {
    return shared("data/gate/rn_" + program + "_0" + rounds + ".*");
  };
  for (const char* round : {"0", "1", "2", "3", "4", "5"}) {
    EXPECT_EQ(gate_in(folder, runs("a", round), runs("b", round)).status, 0) << round;
    EXPECT_EQ(gate_in(folder, runs("b", round), runs("reg", round)).status, 3) << round;
  }
  for (const char* rounds : {"[012]", "[345]"}) {
    EXPECT_EQ(gate_in(folder, runs("a", rounds), runs("b", rounds), {"--repeats"}).status, 0);
    EXPECT_EQ(gate_in(folder, runs("a", rounds), runs("reg", rounds), {"--repeats"}).status, 3);
  }
  EXPECT_THAT(gate_in(folder, shared("data/frameworks/rn18_dnn.log.gz"),
                      shared("data/frameworks/rn18_dnn_compile.log.gz"))
                  .err,
              HasSubstr("cover 29% and 80%"));
}

}  // namespace perfhost::test::gate_test
