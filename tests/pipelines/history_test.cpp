// `snapshot` and `trend`.
#include "support/model_runs.hpp"
#include "support/run.hpp"

namespace perfhost::test::history_test {

using model_runs::Model;

const std::string frozen = source_path("tests/abi/v1/snapshot_1.json");

Table compared(const Folder& folder, const std::string& before, const std::string& after,
               Words more = {}) {
  more.insert(more.begin(), {"run", "compare", before, after, "--format", "csv"});
  return folder.perfhost(more).csv();
}

TEST(Snapshot, GivesTheVerdictsOfItsLog) {
  const Folder folder;
  for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
           {recording("ab_resnet18_A1.log"), recording("ab_resnet18_avx.log")},
           {recording("ab_resnet50_A1.log"), recording("ab_resnet50_A2.log")},
           {source_path("tests/cases/overlap_before.json"),
            source_path("tests/cases/overlap_after.json")},
           {source_path("tests/cases/all_seen_wall9.log"),
            source_path("tests/cases/half_seen_wall20.log")},
           {sample("tflite_keyword_synthetic.log"), sample("csv_layers_synthetic.csv")},
           {folder.write("whole.log", Model().log()),
            folder.write("cut.log", Model{.layers = 4, .iterations = 1}.log())}}) {
    ASSERT_EQ(folder.perfhost({"run", "snapshot", before, "-o", "a.json"}).status, 0);
    ASSERT_EQ(folder.perfhost({"run", "snapshot", after, "-o", "b.json"}).status, 0);
    const Table of_logs = compared(folder, before, after);
    for (const Table& rows :
         {compared(folder, "a.json", after), compared(folder, "a.json", "b.json")}) {
      for (const char* column : {"verdict", "op", "position", "moved"})
        EXPECT_EQ(rows.column(column), of_logs.column(column)) << before;
      EXPECT_NEAR(rows.sum("before_step_ms"), of_logs.sum("before_step_ms"), 1e-3);
    }
    EXPECT_THAT(compared(folder, "a.json", before).column("verdict"), ::testing::Each("same"))
        << before;
  }
}

TEST(Snapshot, HoldsSeveralRunsAndNoFolderOfTheirs) {
  const Folder folder;
  folder.write("private/1.log", Model{.time_ms = 1.02}.log());
  folder.write("private/2.log", Model().log());
  ASSERT_EQ(folder.perfhost({"run", "snapshot", folder.path("private"), "-o", "base.json"}).status,
            0);
  EXPECT_THAT(folder.read("base.json"), Not(HasSubstr("private")));
  const Table total = compared(folder, "base.json",
                               folder.write("new.log", Model{.time_ms = 2}.log()), {"--repeats"})
                          .where("op", "total");
  EXPECT_EQ(total.number(0, "before_ms"), 10);
  EXPECT_NEAR(total.number(0, "noise_pct"), 2, 1e-6);
  EXPECT_THAT(compared(folder, "base.json", "private").where("op", "total").column("verdict"),
              ElementsAre("same", "same"));
}

TEST(Snapshot, OfVersionOneIsReadWhole) {
  const Folder folder;
  const Table rows = compared(folder, frozen, source_path("tests/cases/overlap_after.json"));
  const Table total = rows.where("op", "total").where("scope", "device");
  EXPECT_EQ(total.text(0, "verdict"), "slower");
  EXPECT_NEAR(total.number(0, "before_step_ms"), 0.22, 1e-9);
  EXPECT_NEAR(total.number(0, "before_ms"), 0.36, 1e-9);
  EXPECT_EQ(rows.where("verdict", "added").size() + rows.where("verdict", "removed").size(), 0U);
  const Table summary =
      folder.perfhost({"run", "summary", frozen, "--format", "csv"}).csv().where("scope", "device");
  EXPECT_NEAR(summary.sum("total_ms"), 6 * 0.36, 1e-9);
}

