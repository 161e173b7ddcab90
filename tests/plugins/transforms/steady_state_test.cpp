#include "support/onednn_log.hpp"
#include "support/run.hpp"

namespace perfhost::test::steady_state_test {

using namespace onednn_log;

// Each letter is a convolution of its own; spaces only help the reader.
std::string log_of(std::string_view letters) {
  std::string text = header();
  for (const char letter : letters) {
    if (letter != ' ') text += exec(convolution(letter));
  }
  return text;
}

std::string stages(const std::string& keys) { return stage("auto") + stage("steady_state", keys); }

const std::string label_all = "keep = 'all'\nwarmup = 0";

// A character per record: its position, `.` for set-up, `?` for a stray, `-` if it has none.
std::string places(const Table& records) {
  std::string text;
  for (std::size_t row = 0; row < records.size(); ++row) {
    const std::string& phase = records.text(row, "phase");
    const std::string& position = records.text(row, "position");
    text += phase == "setup" ? "." : phase == "stray" ? "?" : position.empty() ? "-" : position;
  }
  return text;
}

std::string places(std::string_view letters, const std::string& keys = {}) {
  return places(run_on_text(stages(label_all + '\n' + keys), log_of(letters)).csv());
}

TEST(SteadyState, DropsSetUpAndOneWarmUpIteration) {
  const Result result = run_on_text(stages(""), log_of("x abc abc abc"));
  const Table records = result.csv();
  EXPECT_THAT(records.column("iteration"), ElementsAre("2", "2", "2", "3", "3", "3"));
  EXPECT_THAT(records.column("position"), ElementsAre("1", "2", "3", "1", "2", "3"));
  EXPECT_EQ(records.where("iterations", "2").size(), 6U);
  EXPECT_THAT(result.err, HasSubstr("3 iterations of 3 records"));
  EXPECT_THAT(result.err, HasSubstr("1 set-up record, 1 warm-up iteration"));
}

TEST(SteadyState, LabelsInsteadOfDropping) {
  const Table records = run_on_text(stages("keep = 'all'"), log_of("x ab ab ab")).csv();
  EXPECT_THAT(records.column("phase"),
              ElementsAre("setup", "warmup", "warmup", "steady", "steady", "steady", "steady"));
  EXPECT_THAT(records.column("iterations"), ElementsAre("", "", "", "2", "2", "2", "2"));
}

TEST(SteadyState, RefusesAWarmUpThatLeavesNothing) {
  const Result result = run_on_text(stages("warmup = 3"), log_of("ab ab ab"));
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("has 3 iterations, so warmup = 3 leaves none"));
  EXPECT_EQ(run_on_text(stages("iterations = 0"), log_of("ab ab")).status, 2);
}

TEST(SteadyState, FindsIterationsWhoseShapesChange) {
  const std::string log = repeated(4, [](int i) {
    return exec(convolution(8, 10 + i)) + exec(reorder("ab", "ba", fmt::format("{}x8", i + 1))) +
           exec(matmul(fmt::format("{}x8:8x2", i + 1)));
  });
  const Result result = run_on_text(stages(label_all), log);
  EXPECT_EQ(places(result.csv()), "123123123123");
  EXPECT_THAT(result.err, HasSubstr("whose shapes vary"));
}

TEST(SteadyState, DoesNotTakeASweepOfSizesForIterations) {
  const std::string log =
      repeated(6, [](int i) { return exec(matmul(fmt::format("{}x8:8x2", i + 1))); });
  EXPECT_EQ(places(run_on_text(stages(""), log).csv()), "------");
}

TEST(SteadyState, SetsAsideExtraRecordsAtTheEnd) {
  EXPECT_EQ(places("abcd abcd abcd xyy"), "123412341234???");
  EXPECT_EQ(places("abcde abcde x"), "1234512345?");
}

TEST(SteadyState, KeepsThePhaseOfALogCutInMidIteration) {
  EXPECT_EQ(places("abcd abcd abcd ab"), "123412341234??");
  EXPECT_EQ(places("x abcd abcd abcd abc"), ".123412341234???");
  EXPECT_EQ(places("x aaabc aaabc aaabc aa"), ".123451234512345??");
}

TEST(SteadyState, KeepsTheIterationsAroundAStrayRecord) {
  EXPECT_EQ(places("abc abc x abc abc"), "123123?123123");
  EXPECT_EQ(places("abc abxc abc abc"), "12312?3123123");
  EXPECT_EQ(places("abc abc abc abxc"), "12312312312?3");
}

TEST(SteadyState, DoesNotTakeABlockOfASingleIterationForTheModel) {
  const Result result = run_on_text(stages(""), log_of("s ab ab cd cd cd ef ef"));
  EXPECT_EQ(places(result.csv()), "---------------");
  EXPECT_EQ(result.csv().text(0, "iterations"), "");
  EXPECT_THAT(result.err, HasSubstr("no iteration found in 15 records"));
  EXPECT_EQ(places("s ab ab c", "if_none = 'number'"), "123456");
}

