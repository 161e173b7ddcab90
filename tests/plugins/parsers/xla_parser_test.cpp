// tests/cases/make_binary_cases.py has the source of the two invented xplanes.
#include <fmt/core.h>

#include "support/run.hpp"

namespace perfhost::test::xla_parser_test {

using testing::Each;

const std::string scan = sample("xla_scan.xplane.pb");
const std::string gpu = sample("xla_gpu_synthetic.xplane.pb");
const std::string tpu = sample("xla_tpu_synthetic.xplane.pb");

Result run(const std::string& pipeline, const std::string& file) {
  return Folder().perfhost({"run", pipeline, file, "--format", "csv"});
}

std::string event(int thread, int start, int length, const std::string& name,
                  const std::string& args = "") {
  return fmt::format(
      R"({{"ph":"X","pid":701,"tid":{},"ts":{},"dur":{},"name":"{}","args":{{{}}}}},)", thread,
      start, length, name, args);
}

std::string op(int thread, int start, int length, const std::string& name, int run = 1) {
  return event(thread, start, length, name,
               fmt::format(R"("hlo_op":"{}","hlo_module":"jit_f","run_id":"{}")", name, run));
}

Result read_json(const std::string& events, const std::string& options = "") {
  return run_on_text(stage("auto", options),
                     R"({"metadata":{"highres-ticks":true},"traceEvents":[)"
                     R"({"ph":"M","pid":701,"name":"process_name","args":{"name":"/host:CPU"}},)" +
                         events + "{}]}");
}

TEST(Xla, CountsALoopOnceAndItsBodyEachTime) {
  const Result result = run_on_file(stage("auto"), scan);
  const Table rows = result.csv();
  EXPECT_NEAR(rows.sum("time_ms"), 10.172689, 1e-6);
  EXPECT_EQ(rows.sum("flops"), 4 * 6 * 2 * 64 * 192 * 192);
  EXPECT_THAT(rows.column("iterations"), Each("4"));
  EXPECT_THAT(rows.where("name", "ynn_fusion").column("shape"), Each("64x192:192x192"));
  // It reads an index and one of six matrices, and writes that.
  EXPECT_EQ(rows.where("name", "dynamic-slice_bitcast_fusion").number(0, "bytes"),
            4 + (2 * 192 * 192 * 4));
  EXPECT_THAT(result.err, Not(HasSubstr("overlap")));
}

TEST(Xla, CountsARunOnceThatAFolderHoldsInBothForms) {
  const Folder folder;
  folder.write("run/a.trace.json.gz", read_file(sample("xla_scan_viewer.trace.json.gz")));
  const Result alone = folder.perfhost({"run", "records", "run", "--format", "csv"});
  EXPECT_NEAR(alone.csv().sum("time_ms"), 10.172689, 1e-4);
  EXPECT_THAT(alone.err, HasSubstr("has no HLO"));
  folder.write("run/a.xplane.pb", read_file(scan));
  const Result both = folder.perfhost({"run", "records", "run", "--format", "csv"});
  EXPECT_THAT(both.csv().column("source"), Each("run/a.xplane.pb"));
  EXPECT_THAT(both.err, HasSubstr("a.xplane.pb holds the same run"));
}

TEST(Xla, EndsAnAsynchronousOperationAtItsMarker) {
  const Result result =
      read_json(op(1, 0, 2, "dot.1") + op(1, 10, 30, "copy.1") + event(2, 49, 1, "end: dot.1") +
                op(1, 100, 2, "dot.1", 2) + event(2, 119, 1, "end: dot.1"));
  EXPECT_THAT(result.csv().column("time_ms"), ElementsAre("0.05", "0.03", "0.02"));
  EXPECT_THAT(result.csv().column("iteration"), ElementsAre("1", "1", "2"));
  EXPECT_THAT(result.err, HasSubstr("add up to 0.1 ms where 0.07 ms passed"));
}

TEST(Xla, GivesNestedLoopsOnlyTheirOwnTime) {
  const Table rows =
      read_json(op(1, 0, 100, "while.1") + op(1, 10, 50, "while.2") + op(2, 20, 30, "dot.1")).csv();
  EXPECT_THAT(rows.column("time_ms"), ElementsAre("0.05", "0.02", "0.03"));
}

TEST(Xla, FollowsTheRunsWhereTheMarksDoNotWaitForThem) {
  const std::string ops = op(2, 10, 40, "dot.1") + op(2, 50, 40, "dot.1", 2);
  const auto with_marks_of = [&](int length) {
    const std::string mark = R"("step_num":"0")";
    return read_json(event(1, 0, length, "train", mark) + event(1, length, length, "train", mark) +
                     ops)
        .csv();
  };
  EXPECT_THAT(with_marks_of(50).column("step_ms"), ElementsAre("0.05", "0.05"));
  EXPECT_THAT(with_marks_of(2).column("step_ms"), ElementsAre("0.04", "0.04"));
  EXPECT_THAT(read_json(event(1, 0, 95, "epoch") + ops, "step = 'epoch'").csv().column("iteration"),
              ElementsAre("1", "1"));
  EXPECT_THAT(read_json(event(1, 0, 95, "epoch") + ops, "step = 'batch'").err,
              HasSubstr("the log has 'epoch'"));
}

TEST(Xla, ReadsPlainTensorflowOperations) {
  const auto node = [](int start, const std::string& type, const std::string& shapes) {
    return event(1, start, 5, type,
                 fmt::format(R"x("long_name":"head/n:{}","shape":"({})")x", type, shapes));
  };
  const Table rows = read_json(node(0, "MatMul", "float[4,96];float[32,96]") +
                               node(10, "MatMul", "half[4,8];half[8,4]") +
                               node(20, "_FusedConv2D", "float[4,32,32,3];float[3,3,3,16]") +
                               event(1, 30, 5, "ExecutorState::Process"))
                         .csv();
  EXPECT_THAT(rows.column("op"), ElementsAre("matmul", "matmul", "convolution"));
  EXPECT_THAT(rows.column("shape"), ElementsAre("4x96:96x32", "4x8:8x4", ""));
  EXPECT_THAT(rows.column("work_accuracy"), ElementsAre("", "estimate", ""));
  EXPECT_THAT(rows.column("module"), Each("head"));
}

TEST(Xla, CountsAnInstructionsWorkOnOneOfItsKernels) {
  const Table all = run_on_file(stage("auto"), gpu).csv();
  EXPECT_NEAR(all.sum("time_ms"), 3 * 0.094, 1e-9);
  EXPECT_THAT(all.column("scope"), Each("device"));
  const Table rows = all.where("iteration", "2");
  EXPECT_THAT(rows.column("op"),
              ElementsAre("matmul", "convolution", "convolution", "eltwise", "all_reduce"));
  EXPECT_THAT(
      rows.column("shape"),
      ElementsAre("1024x4096:4096x2048", "",
                  "mb8_ic16oc32_ih64oh32kh3sh2dh0ph1_iw64ow32kw3sw2dw0pw1", "1x1024x1024", ""));
  EXPECT_THAT(rows.column("work_accuracy"), ElementsAre("", "", "upper_bound", "", ""));
  EXPECT_EQ(rows.sum("flops"), (2.0 * 1024 * 4096 * 2048) + (2 * 8 * 32 * 32 * 32 * 16 * 9));
  EXPECT_EQ(rows.number(0, "bytes"), 2 * ((4096 * 1024) + (4096 * 2048) + (1024 * 2048)));
  EXPECT_EQ(rows.number(4, "message_bytes"), 2 * 4096 * 1024);
  EXPECT_EQ(rows.text(0, "module_path"), "Net/Dense_0");
  EXPECT_EQ(rows.text(0, "training_pass"), "backward");
}

TEST(Xla, GivesAGpusStepsAndFindsItsDeviceByItsClock) {
  const Result result = run("steps", gpu);
  EXPECT_THAT(result.csv().column("step_ms"), ElementsAre("0.114", "0.2", "0.2"));
  EXPECT_THAT(result.csv().column("exposed_comm_ms"), Each("0.03"));
  EXPECT_THAT(result.err, HasSubstr("assuming mi355x"));
}

TEST(Xla, RatesATpuByThePeaksInItsFile) {
  const Table rows = run("roofline", tpu).csv();
  EXPECT_NEAR(rows.sum("total_ms"), 2 * 0.08, 1e-9);
  EXPECT_NEAR(rows.where("name", "fusion.2").number(0, "efficiency_pct"), 50, 1e-9);
  EXPECT_NEAR(rows.where("name", "add_fusion").number(0, "efficiency_pct"), 75, 1e-9);
  for (const char* name : {"while.1", "copy-done", "kernel.1"})
    EXPECT_EQ(rows.where("name", name).text(0, "efficiency_pct"), "") << name;
  const Table steps = run("steps", tpu).csv();
  EXPECT_THAT(steps.column("compute_ms"), ElementsAre("0.07", "0.07"));
  EXPECT_THAT(steps.column("exposed_copy_ms"), ElementsAre("0.008", "0.008"));
}

TEST(Xla, KeepsHostsAndPathsOutOfItsOutput) {
  for (const std::string& file : {gpu, tpu}) {
    ASSERT_THAT(read_file(file), HasSubstr("/secret/"));
    const Result result = run_on_file(stage("auto", "spans = true"), file);
    EXPECT_GT(result.csv().size(), 0U);
    EXPECT_THAT(result.out + result.err, Not(HasSubstr("secret")));
  }
}

TEST(Xla, RefusesACutFileAndOneWithoutWork) {
  const Result cut = run_on_text(stage("auto"), read_file(scan).substr(0, 20000));
  EXPECT_EQ(cut.status, 1);
  EXPECT_THAT(cut.err, HasSubstr("the xplane is cut short or damaged"));
  const Result empty = read_json(event(1, 0, 5, "PjitFunction(f)"));
  EXPECT_EQ(empty.status, 1);
  EXPECT_THAT(empty.err, HasSubstr("holds no operation"));
}

}  // namespace perfhost::test::xla_parser_test
