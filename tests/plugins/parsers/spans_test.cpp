// The option `spans` of the parsers of traces.
#include <algorithm>
#include <map>
#include <perfhost/number.hpp>
#include <set>

#include "support/pytorch_trace.hpp"
#include "support/query.hpp"

namespace perfhost::test::spans_test {

using namespace pytorch_trace;
using Intervals = std::vector<std::pair<std::int64_t, std::int64_t>>;

const std::string spans = stage("auto", "spans = true");
const std::string h200 = sample("pytorch_training_h200.json.gz");

std::int64_t union_ns(Intervals all) {
  std::ranges::sort(all);
  std::int64_t length = 0;
  std::int64_t reached = 0;
  for (const auto& [start, end] : all) {
    length += std::max(end, reached) - std::max(start, reached);
    reached = std::max(reached, end);
  }
  return length;
}

Intervals intervals_of(const Table& rows) {
  Intervals all;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    all.emplace_back(*to_int(rows.text(row, "span_start_ns")),
                     *to_int(rows.text(row, "span_end_ns")));
  }
  return all;
}

/// Microseconds with up to three decimals.
std::int64_t to_ns(std::string_view text) {
  const auto [whole, fraction] = cut(text, '.');
  return *to_int(fmt::format("{}{:0<3}", whole, fraction));
}

TEST(Spans, OfTheDeviceAreTheTracesOwnEventsToTheNanosecond) {
  // SQLite's `->` gives a number as the file spells it.
  Intervals own;
  for (const std::string& event :
       query(":memory:",
             "SELECT value->'ts', value->'dur' FROM json_each(?1, '$.traceEvents') "
             "WHERE value->>'cat' IN ('kernel', 'gpu_memcpy', 'gpu_memset')",
             Folder().shell("gzip -dc " + h200).out)) {
    const auto [start, duration] = cut(event, '|');
    own.emplace_back(to_ns(start), to_ns(start) + to_ns(duration));
  }
  const Intervals found = intervals_of(run_on_file(spans, h200).csv().where("span_kind", "device"));
  EXPECT_GT(own.size(), 100U);
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(own));
  EXPECT_EQ(union_ns(found), union_ns(own));
}

TEST(Spans, LieWithinTheirParentsAndFollowTheirLaunches) {
  for (const std::string& path :
       {h200, sample("pytorch_training.json.gz"), sample("onnxruntime_resnet18.json")}) {
    const Table rows = run_on_file(spans, path).csv();
    const Intervals all = intervals_of(rows);
    std::map<std::string, std::size_t> row_of;
    for (std::size_t row = 0; row < rows.size(); ++row) row_of[rows.text(row, "span_id")] = row;
    ASSERT_EQ(row_of.size(), rows.size()) << path;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (const std::string& id = rows.text(row, "parent_span_id"); !id.empty()) {
        const std::size_t parent = row_of.at(id);
        EXPECT_EQ(rows.text(parent, "track"), rows.text(row, "track"));
        EXPECT_TRUE(all[parent].first <= all[row].first && all[row].second <= all[parent].second)
            << path << row;
      }
      if (rows.text(row, "span_kind") != "device") continue;
      const std::size_t launch = row_of.at(rows.text(row, "launch_span_id"));
      EXPECT_EQ(rows.text(launch, "span_kind"), "launch");
    }
  }
}

TEST(Spans, KeepTheTotalsOfTimeAndWork) {
  const std::string work = stage("parts/work.toml");
  const Table plain = run_on_file(stage("auto") + work, h200).csv();
  const Table apart = run_on_file(spans + work, h200).csv();
  EXPECT_NEAR(apart.where("scope", "device").sum("time_ms"),
              plain.where("scope", "device").sum("time_ms"), 1e-9);
  EXPECT_EQ(apart.sum("flops"), plain.sum("flops"));
  EXPECT_EQ(plain.where("span_id", "").size(), plain.size());
}

