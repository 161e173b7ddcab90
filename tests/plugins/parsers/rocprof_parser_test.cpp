#include "support/run.hpp"

namespace perfhost::test::rocprof_parser_test {

const std::string trace = read_file(sample("rocprof_synthetic_kernel_trace.csv"));
const std::string statistics = "Name,Calls,TotalDurationNs,AverageNs,Percentage\n";

Table read(const std::string& text) { return run_on_text(stage("auto"), text).csv(); }

TEST(Rocprof, KeepsEveryNanosecondOfALateTimestamp) {
  const Table rows = read(trace);
  EXPECT_THAT(rows.column("time_ms"), ElementsAre("0.250001", "0.04", "0.01"));
  EXPECT_THAT(rows.column("op"), ElementsAre("matmul", "scale", "copy"));
  EXPECT_EQ(rows.text(1, "name"), "void scale<float>(float*, int)");
  EXPECT_EQ(rows.text(0, "grid"), "256:256");
}

TEST(Rocprof, ReadsVersionsOneAndTwo) {
  EXPECT_THAT(read("Index,KernelName,gpu-id,DispatchNs,BeginNs,EndNs,CompleteNs\n0,k.kd,8,1,1000,"
                   "3000,9000\n")
                  .column("time_ms"),
              ElementsAre("0.002"));
  const Table text = read(
      "Dispatch_ID(1), GPU_ID(4), Kernel_Name(\"k(int, int)\"), Begin_Timestamp(1000), "
      "End_Timestamp(4000)\n");
  EXPECT_THAT(text.column("name"), ElementsAre("k(int, int)"));
  EXPECT_EQ(text.number(0, "time_ms"), 0.003);
  const Result rounded = run_on_text(
      stage("auto"), "Index,KernelName,gpu-id,BeginNs,EndNs\n0,k,8,8.1097E+14,8.1098E+14\n");
  EXPECT_THAT(rounded.csv().column("time_ms"), ElementsAre(""));
  EXPECT_THAT(rounded.err, HasSubstr("spreadsheet"));
}

TEST(Rocprof, CountsADispatchOnceHoweverManyCountersItHas) {
  const std::string fetched =
      "Dispatch_Id,Agent_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_"
      "Timestamp\n1,Agent 2,k,FETCH_SIZE,1.5,1000,3000\n";
  const Table both = read(fetched + "1,Agent 2,k,WRITE_SIZE,2.00000000e+00,1000,3000\n");
  EXPECT_THAT(both.column("bytes"), ElementsAre("3584"));
  EXPECT_EQ(both.text(0, "work_accuracy"), "measured");
  EXPECT_THAT(read(fetched).column("bytes"), ElementsAre(""));
}

TEST(Rocprof, CountsRequestsAndInstructions) {
  const std::string names =
      "Dispatch_ID,Kernel_Name,GPU_ID,SQ_INSTS_VALU_FMA_F32,TCC_EA0_WRREQ_sum,TCC_EA0_WRREQ_64B_"
      "sum,TCC_EA0_RDREQ_sum,TCC_EA0_RDREQ_32B_sum";
  const Table rows =
      read(names + ",TCC_BUBBLE_sum\n0,k,2,10,3,2,10,1,4\n1,Cijk_Ailk,2,10,0,0,0,0,0\n");
  EXPECT_THAT(rows.column("flops"), ElementsAre("1280", ""));
  EXPECT_EQ(rows.number(0, "bytes"), (2 * 64) + 32 + 32 + (4 * 128) + (5 * 64));
  EXPECT_EQ(read(names + "\n0,k,2,10,3,2,10,1\n").text(0, "bytes"), "");
}

TEST(Rocprof, CountsTheRunOfAFolderOnceAndNamesItsDevice) {
  const Folder folder;
  folder.write("out/7_kernel_stats.csv", statistics + "k,3,300001,100000,100\n");
  folder.write("out/7_domain_stats.csv", statistics + "KERNEL_DISPATCH,3,300001,100000,100\n");
  folder.write("out/7_hip_api_stats.csv", statistics + "hipMalloc,1,5000000,5000000,100\n");
  folder.write("out/7_agent_info.csv",
               "Node_Id,Logical_Node_Id,Agent_Type,Cu_Count,Name,Product_Name\n2,2,GPU,304,gfx942,"
               "AMD Instinct MI300X\n");
  const auto records = [&] {
    return folder.shell("perfhost run records out/* --format csv").csv();
  };
  EXPECT_THAT(records().column("calls"), ElementsAre("3"));
  folder.write("out/7_kernel_trace.csv", trace);
  EXPECT_NEAR(records().sum("time_ms", "calls"), 0.300001, 1e-12);
  EXPECT_EQ(records().text(0, "device_name"), "AMD Instinct MI300X");
  folder.write("out/7_counter_collection.csv",
               "Dispatch_Id,Agent_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_"
               "Timestamp\n1,2,k,GRBM,1,10,30\n");
  EXPECT_THAT(records().column("scope"),
              ElementsAre("counters/device", "device", "device", "device"));
  EXPECT_THAT(folder.perfhost({"run", "summary", "out/7_hip_api_stats.csv"}).err,
              HasSubstr("error: out/7_hip_api_stats.csv lists calls of the host"));
}

TEST(Rocprof, ReadsTheDatabaseWithItsRangesAndCounters) {
  const Table rows = run_on_file(stage("auto"), sample("rocprof_results_synthetic.db")).csv();
  EXPECT_THAT(rows.column("op"), ElementsAre("transfer", "matmul"));
  EXPECT_THAT(rows.column("time_ms"), ElementsAre("0.1", "0.25"));
  EXPECT_THAT(rows.column("annotation"), ElementsAre("", "forward"));
  EXPECT_THAT(rows.column("scope"), ElementsAre("device", "device"));
  EXPECT_EQ(rows.number(1, "flops"), 2.0 * 4096 * 4096 * 4096);
  EXPECT_EQ(rows.number(1, "device_cores"), 304);
  EXPECT_THAT(run_on_file(stage("rocprof_parser"), sample("nsys_training_synthetic.sqlite")).err,
              HasSubstr("is no database of rocprofv3"));
}

}  // namespace perfhost::test::rocprof_parser_test
