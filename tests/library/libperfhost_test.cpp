#include <perfhost/libperfhost.h>

#include <array>
#include <csignal>
#include <memory>

#include "support/run.hpp"

namespace perfhost::test::libperfhost_test {

using Handle = std::unique_ptr<perfhost_run, decltype(&perfhost_run_free)>;
using Numbers = std::vector<std::int64_t>;

constexpr std::int64_t more_than_is_queued = 200'000;

class Library : public ::testing::Test {
 public:
  /// Makes the request's input a table of that many records.
  void write_input(std::int64_t records) {
    std::string text = "op,time_ms\n";
    for (std::int64_t i = 0; i < records; ++i) text += "convolution_of_some_long_name,0.50000000\n";
    path = folder.write("a.csv", text);
    inputs[0] = path.c_str();
  }

  Handle start() const { return {perfhost_run_start(&request), perfhost_run_free}; }

  Folder folder;
  std::string path;
  std::array<const char*, 2> inputs{};
  std::array<const char*, 2> parameters{"columns=line,shape"};
  perfhost_request request{.struct_size = sizeof request,
                           .pipeline = "records",
                           .inputs = inputs.data(),
                           .parameters = parameters.data()};
};

ArrowArrayStream stream_of(const Handle& run) {
  ArrowArrayStream stream{};
  if (perfhost_run_stream(run.get(), &stream) != PERFHOST_OK) throw std::runtime_error("no stream");
  return stream;
}

/// Reads an integer column to the end, and releases the stream.
Numbers drain(ArrowArrayStream stream, int column = 0) {
  Numbers numbers;
  ArrowArray batch{};
  while (stream.get_next(&stream, &batch) == 0 && batch.release != nullptr) {
    const auto* values = static_cast<const std::int64_t*>(batch.children[column]->buffers[1]);
    numbers.insert(numbers.end(), values, values + batch.length);
    batch.release(&batch);
  }
  stream.release(&stream);
  return numbers;
}

TEST_F(Library, GivesColumnsRecordsAndReports) {
  write_input(3);
  const Handle run = start();
  ASSERT_EQ(perfhost_run_wait(run.get(), PERFHOST_WAIT_READY), PERFHOST_STATE_DONE);
  ArrowSchema schema{};
  ASSERT_EQ(perfhost_run_schema(run.get(), &schema), PERFHOST_OK);
  ASSERT_EQ(schema.n_children, 2);
  EXPECT_STREQ(schema.children[0]->format, "l");
  EXPECT_STREQ(schema.children[1]->name, "shape");
  schema.release(&schema);

  EXPECT_THAT(drain(stream_of(run)), ElementsAre(2, 3, 4));
  EXPECT_THAT(drain(stream_of(run)), ElementsAre(2, 3, 4));
  std::string told;
  for (int i = 0; const auto* report = perfhost_run_report(run.get(), i); ++i)
    told += report->message;
  EXPECT_THAT(told, HasSubstr("read 3 records"));
  EXPECT_EQ(perfhost_run_error(run.get()), nullptr);
}

TEST_F(Library, PausesALargeRunForItsOneStreamWhichOutlivesIt) {
  write_input(more_than_is_queued);
  Handle run = start();
  EXPECT_EQ(perfhost_run_wait(run.get(), PERFHOST_WAIT_READY), PERFHOST_STATE_RUNNING);
  ArrowArrayStream stream = stream_of(run);
  EXPECT_THROW(stream_of(run), std::runtime_error);
  stream.release(&stream);
  stream = stream_of(run);
  run.reset();
  EXPECT_EQ(std::ssize(drain(stream)), more_than_is_queued);
}

TEST_F(Library, ACancelledStreamFailsRatherThanEnds) {
  write_input(more_than_is_queued);
  const Handle run = start();
  ArrowArrayStream stream = stream_of(run);
  perfhost_run_cancel(run.get());
  ArrowArray batch{};
  EXPECT_NE(stream.get_next(&stream, &batch), 0);
  EXPECT_STREQ(stream.get_last_error(&stream), "the run was cancelled");
  stream.release(&stream);
}

TEST_F(Library, CancelsAllRunsThatHaveNotEnded) {
  write_input(3);
  const Handle ended = start();
  perfhost_run_wait(ended.get(), PERFHOST_WAIT_END);
  write_input(more_than_is_queued);
  const Handle under_way = start();
  perfhost_cancel_all();
  EXPECT_EQ(perfhost_run_wait(ended.get(), PERFHOST_WAIT_NONE), PERFHOST_STATE_DONE);
  EXPECT_EQ(perfhost_run_wait(under_way.get(), PERFHOST_WAIT_NONE), PERFHOST_STATE_CANCELLED);
}

TEST_F(Library, AnInterruptionCancels) {
  write_input(more_than_is_queued);
  request.is_interrupted = [](void* /*context*/) -> std::int32_t { return 1; };
  EXPECT_EQ(perfhost_run_wait(start().get(), PERFHOST_WAIT_END), PERFHOST_STATE_CANCELLED);
}

TEST_F(Library, SurveysAndMergesPartialResults) {
  write_input(3);
  request.pipeline = "summary";
  request.parameters = nullptr;
  request.phase = PERFHOST_PHASE_SURVEY;
  const Handle surveyed = start();
  ASSERT_EQ(perfhost_run_wait(surveyed.get(), PERFHOST_WAIT_END), PERFHOST_STATE_DONE);
  const perfhost_survey* survey = perfhost_run_survey(surveyed.get());
  EXPECT_EQ(survey->inputs[0], path);
  EXPECT_EQ(survey->needs_merge, 1);

  request.survey_token = survey->token;
  request.phase = PERFHOST_PHASE_PARTIAL;
  ArrowArrayStream partials = stream_of(start());
  request.partials = &partials;
  request.phase = PERFHOST_PHASE_MERGE;
  constexpr int calls_column = 1;
  EXPECT_THAT(drain(stream_of(start()), calls_column), ElementsAre(3));
  partials.release(&partials);
}

TEST_F(Library, RefusesWrongRequests) {
  const auto refusal_of = [](const perfhost_request* wrong) -> std::string {
    const Handle run(perfhost_run_start(wrong), perfhost_run_free);
    EXPECT_EQ(perfhost_run_wait(run.get(), PERFHOST_WAIT_END), PERFHOST_STATE_WRONG_USAGE);
    return perfhost_run_error(run.get());
  };
  EXPECT_THAT(refusal_of(nullptr), HasSubstr("NULL"));
  request.phase = PERFHOST_PHASE_PARTIAL;
  EXPECT_THAT(refusal_of(&request), HasSubstr("needs the token"));
  request.survey_token = "perfhost 0.1,0,0,";
  EXPECT_THAT(refusal_of(&request), HasSubstr("same version"));
  parameters[0] = "columns";
  EXPECT_THAT(refusal_of(&request), HasSubstr("NAME=VALUE"));
  request.pipeline = nullptr;
  EXPECT_THAT(refusal_of(&request), HasSubstr("either a pipeline or the text"));
  request.struct_size = 0;
  EXPECT_THAT(refusal_of(&request), HasSubstr("struct_size"));
}

TEST_F(Library, LeavesSignalsAloneAndMapsNoInput) {
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (int signal = 1; signal < SIGRTMIN; ++signal) {
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  const auto before = handlers();
  write_input(more_than_is_queued);
  const Handle run = start();
  ASSERT_EQ(perfhost_run_wait(run.get(), PERFHOST_WAIT_READY), PERFHOST_STATE_RUNNING);
  EXPECT_EQ(handlers(), before);
  EXPECT_THAT(folder.shell("cat /proc/" + std::to_string(getpid()) + "/maps").out,
              ::testing::AllOf(HasSubstr("libperfhost"), Not(HasSubstr(path))));
}

TEST_F(Library, ExportsOnlyItsOwnSymbols) {
  const Result symbols = folder.shell("nm --dynamic --defined-only --format=just-symbols '" +
                                      build_path("lib/libperfhost.so") + "'");
  EXPECT_THAT(symbols.out, ::testing::MatchesRegex("(perfhost_[a-z_]+\n)+"));
}

}  // namespace perfhost::test::libperfhost_test