TEST(Snapshot, IsRefusedIfNewerOrDamaged) {
  const std::string good = read_file(frozen);
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {with("\"perfhost_snapshot\":1", "\"perfhost_snapshot\":2"),
            "of version 2, and this perfhost reads up to 1; upgrade"},
           {good.substr(0, good.size() / 2), "damaged (it is cut"},
           {with("0.18,0.18", "0.18,0.08"), "do not add up"},
           {with("[0,0,1,", "[99,0,1,"), "no kernel 99"},
           {with("\"iterations\":6", "\"iterations\":\"6\""), "iterations is of the wrong type"}}) {
    const Folder folder;
    const Result result =
        folder.perfhost({"run", "compare", folder.write("base.json", text), frozen});
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

/// Each run is up to 1.2% slower than its model, in no order.
Table trend_of(std::vector<Model> models) {
  const Folder folder;
  for (int run = 0; Model & model : models) {
    model.time_ms *= 1 + (0.003 * (run * 7 % 5));
    folder.write(fmt::format("runs/{:03}.log", run++), model.log());
  }
  return folder.perfhost({"run", "trend", "runs", "--format", "csv"}).csv();
}

std::vector<Model> history(std::initializer_list<std::pair<int, Model>> levels) {
  std::vector<Model> all;
  for (const auto& [runs, model] : levels) all.insert(all.end(), runs, model);
  return all;
}

Table changes_in(std::initializer_list<std::pair<int, Model>> levels) {
  return trend_of(history(levels)).where("is_change_point", "true");
}

TEST(Trend, FindsEachChangeWithItsCause) {
  const Table changes = changes_in(
      {{6, {}}, {6, {.first_layer_ms = 3}}, {50, {.layers = 12, .first_layer_ms = 3}}, {5, {}}});
  ASSERT_THAT(changes.column("source"),
              ElementsAre("runs/006.log", "runs/012.log", "runs/062.log"));
  EXPECT_NEAR(changes.number(0, "change_pct"), 20, 1);
  EXPECT_EQ(changes.text(0, "cause"), "matmul 8x8:8x8 is slower (+2.00 ms)");
  EXPECT_NEAR(changes.number(1, "change_pct"), 100 * 2.0 / 12, 1);
  EXPECT_THAT(changes.text(1, "cause"), HasSubstr("added 1 x matmul 8x18:18x8 (+1.00 ms)"));
  EXPECT_THAT(changes.text(2, "cause"), HasSubstr("removed 1 x matmul 8x19:19x8"));
}

TEST(Trend, StaysSilentOnNoiseAnOutlierASmallChangeAndABusySpell) {
  EXPECT_EQ(changes_in({{12, {}}}).size(), 0U);
  EXPECT_EQ(changes_in({{6, {}}, {1, {.time_ms = 1.5}}, {6, {}}}).size(), 0U);
  EXPECT_EQ(changes_in({{6, {}}, {6, {.time_ms = 1.03}}}).size(), 0U);
  EXPECT_EQ(changes_in({{9, {}}, {3, {.time_ms = 1.1, .unrest = 0.2}}}).size(), 0U);
  EXPECT_THAT(changes_in({{9, {}}, {6, {.time_ms = 1.1, .unrest = 0.2}}}).text(0, "cause"),
              HasSubstr("possibly the machine"));
}

TEST(Trend, LeavesOutARunThatStoppedEarly) {
  const Table runs = trend_of(history({{4, {}}, {1, {.layers = 4, .iterations = 1}}, {4, {}}}));
  EXPECT_EQ(runs.where("is_change_point", "true").size(), 0U);
  EXPECT_EQ(runs.text(4, "total_ms"), "");
  EXPECT_THAT(runs.text(4, "cause"), HasSubstr("incomplete"));
  EXPECT_EQ(runs.number(0, "total_ms"), 10);
  EXPECT_EQ(runs.text(0, "step_ms"), "");
}

TEST(Trend, FollowsTheStepOfADeviceInTheOrderGiven) {
  const Folder folder;
  Words arguments{"run", "trend", "--format", "csv"};
  for (int run = 9; run > 1; --run) {
    const std::string trace =
        source_path(run > 5 ? "tests/cases/idle_before.json" : "tests/cases/idle_after.json");
    arguments.push_back(fmt::format("{}.json", run));
    run % 2 == 0 ? folder.perfhost({"run", "snapshot", trace, "-o", arguments.back()}).out
                 : folder.write(arguments.back(), read_file(trace));
  }
  const Table changes = folder.perfhost(arguments).csv().where("is_change_point", "true");
  ASSERT_THAT(changes.column("source"), ElementsAre("5.json"));
  EXPECT_NEAR(changes.number(0, "step_ms"), 2.2, 1e-9);
  EXPECT_EQ(changes.text(0, "cause"), "idle time (+1.98 ms)");
}

TEST(Trend, FindsTheAddedLayersAmongTheRecordedRunsAndNothingElse) {
  SKIP_WITHOUT_SHARED();
  const auto changes = [](const std::string& later) {
    return Folder()
        .perfhost({"run", "trend", shared("data/gate/rn_a_*"),
                   shared("data/gate/rn_" + later + "_*"), "--format", "csv"})
        .csv()
        .where("is_change_point", "true");
  };
  EXPECT_EQ(changes("b").size(), 0U);
  const Table found = changes("reg");
  ASSERT_THAT(found.column("source"), ElementsAre(shared("data/gate/rn_reg_00.log.gz")));
  EXPECT_THAT(found.text(0, "cause"), HasSubstr("added 2 x conv mb2_ic128oc128"));
}

}  // namespace perfhost::test::history_test
