#include <fmt/core.h>

#include "support/run.hpp"

namespace perfhost::test::ncu_parser_test {

struct Metric {
  std::string name, unit, value;
};

Result long_form(const std::string& kernel, const std::vector<Metric>& metrics) {
  std::string text =
      "ID,Process ID,Process Name,Kernel Name,Section Name,Metric Name,Metric Unit,Metric "
      "Value,Rule Name\n";
  for (const auto& [name, unit, value] : metrics)
    text += fmt::format("0,7,a.out,{},Some,{},{},\"{}\"\n", kernel, name, unit, value);
  return run_on_text(stage("auto"), text);
}

const std::string ffma = "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum";
const Metric a_microsecond{"gpu__time_duration.sum", "us", "1.00"};

TEST(Ncu, PutsMeasuredWorkOnTheRoofline) {
  const Table rows =
      Folder()
          .perfhost({"run", "roofline", sample("ncu_raw_synthetic.csv"), "--format", "csv"})
          .csv();
  const Table product = rows.where("op", "matmul");
  EXPECT_EQ(product.number(0, "flops"), 2.0 * 4096 * 4096 * 4096);
  EXPECT_EQ(product.number(0, "bytes"), 100e6);
  EXPECT_EQ(product.text(0, "dtype"), "bf16");
  EXPECT_EQ(product.text(0, "work_accuracy"), "measured");
  EXPECT_NEAR(product.number(0, "efficiency_pct"), 100 * 687.2 / 989.5, 0.1);
  EXPECT_EQ(rows.where("op", "saxpy").number(0, "flops"), 20'000'500);
  EXPECT_EQ(rows.where("op", "saxpy").text(0, "bound"), "memory");
}

TEST(Ncu, ReadsEachLaunchOfATextInItsOwnUnit) {
  const Result result = run_on_file(stage("auto"), sample("ncu_details_synthetic.txt"));
  EXPECT_NEAR(result.csv().number(0, "time_ms"), 0.0405, 1e-12);
  EXPECT_EQ(result.csv().number(1, "time_ms"), 1.25);
  EXPECT_THAT(result.csv().column("name"),
              ElementsAre("void saxpy<float>(float *, int)", "sm90_xmma_gemm_bf16"));
  EXPECT_THAT(result.csv().column("bytes"), ElementsAre("", ""));
  EXPECT_THAT(result.err, HasSubstr("--set roofline"));
}

TEST(Ncu, ReadsADurationInAnyLocale) {
  for (const auto& [unit, value] :
       {std::pair("ns", "70.464"), {"nsecond", "70,464"}, {"us", "70,464"}, {"us", "70.464000"}})
    EXPECT_NEAR(long_form("k", {{"Duration", unit, value}}).csv().number(0, "time_ms"), 0.070464,
                1e-12)
        << unit << value;
  EXPECT_THAT(long_form("k", {{"Duration", "cycle", "5"}}).err, HasSubstr("no unit of time"));
}

TEST(Ncu, MakesCountsOfRatesAndTakesNoPeakForOne) {
  const Table rows = long_form("k", {a_microsecond,
                                     {ffma + ".per_cycle_elapsed", "inst/cycle", "1,000.50"},
                                     {ffma + ".peak_sustained", "inst/cycle", "9999"},
                                     {"smsp__cycles_elapsed.avg.per_second", "Ghz", "2.00"},
                                     {"dram__bytes.sum.per_second", "Gbyte/s", "500.00"}})
                         .csv();
  EXPECT_NEAR(rows.number(0, "flops"), 2 * 1000.5 * 2000, 1e-3);
  EXPECT_NEAR(rows.number(0, "bytes"), 500'000, 1e-3);
}

TEST(Ncu, LeavesTensorWorkWithoutItsCounterUnknown) {
  const auto with_activity = [](const char* percent) {
    return long_form(
        "k", {a_microsecond,
              {ffma, "inst", "100"},
              {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", "%", percent}});
  };
  EXPECT_EQ(with_activity("26.92").csv().text(0, "flops"), "");
  EXPECT_THAT(with_activity("26.92").err, HasSubstr("sm__ops_path_tensor_src_"));
  EXPECT_EQ(with_activity("0").csv().number(0, "flops"), 200);
  EXPECT_THAT(with_activity("0").err, Not(HasSubstr("tensor cores")));
  EXPECT_EQ(long_form("cutlass_80_tensorop_s1688gemm", {a_microsecond, {ffma, "inst", "100"}})
                .csv()
                .text(0, "flops"),
            "");
}

TEST(Ncu, GivesASummaryItsInvocations) {
  const Table rows = run_on_text(stage("auto"),
                                 "Process ID,Process Name,Kernel Name,Invocations,Metric "
                                 "Name,Metric Unit,Minimum,Maximum,Average\n"
                                 "7,a.out,k,4,Duration,ms,1.00,3.00,2.00\n")
                         .csv();
  EXPECT_EQ(rows.sum("time_ms", "calls"), 8);
  EXPECT_EQ(rows.number(0, "min_ms"), 1);
}

TEST(Ncu, GivesTheCommandThatPrintsAReport) {
  const Folder folder;
  folder.write("run.ncu-rep", std::string_view("NVR\0\1\2\3\4", 8));
  EXPECT_THAT(folder.perfhost({"run", "summary", "run.ncu-rep"}).err,
              HasSubstr("`ncu -i run.ncu-rep --csv --page raw --print-units base > run.csv`"));
}

}  // namespace perfhost::test::ncu_parser_test
