#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "support/run.hpp"

namespace perfhost::test::roofline_test {

/// 64 GFLOP/s and 10 GB/s.
const std::string small_cpu = "isa = 'avx2'\ncores = 1\nfrequency_ghz = 2\nbandwidth_gbps = 10\n";

std::string pipeline(const std::string& options) {
  return stage("csv_parser") + stage("gemm_shape_extractor") + stage("roofline", options);
}
Result rate(const std::string& options, const std::string& csv) {
  return run_on_text(pipeline(options), csv);
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

double peak_tflops(const std::string& options, const std::string& dtype) {
  return rate(options, "dtype,flops,time_ms\n" + dtype + ",1,1\n").csv().number(0, "peak_gflops") /
         1000;
}

TEST(Roofline, RatesAgainstTheLowerRoof) {
  const Result result = rate(small_cpu,
                             "dtype,flops,bytes,time_ms,calls\n"
                             "f32,64000000,1000000,4,3\n"
                             "f32,1000000,20000000,8,1\n"
                             "f32,,20000000,1,5\n");
  const Table table = result.csv();
  EXPECT_THAT(table.column("peak_gflops"), ElementsAre("64", "64", "64"));
  EXPECT_THAT(table.column("intensity"), ElementsAre("64", "0.05", ""));
  EXPECT_THAT(table.column("ideal_ms"), ElementsAre("1", "2", "2"));
  EXPECT_THAT(table.column("bound"), ElementsAre("compute", "memory", "memory"));
  EXPECT_THAT(table.column("gflops"), ElementsAre("16", "0.125", ""));
  EXPECT_THAT(table.column("gbps"), ElementsAre("0.25", "2.5", "20"));
  EXPECT_THAT(table.column("efficiency_pct"), ElementsAre("25", "25", "200"));
  EXPECT_THAT(table.column("lost_ms"), ElementsAre("9", "6", "0"));
  EXPECT_THAT(result.err, Not(HasSubstr("roofline")));  // nothing assumed, and caches are no fault
}

TEST(Roofline, UnknownStaysNull) {
  const Table table = rate(small_cpu,
                           "event,flops,time_ms\n"
                           "exec,64000000,\nexec,64000000,0\ncreate,64000000,2\nexec,,2\n")
                          .csv();
  EXPECT_THAT(table.column("ideal_ms"), ElementsAre("1", "1", "", ""));
  EXPECT_THAT(table.column("lost_ms"), ElementsAre("", "0", "", ""));
  for (const char* column : {"gflops", "gbps", "efficiency_pct", "bound"}) {
    EXPECT_THAT(table.column(column), ElementsAre("", "", "", "")) << column;
  }
}

TEST(Roofline, RatesTheMinimumOnRequest) {
  const std::string kernel = "flops,time_ms,min_ms,calls\n64000000,4,2,3\n";
  EXPECT_EQ(rate(small_cpu, kernel).csv().number(0, "efficiency_pct"), 25);
  const Table table = rate(small_cpu + "time = 'min'", kernel).csv();
  EXPECT_EQ(table.number(0, "efficiency_pct"), 50);
  EXPECT_EQ(table.number(0, "lost_ms"), 3);
  EXPECT_THAT(rate(small_cpu + "time = 'min'", "flops,time_ms\n1,1\n").err, HasSubstr("no min_ms"));
}

TEST(Roofline, TakesIsaAndCoresFromTheLogAndSaysSoOnce) {
  const Result result = rate("frequency_ghz = 1\nbandwidth_gbps = 10",
                             "engine,isa,threads,dtype,flops,time_ms\n"
                             "cpu,sse41,1,f32,1,1\ncpu,avx,1,f32,1,1\n"
                             "cpu,avx2,4,f32,1,1\ncpu,avx2,4,int8,1,1\ncpu,avx2,4,c64,1,1\n"
                             "cpu,avx512_core,1,f32,1,1\ncpu,avx512_core_vnni,1,int8,1,1\n"
                             "cpu,avx10_1_512_amx,1,bf16,1,1\ncpu,avx512_core_amx,1,f32,1,1\n"
                             "cpu,asimd,1,f16,1,1\ncpu,sve_256,1,bf16,1,1\n");
  EXPECT_THAT(result.csv().column("peak_gflops"),
              ElementsAre("8", "16", "128", "256", "64", "64", "256", "1024", "64", "32", "128"));
  EXPECT_EQ(occurrences(result.err, "avx2 (--isa), 4 cores (--cores) from the log"), 1U);
  EXPECT_THAT(result.err, Not(HasSubstr("probe")));
}

TEST(Roofline, ATypeWithoutInstructionsIsWidened) {
  const Result result = rate(small_cpu, "dtype,flops,time_ms\nbf16,1,1\nint4,1,1\n,1,1\nf3,1,1\n");
  EXPECT_THAT(result.csv().column("peak_gflops"), ElementsAre("64", "128", "64", ""));
  EXPECT_THAT(result.err, HasSubstr("no bf16 rate; assuming that of f32"));
  EXPECT_THAT(result.err, HasSubstr("no f3 rate"));
}

TEST(Roofline, ANamedCpuKeepsItsOwnRates) {
  const std::string log =
      "engine,isa,threads,flops,time_ms\ncpu,avx512_core,2,1,1\ncpu,sse41,999,1,1\n";
  const Table table = rate("device = 'zen4'\nfrequency_ghz = 1", log).csv();
  EXPECT_THAT(table.column("peak_gflops"), ElementsAre("64", "3072"));  // 16 MACs; 2 and 96 cores
  EXPECT_THAT(table.column("device_isa"), ElementsAre("avx512_core_bf16", "avx512_core_bf16"));
  EXPECT_DOUBLE_EQ(
      peak_tflops("device = 'zen3'\nisa = 'sse41'\ncores = 1\nfrequency_ghz = 1", "f32"), 0.016);
}

TEST(Roofline, FindsTheGpuThatTheLogNames) {
  const Result result =
      rate("", "engine,device_name,dtype,flops,time_ms\ngpu,NVIDIA H100 80GB HBM3,bf16,1,1\n");
  EXPECT_NEAR(result.csv().number(0, "peak_gflops"), 989'400, 100);
  EXPECT_THAT(result.err, HasSubstr("h100 (--device)"));
}

TEST(Roofline, WithoutAPeakGivesRatesAndOneWarning) {
  const Result result = rate("",
                             "engine,device_name,flops,bytes,time_ms\n"
                             "gpu,Acme 1,2000000,1000000,1\ngpu,Acme 2,2000000,1000000,1\n");
  const Table table = result.csv();
  EXPECT_EQ(table.number(0, "gflops"), 2);
  EXPECT_EQ(table.text(0, "peak_gflops") + table.text(0, "ideal_ms") + table.text(0, "lost_ms"),
            "");
  EXPECT_EQ(occurrences(result.err, "give --device"), 1U);
}

TEST(Roofline, ADeviceWithGapsAsksForThem) {
  const std::string kernel = "engine,dtype,flops,bytes,time_ms\ngpu,f32,8192000000,1,2\n";
  EXPECT_THAT(rate("device = 'vega20'", kernel).err, HasSubstr("give --frequency and --bandwidth"));
  const Result result = rate("device = 'vega20'\nfrequency_ghz = 1", kernel);
  EXPECT_EQ(result.csv().number(0, "efficiency_pct"), 50);
  EXPECT_THAT(result.err, HasSubstr("no known bandwidth"));
}

TEST(Roofline, WarnsOnceOfResultsWellOverThePeak) {
  const std::string head = "flops,useful_flops,time_ms\n";
  EXPECT_EQ(occurrences(rate(small_cpu, head + "96e6,,1\n128e6,,1\n").err, "probably wrong"), 1U);
  EXPECT_THAT(rate(small_cpu, head + "66e6,,1\n96e6,60e6,1\n").err, Not(HasSubstr("wrong")));
}

TEST(Roofline, RefusesWrongOptions) {
  const std::map<std::string, std::string> cases{
      {"device = 'zen9'", "mi300x"},
      {"device = 'none.toml'", "none.toml"},
      {"isa = 'mmx'", "avx512_core"},
      {"cores = 0", "cores is 0"},
      {"bandwidth_gbps = -1", "bandwidth_gbps is -1"},
      {"frequency_ghz = 2400", "MHz"},
      {"device = 'a100'\nunit = 'tensor'", "matrix"},
      {"save_device = 'mine.toml'", "this-machine"},
  };
  for (const auto& [options, remedy] : cases) {
    const Result result = rate(options, "flops,time_ms\n1,1\n");
    EXPECT_EQ(result.status, 2) << options;
    EXPECT_THAT(result.err, HasSubstr(remedy));
  }
}

TEST(Roofline, ADeviceFileIsRelativeToThePipeline) {
  const Folder folder;
  folder.write("my/npu.toml",
               "format = 1\nengine = 'gpu'\ncores = 2\nfrequency_ghz = 1.5\nbandwidth_gbps = 9\n"
               "macs_per_clock.tiles = { f32 = 100 }\n");
  folder.write("my/p.toml", pipeline("device = 'npu.toml'") + stage("csv_sink"));
  const Table table = folder.perfhost({"run", "my/p.toml", "-"}, "flops,time_ms\n1,1\n").csv();
  EXPECT_EQ(table.number(0, "peak_gflops"), 600);
  EXPECT_EQ(table.number(0, "peak_gbps"), 9);
}

TEST(Roofline, ProbesOnlyWhenNeededAndThenRepeatsItself) {
  const Folder folder;
  folder.write("p.toml", pipeline("") + stage("csv_sink"));
  const auto run = [&](const char* flops) {
    return folder.perfhost({"run", "p.toml", "-"},
                           fmt::format("engine,flops,bytes,time_ms\ncpu,{0},{0},1\n", flops),
                           {"XDG_CACHE_HOME=" + folder.path("cache")});
  };
  EXPECT_EQ(run("").status, 0);
  EXPECT_FALSE(folder.has("cache"));

  const Result first = run("1000");
  EXPECT_GT(first.csv().number(0, "peak_gflops"), 0);
  EXPECT_THAT(first.err, HasSubstr("GB/s (--bandwidth) from a probe of this machine"));
  EXPECT_EQ(run("1000").out, first.out);

  const Words kept = files_in(folder.path("cache/perfhost"));
  ASSERT_EQ(kept.size(), 1U);
  ASSERT_EQ(folder.shell("echo damaged > " + kept[0]).status, 0);
  EXPECT_GT(run("1000").csv().number(0, "peak_gbps"), 0);
  EXPECT_THAT(read_file(kept[0]), HasSubstr("format = 1"));
}

TEST(Roofline, ASavedMeasurementGivesTheSameResult) {
  const Folder folder;
  const auto run = [&](const std::string& options) {
    folder.write("p.toml", pipeline(options) + stage("csv_sink"));
    return folder.perfhost({"run", "p.toml", "-"}, "engine,flops,bytes,time_ms\ncpu,9,9,1\n");
  };
  const Result measured = run("device = 'this-machine'\nsave_device = 'mine.toml'");
  EXPECT_GT(measured.csv().number(0, "peak_gflops"), 0);
  EXPECT_EQ(run("device = 'mine.toml'").out, measured.out);
}

// From reports in the trackers of rocprofiler-compute (700 and 345) and rocBLAS (1195).
TEST(Roofline, ReportedCases) {
  const std::string head = "op,dtype,shape,time_ms\nmatmul,";
  const Table half = rate("device = 'mi300x'", head + "bf16,8192x8192:8192x8192,1.682\n").csv();
  EXPECT_NEAR(half.number(0, "peak_gflops"), 1'307'400, 100);
  EXPECT_NEAR(half.number(0, "efficiency_pct"), 50.0, 0.05);

  const Table vast = rate("device = 'mi300x'", head + "bf16,65536x65536:65536x65536,1000\n").csv();
  EXPECT_NEAR(vast.number(0, "intensity"), 21845.3, 0.05);
  EXPECT_EQ(vast.text(0, "bound"), "compute");

  const Table skinny = rate("device = 'mi100'", head + "f64,2x4000000:4000000x2,100\n").csv();
  EXPECT_NEAR(skinny.number(0, "intensity"), 0.25, 0.005);
  EXPECT_EQ(skinny.text(0, "bound"), "memory");
  EXPECT_NEAR(skinny.number(0, "gbps"), 1.28, 0.005);
  EXPECT_NEAR(skinny.number(0, "efficiency_pct"), 0.10, 0.005);
}

TEST(Roofline, PeaksAreWithinTwoPercentOfTheVendors) {
  struct Published {
    std::string device, dtype;
    double tflops;
    std::string more;
  };
  const std::vector<Published> all{
      {"t4", "f16", 65},
      {"v100", "f16", 125},
      {"a100", "bf16", 312},
      {"a100-40gb", "bf16", 312},
      {"a100-pcie", "bf16", 312},
      {"h100", "bf16", 989.4},
      {"h100", "f32", 66.9},
      {"h200", "bf16", 989},
      {"l4", "bf16", 121},
      {"arc-a770", "int8", 262},
      {"arc-b580", "int8", 233},
      {"arc-b580", "f16", 117},
      {"arc-b580", "f32", 13.67},
      {"max-1550", "f32", 45, "frequency_ghz = 1.37"},
      {"mi100", "f32", 46.1},
      {"mi100", "f32", 23.1, "unit = 'vector'"},
      {"mi250x", "f16", 191.5},
      {"mi355x", "f8", 5000},
      {"mi355x", "f4", 10100},
      {"h100", "f64", 66.9},
      {"t4", "int4", 260},
      {"b200", "f4", 9000},
      {"b200", "bf16", 1125, "cores = 74"},
      {"rtx4090", "f32", 41.3, "frequency_ghz = 1.26"},
  };
  for (const auto& [device, dtype, tflops, more] : all) {
    EXPECT_NEAR(peak_tflops("device = '" + device + "'\n" + more, dtype), tflops, 0.02 * tflops)
        << device << ' ' << dtype;
  }
}

TEST(Roofline, SaysWhenAFlagCannotScaleAPeak) {
  const std::string kernel = "dtype,flops,bytes,time_ms\nbf16,1,1,1\n";
  EXPECT_THAT(rate("device = 'b300'\ncores = 4", kernel).err, HasSubstr("--cores changes nothing"));
  EXPECT_THAT(rate("device = 'b300'", kernel).err, Not(HasSubstr("warning")));
}

TEST(Roofline, PeaksAreWithinTwoPercentOfEveryFigureThatAmdPublishes) {
  SKIP_WITHOUT_SHARED();
  const Table gpus(read_file(shared("devices/amd_gpus.tsv")), '\t');
  int checked = 0;
  for (std::size_t row = 0; row < gpus.size(); ++row) {
    const std::string name = gpus.text(row, "name").substr(0, gpus.text(row, "name").find(" ("));
    std::istringstream figures(gpus.text(row, "published_tflops"));
    for (std::string figure; figures >> figure; ++checked) {  // such as vec_f32_packed=61.4
      std::string unit = figure.starts_with("mat") ? "matrix" : "vector";
      if (figure.find("packed") != std::string::npos) unit = "packed";
      const std::string dtype = figure.substr(4, figure.find_first_of("_=", 4) - 4);
      const double tflops = std::stod(figure.substr(figure.find('=') + 1));
      EXPECT_NEAR(peak_tflops(fmt::format("device = '{}'\nunit = '{}'", name, unit), dtype), tflops,
                  0.02 * tflops)
          << name << ' ' << figure;
    }
  }
  EXPECT_GT(checked, 50);
}

}  // namespace perfhost::test::roofline_test