TEST(Spans, HaveEveryKind) {
  const Table rows =
      run_on_text(
          spans,
          trace({span("user_annotation", "ProfilerStep#4", 0, 100),
                 span("user_annotation", "encode", 1, 90),
                 span("python_function", "nn.Module: Linear_3", 2, 80),
                 span("python_function", "model.py(3): forward", 3, 70), op("mm", 10, 10),
                 launch(12, 5), span("cuda_runtime", "cudaStreamSynchronize", 30, 20),
                 kernel("gemm", 14, 30, 5),
                 R"({"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{"name":"main"}})"}))
          .csv();
  EXPECT_THAT(rows.column("span_kind"),
              ElementsAre("device", "step", "annotation", "module", "operator", "launch", "sync"));
  EXPECT_THAT(rows.column("name"),
              ElementsAre("aten::mm", "ProfilerStep#4", "encode", "Linear_3", "aten::mm",
                          "cudaLaunchKernel", "cudaStreamSynchronize"));
  EXPECT_THAT(rows.column("span_id"), ElementsAre("7", "1", "2", "3", "4", "5", "6"));
  EXPECT_THAT(rows.column("parent_span_id"), ElementsAre("", "", "1", "2", "3", "4", "3"));
  EXPECT_EQ(rows.text(0, "launch_span_id"), "5");
  EXPECT_EQ(rows.text(0, "track"), "stream 7");
  EXPECT_EQ(rows.text(1, "track"), "thread 1 (main)");
  EXPECT_NEAR(rows.where("scope", "host").sum("time_ms"), 0.1, 1e-12);
}

TEST(Spans, OfSeveralTracesInOneInputHaveDistinctIds) {
  const std::string one = trace({op("mm", 0, 10), launch(1, 5), kernel("gemm", 4, 3, 5)});
  const Words ids = run_on_text(spans, one + one).csv().column("span_id");
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 6U);
}

TEST(Spans, OfOnnxRuntimeAreRunsNodesAndSingleKernels) {
  const Table rows = run_on_text(spans, R"([
{"cat":"Node","ph":"X","pid":1,"tid":1,"ts":10,"dur":5,"name":"a_kernel_time","args":{"op_name":"Relu","provider":"CUDAExecutionProvider","input_type_shape":[{"float":[8]}],"output_type_shape":[{"float":[8]}]}},
{"cat":"Kernel","ph":"X","pid":-1,"tid":-1,"ts":20,"dur":1,"name":"small","args":{"parent_name":"a_kernel_time","stream":"7"}},
{"cat":"Kernel","ph":"X","pid":-1,"tid":-1,"ts":30,"dur":9,"name":"large","args":{"parent_name":"a_kernel_time","stream":"7"}},
{"cat":"Session","ph":"X","pid":1,"tid":1,"ts":10,"dur":40,"name":"model_run"}])")
                         .csv();
  EXPECT_THAT(rows.column("span_kind"), ElementsAre("step", "operator", "device", "device"));
  EXPECT_THAT(rows.column("span_end_ns"), ElementsAre("50000", "15000", "21000", "39000"));
  EXPECT_THAT(rows.column("parent_span_id"), ElementsAre("", "1", "", ""));
  EXPECT_THAT(rows.column("launch_span_id"), ElementsAre("", "", "2", "2"));
  EXPECT_THAT(rows.column("shape"), ElementsAre("", "", "", "8"));
}

TEST(Spans, CoverTheirUnionInSteadyState) {
  const std::string text = trace({span("user_annotation", "whole", 0, 100), op("mm", 0, 10),
                                  span("cpu_op", "aten::add", 5, 15, "", 2), op("relu", 90, 10)});
  for (const std::string& parser : {spans, stage("auto")}) {
    const Table rows = run_on_text(parser + stage("steady_state"), text).csv();
    EXPECT_NEAR(rows.where("op", "matmul").number(0, "coverage_pct"), 30, 1e-9);
  }
}

TEST(Spans, NestOnTheirTracksInATimeline) {
  const Result result = Folder().perfhost(
      {"run", "timeline", "-"},
      trace({op("foo", 0, 10), op("bar", 2, 3), launch(3, 5), kernel("gemm", 4, 30, 5)}));
  EXPECT_THAT(query(":memory:",
                    "SELECT value->>'name', value->>'tid', value->>'ts', value->>'dur' "
                    "FROM json_each(?1, '$.traceEvents') WHERE value->>'ph' = 'X'",
                    result.out),
              ElementsAre("aten::bar|1001|4|30", "aten::foo|2001|0|10", "aten::bar|2001|2|3",
                          "cudaLaunchKernel|2001|3|1"));
  EXPECT_THAT(result.out, HasSubstr(R"({"name":"stream 7"})"));
}

}  // namespace perfhost::test::spans_test