TEST(SteadyState, SaysThatIdenticalBlocksNeedACountAndTakesOne) {
  const std::string blocks = "ab ab ab ab ab ab";
  EXPECT_THAT(run_on_text(stages(""), log_of(blocks)).err, HasSubstr("a model's blocks"));
  EXPECT_EQ(places("x " + blocks, "iterations = 2"), ".123456123456");
  EXPECT_EQ(places("abab", "iterations = 1"), "1234");
  EXPECT_THAT(run_on_text(stages("iterations = 5"), log_of(blocks)).err,
              HasSubstr("does not fit the 6 repeats"));
}

TEST(SteadyState, ReportsTheShareOfWallTimeThatTheLogCovers) {
  // The steady iterations start at 10 and 20 and the last call ends at 30.
  const std::string log = repeated(3, [](int i) {
    return exec_at(10.0 * i, convolution(8), 1) + exec_at((10.0 * i) + 7, convolution(16), 3);
  });
  const Result result = run_on_text(stages(""), log);
  EXPECT_NEAR(result.csv().number(0, "wall_ms"), 10, 1e-3);
  EXPECT_NEAR(result.csv().number(0, "coverage_pct"), 40, 1e-2);
  EXPECT_THAT(result.err, HasSubstr("cover 40% of the wall time"));
}

TEST(SteadyState, KeepsScopesAndEventsApart) {
  const Table records = run_on_text(stage("csv_parser") + stage("steady_state", label_all),
                                    "scope,event,op,time_ms\n"
                                    "r0,exec,a,1\nr1,exec,a,1\nr0,exec,b,1\nr0,create,a,1\n"
                                    "r1,exec,a,1\nr0,exec,a,1\nr1,exec,a,1\nr0,exec,b,1\n")
                            .csv();
  EXPECT_EQ(places(records.where("scope", "r0")), "12-12");
  EXPECT_EQ(records.where("event", "create").text(0, "iteration"), "2");
  EXPECT_THAT(records.where("scope", "r1").column("iteration"), ElementsAre("1", "2", "3"));
}

TEST(SteadyState, NumbersTheRowsOfATable) {
  const Table records =
      run_on_text(stage("csv_parser") + stage("steady_state"),
                  "op,time_ms,calls,iterations\na,1,50,50\na,1,50,50\na,1,100,50\n")
          .csv();
  EXPECT_EQ(places(records), "123");
  EXPECT_THAT(records.column("iterations"), ElementsAre("50", "50", "50"));
}

TEST(SteadyState, DealsOutCallsByTheParsersCountWhateverTheirOrder) {
  const Table records = run_on_text(stage("csv_parser") + stage("steady_state"),
                                    "op,iterations\na,2\nb,2\na,2\nb,2\na,2\na,2\n")
                            .csv();
  EXPECT_EQ(places(records), "123213");
  EXPECT_THAT(records.column("iteration"), ElementsAre("1", "1", "1", "2", "2", "2"));
}

TEST(SteadyState, DoesNotDependOnBatches) {
  const Folder folder;
  folder.write("p.toml", stages("keep = 'all'") + stage("csv_sink"));
  folder.write("a.log", log_of("xy abcd abcd abxcd abcd abcd ab"));
  const Result whole = folder.perfhost({"run", "p.toml", "a.log"});
  EXPECT_EQ(whole.csv().size(), 25U);
  for (const char* setting : {"PERFHOST_CHUNK_BYTES=700", "PERFHOST_FLATTEN=1"}) {
    EXPECT_EQ(folder.perfhost({"run", "p.toml", "a.log"}, {}, {setting}).out, whole.out) << setting;
  }
}

TEST(SteadyState, PrefersTheLaterOfTwoStretchesThatRepeat) {
  const std::string slow =
      exec(convolution(8, 10, "ref:any")) + exec(convolution(16, 10, "ref:any"));
  const std::string fused = exec(convolution(8)) + exec(convolution(16));
  const std::string log = repeated(7, [&](int i) { return i < 4 ? slow : fused; });
  EXPECT_EQ(places(run_on_text(stages(label_all), log).csv()), "........121212");
}

TEST(SteadyState, MatchesEveryRecordedPeriod) {
  const Table truth(read_file(source_path("tests/recordings/periods.tsv")), '\t');
  const std::string pipeline =
      stages(label_all) + stage("select", "columns = ['phase', 'iteration', 'iterations']");
  for (std::size_t row = 0; row < truth.size(); ++row) {
    SCOPED_TRACE(truth.text(row, "file"));
    const Table records = run_on_file(pipeline, recording(truth.text(row, "file"))).csv();
    EXPECT_EQ(records.size(), truth.number(row, "exec_records"));
    EXPECT_EQ(records.where("phase", "setup").size(), truth.number(row, "setup_records"));
    EXPECT_EQ(records.where("iteration", "1").size(), truth.number(row, "period"));
    EXPECT_EQ(records.text(records.size() - 1, "iterations"), truth.text(row, "iterations"));
  }
}

TEST(SteadyState, DoesNotTakeUndescribedRowsForRepeats) {
  const std::string table = "unit,time_ms\na,1\nb,2\na,3\nb,4\n";
  EXPECT_EQ(places(run_on_text(stages(""), table).csv()), "1234");
  EXPECT_EQ(places(run_on_text(stages("on = ['unit']"), table).csv()), "1212");
}

}  // namespace perfhost::test::steady_state_test
