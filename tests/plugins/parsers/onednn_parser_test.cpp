#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <perfhost/text.hpp>
#include <random>

#include "support/run.hpp"

namespace perfhost::test::onednn_parser_test {

const std::string reorder =
    "cpu,reorder,jit:uni,undef,src_f32::blocked:ab:f0 dst_f32::blocked:ba:f0,,,4x8";
const std::string matmul =
    "cpu,matmul,brg_matmul:avx2,undef,src:f32::blocked:ab::f0 wei:f32::blocked:ab::f0 "
    "dst:f32::blocked:ab::f0,,,4x8:8x2";
const std::string exec = "onednn_verbose,v1,primitive,exec,";
const std::string good = exec + matmul + ",0.5\n";
const std::string tensors = "in0_f32:0:strided:undef:2x3:3s1 out0_f32:1:strided:undef:2x3:3s1";
const std::string everything =
    R"(events = ["exec", "create", "note", "exec_nested", "create_nested"]
level = "all")";

Result run(const std::string& log, const std::string& keys = {}, const Words& more = {}) {
  return run_on_text(stage("onednn_parser", keys), log, more);
}

Table parse(const std::string& log, const std::string& keys = {}) {
  return run(log, keys, {"--strict"}).csv();
}

TEST(OnednnParser, ReadsEveryLayout) {
  const std::string mds = "src_f32::blocked:ab:f0 dst_f32::blocked:ba:f0";
  const Words lines{
      "mkldnn_verbose,exec,reorder,jit:uni,undef,in:f32_nc out:f32_nc,num:1,4x8,1",
      "mkldnn_verbose,exec,cpu,reorder,jit:uni,undef," + mds + ",num:1,4x8,2",
      "dnnl_verbose,exec," + reorder + ",3",
      "dnnl_verbose,1700000000000.250000,exec," + reorder + ",4",
      "onednn_verbose,exec," + reorder + ",5",
      "onednn_verbose,primitive,exec," + reorder + ",6",
      "onednn_verbose,v1,1700000000001.500000,primitive,exec," + reorder + ",7",
      "[2024-01-02 03:04:05.678] [oneDNN] [info] onednn_verbose,primitive,exec," + reorder + ",8",
      "[PROF:I][0.5] zendnn_primitive_execute," + reorder + ",9,ms",
  };
  std::string log;
  for (const std::string& line : lines) log += line + '\n';
  const Table table = parse(log);
  EXPECT_THAT(table.column("time_ms"), ElementsAre("1", "2", "3", "4", "5", "6", "7", "8", "9"));
  for (const auto& [column, value] : {std::pair{"op", "reorder"},
                                      {"engine", "cpu"},
                                      {"impl", "jit:uni"},
                                      {"shape", "4x8"},
                                      {"dst_dtype", "f32"}}) {
    EXPECT_THAT(table.column(column), testing::Each(value)) << column;
  }
  EXPECT_EQ(table.number(3, "start_ms"), 1700000000000.25);
  EXPECT_EQ(table.number(6, "start_ms"), 1700000000001.5);
  EXPECT_EQ(table.text(4, "start_ms"), "");
}

TEST(OnednnParser, NumbersAreThoseOfStrtod) {
  std::mt19937_64 random(1);
  Words times, starts;
  std::string log;
  for (int i = 0; i < 3000; ++i) {
    times.push_back(fmt::format("{:g}", std::ldexp(double(random() % 100000), i % 40 - 30)));
    starts.push_back(
        fmt::format("{}.{:06}", random() % (i % 8 ? 2000000000000 : 999), random() % 1000000));
    log += fmt::format("onednn_verbose,{},exec,{},{}\n", starts.back(), reorder, times.back());
  }
  const Table table = parse(log);
  ASSERT_EQ(table.size(), times.size());
  for (std::size_t i = 0; i < times.size(); ++i) {
    ASSERT_EQ(table.number(i, "time_ms"), std::strtod(times[i].c_str(), nullptr)) << times[i];
    ASSERT_EQ(table.number(i, "start_ms"), std::strtod(starts[i].c_str(), nullptr)) << starts[i];
  }
}

TEST(OnednnParser, WritesOldShapesInCurrentNotation) {
  const std::string width = "iw9ow9kw3sw1dw0pw1";
  const struct {
    std::string kind, tag, problem, shape;
  } cases[]{
      {"convolution", "abcd", "mb2_g4ic8oc8_ih9oh9kh3sh1dh0ph1_" + width,
       "g4mb2_ic8oc8_ih9oh9kh3sh1dh0ph1_" + width},
      {"convolution", "aBc8b", "mb2_ic8oc8_ih1oh1kh1sh1dh0ph0_" + width, "mb2_ic8oc8_" + width},
      {"pooling_v2", "abcd", "mb1ic8_ih4oh2kh2sh2ph0_iw4ow2kw2sw2pw0",
       "mb1ic8_ih4oh2kh2sh2dh0ph0_iw4ow2kw2sw2dw0pw0"},
      {"matmul", "abc", "b3m4n5k6", "3x4x6:3x6x5"},
      {"matmul", "ab", "4x6:6x5:4x5", "4x6:6x5"},
      {"matmul", "ab", "*x*:*x*:*x*", ""},
      {"binary", "ab", "4x6:1x6 4x6", "4x6:1x6"},
      {"eltwise", "abcd", "mb2ic3ih4iw5", "2x3x4x5"},
      {"resampling", "abcd", "1x8x4x5 1x8x8x10", "mb1ic8_ih4oh8_iw5ow10"},
      {"rnn", "abc", "l1t2mb3sic4slc5dic4dlc4", "l1t2mb3sic4slc5dhc4dic4"},
      {"future_kind", "ab", "anything7", "anything7"},
  };
  std::string log;
  Words shapes;
  for (const auto& one : cases) {
    log += fmt::format("dnnl_verbose,exec,cpu,{},ref,undef,src_f32::blocked:{}:f0,,,{},1\n",
                       one.kind, one.tag, one.problem);
    shapes.push_back(one.shape);
  }
  const Table table = parse(log);
  EXPECT_EQ(table.column("shape"), shapes);
  EXPECT_EQ(table.text(2, "op"), "pooling");
  EXPECT_EQ(table.text(2, "native_op"), "pooling_v2");
  EXPECT_EQ(table.text(3, "problem"), "b3m4n5k6");
}

TEST(OnednnParser, LinesThatDifferOnlyInTheirLastFieldAreReadAsIfAlone) {
  const std::string mds = "src_f32::blocked:abc:f0 wei_bf16::blocked:abc:f0";
  const Words stems{"dnnl_verbose,exec,cpu,convolution,jit,forward_training," + mds + ",,alg:a,",
                    "dnnl_verbose,exec,cpu,matmul,ref,undef,,,,",
                    "dnnl_verbose,exec,cpu,gemm_api,,undef," + mds + ",,",
                    "onednn_verbose,v1,primitive,error,cpu,"};
  const Words problems{"mb2_g4ic8oc8_ih1oh1kh1sh1dh0ph0_iw5ow5kw1sw1dw0pw0",
                       "m2n3k4",
                       "4x8:8x2:4x2",
                       "*x8:8x2",
                       " 2x3:3x4",
                       "query:f16:1x2",
                       "",
                       "5x6:6x7"};
  const auto records = [](const std::string& log) {
    const Table table = run(log + good, everything).csv();
    std::string cells;
    for (std::size_t row = 0; row + 1 < table.size(); ++row) {
      for (const std::string& column : table.header()) {
        if (column != "line" && column != "source") cells += table.text(row, column) + '|';
      }
      cells += '\n';
    }
    return cells;
  };
  for (const std::string& stem : stems) {
    std::string log;
    std::string alone;
    for (const std::string& problem : problems) {
      log += stem + problem + ",0.5\n";
      alone += records(stem + problem + ",0.5\n");
    }
    EXPECT_NE(alone, "") << stem;
    EXPECT_EQ(records(log), alone);
  }
}

TEST(OnednnParser, DtypeIsThatOfTheMultiply) {
  const auto line = [](const char* start, const char* src, const char* wei, const char* attrs) {
    return exec + fmt::format(
                      "{},src:{}::blocked:ab::f0 wei:{}::blocked:ab::f0 "
                      "dst:bf16::blocked:ab::f0,{},,4x8:8x2,1\n",
                      start, src, wei, attrs);
  };
  const Table table =
      parse(line("cpu,matmul,brg:avx2,undef", "u8", "s8", "") +
            line("gpu:1,matmul,jit,undef", "f16", "u4", "attr-fpmath:f16:true") +
            line("cpu,matmul,brg:avx512_core_amx,undef", "f32", "f32", "attr-fpmath:bf16") +
            line("cpu,matmul,brg:avx2,undef", "f32", "f32", "attr-fpmath:bf16") +
            line("gpu,matmul,jit,undef", "f32", "f32", "attr-fpmath:tf32") +
            line("cpu,inner_product,gemm,backward_data", "f32", "bf16", "") +
            line("cpu,matmul,ref,undef", "f8_e4m3", "f8_e5m2", ""));
  EXPECT_THAT(table.column("dtype"),
              ElementsAre("int8", "f16", "bf16", "f32", "tf32", "bf16", "f8"));
  EXPECT_EQ(table.text(1, "engine"), "gpu");
}

TEST(OnednnParser, HeaderGivesTheIsa) {
  const std::string avx512 = "Intel AVX-512 with float16, Intel DL Boost and bfloat16 support";
  const std::pair<std::string, std::string> cases[]{
      {"Intel 64", ""},
      {"Intel SSE4.1", "sse41"},
      {"Intel AVX", "avx"},
      {"Intel AVX2 with Intel DL Boost, float16 and bfloat16 support", "avx2_vnni_2"},
      {"Intel AVX-512 with AVX512BW, AVX512VL, and AVX512DQ extensions", "avx512_core"},
      {"Intel AVX-512 with Intel DL Boost and bfloat16 support", "avx512_core_bf16"},
      {avx512, "avx512_core_fp16"},
      {avx512 + " and Intel AMX with bfloat16 and 8-bit integer support", "avx512_core_amx"},
      {"Intel AVX10.1 and Intel AMX with bfloat16, float16 and 8-bit", "avx512_core_amx_fp16"},
      {"AArch64 SVE (256 bits)", "sve_256"},
  };
  std::string log;
  Words tokens;
  for (const auto& [text, token] : cases) {
    log += "onednn_verbose,v1,info,cpu,isa:" + text + '\n' + good;
    tokens.push_back(token);
  }
  EXPECT_EQ(parse(log).column("isa"), tokens);
}

TEST(OnednnParser, TwoLibrariesKeepTheirVersionsAndDevices) {
  const Table table = parse(
      "dnnl_verbose,info,oneDNN v2.3.0 (commit a)\n"
      "onednn_verbose,v1,info,oneDNN v3.7.1 (commit b)\n"
      "onednn_verbose,v1,info,cpu,runtime:OpenMP,nthr:6\n"
      "onednn_verbose,v1,info,gpu,engine,1,backend:OpenCL,name:Acme, Mk 2,driver_version:1\n"
      "dnnl_verbose,exec," +
      reorder + ",1\n" + good + exec + "gpu:1" + matmul.substr(3) + ",1\n");
  EXPECT_THAT(table.column("library_version"), ElementsAre("2.3.0", "3.7.1", "3.7.1"));
  EXPECT_THAT(table.column("device_name"), ElementsAre("", "", "Acme, Mk 2"));
  EXPECT_EQ(table.text(1, "threads"), "6");
  EXPECT_EQ(table.text(2, "threads"), "");
}

TEST(OnednnParser, WarnsOfGpuTimesFromBothSidesOf313) {
  const std::string call = exec + "gpu" + matmul.substr(3);
  const Result result =
      run("onednn_verbose,v1,info,oneDNN v3.12.0 (commit a)\n" + call +
          ",0.5\nonednn_verbose,v1,info,oneDNN v3.13.0 (commit b)\n" + call + ",0.02\n");
  EXPECT_THAT(result.csv().column("time_ms"), ElementsAre("0.5", "0.02"));
  EXPECT_THAT(result.err, HasSubstr("measure GPU times differently"));
}

TEST(OnednnParser, DecimalCommas) {
  const Table table = parse(
      "mkldnn_verbose,exec,reorder,jit:uni,undef,in:f32_x out:f32_x,num:1,16,6,25\n"
      "mkldnn_verbose,exec,reorder,jit:uni,undef,in:f32_x out:f32_x,num:1,16,6\n"
      "dnnl_verbose,1700000000000,500000,exec," +
      reorder +
      ",1,5e-05\n"
      "dnnl_verbose,exec,cpu,eltwise,jit,forward_training,data_f32::blocked:ab:f0,,"
      "alg:eltwise_relu alpha:0,1 beta:0,4x8,0,75\n");
  EXPECT_THAT(table.column("shape"), ElementsAre("16", "16", "4x8", "4x8"));
  EXPECT_THAT(table.column("time_ms"), ElementsAre("6.25", "6", "0.000015", "0.75"));
  EXPECT_EQ(table.number(2, "start_ms"), 1700000000000.5);
  EXPECT_EQ(table.text(3, "aux"), "alg:eltwise_relu alpha:0.1 beta:0");
}

TEST(OnednnParser, MissingTimeIsNullEvenAfterABareSize) {
  const Result result = run(
      "dnnl_verbose,exec,gpu,reorder,ocl,undef,src_f32::blocked:a:f0 dst_f32::blocked:a:f0,,,64\n");
  EXPECT_EQ(result.csv().text(0, "shape"), "64");
  EXPECT_EQ(result.csv().text(0, "time_ms"), "");
  EXPECT_THAT(result.err, HasSubstr("no time"));
}

TEST(OnednnParser, IrregularBodies) {
  const Table table =
      parse("onednn_verbose,1.66e+12,exec,cpu,gemm_api,,undef,src_f32::blocked:ab:f0,,2x3:3x4,1\n" +
            exec + "cpu,gemm_api,,undef,src_f32::blocked:ab:f0,lda:8 ,,2x3:3x4,2\n" + exec +
            "gpu,sdpa,ocl,,query:f16:1x2x8x4,key:f16:1x2x4x8:abdc,val:f16:1x2x8x4,msk:causal,3\n" +
            exec + "sdpa, unknown info,4\n" + exec + "unknown primitive info,5\n");
  EXPECT_THAT(table.column("op"), ElementsAre("matmul", "matmul", "sdpa", "sdpa", "unknown"));
  EXPECT_THAT(table.column("shape"),
              ElementsAre("2x3:3x4", "2x3:3x4", "1x2x8x4:1x2x4x8:1x2x8x4", "", ""));
  EXPECT_EQ(table.sum("time_ms"), 15);
  EXPECT_EQ(table.text(0, "start_ms"), "");
  EXPECT_EQ(table.text(2, "dtype"), "f16");
}

TEST(OnednnParser, EventsAreAskedFor) {
  const std::string start = "onednn_verbose,v1,primitive,";
  const std::string log = start + "create:cache_miss," + matmul + ",2\n" + start +
                          "create_nested:cache_hit," + matmul + ",1\n" + start +
                          "exec:external,NEGEMM,0.25\n" + start +
                          "exec:check,primitive,argument 7 ignored,src\\common\\x.cpp:74\n" +
                          start + "create:dispatch,matmul," + matmul + ",bad ic, kw,src/a.cpp:9\n" +
                          start + "error,ocl,errcode,-5\n" + good;
  EXPECT_THAT(parse(log).column("line"), ElementsAre("7"));
  const Table all = parse(log, everything);
  EXPECT_THAT(all.column("event"),
              ElementsAre("create", "create", "exec", "note", "note", "note", "exec"));
  EXPECT_THAT(all.column("scope"), ElementsAre("", "nested", "nested", "", "", "", ""));
  const Table notes = all.where("event", "note");
  EXPECT_THAT(notes.column("message"),
              ElementsAre("argument 7 ignored", "bad ic, kw", "errcode,-5"));
  EXPECT_THAT(notes.column("time_ms"), testing::Each(""));
  EXPECT_THAT(notes.column("shape"), ElementsAre("", "4x8:8x2", ""));
  EXPECT_EQ(notes.text(1, "location"), "src/a.cpp:9");
}

TEST(OnednnParser, GraphLinesAreReadOnlyIfThereIsNothingElse) {
  const std::string graph = "dnnl_graph_verbose,exec,cpu,7,relu,data:NCX," + tensors +
                            ",dnnl_backend,1\n" + "onednn_graph_verbose,exec,cpu,7,unary,relu,," +
                            tensors + ",fpm:strict,dnnl_backend,2,0,77,0,0\n" +
                            "onednn_verbose,graph,exec,cpu,7,unary,f(a,b),," + tensors +
                            ",fpm:strict,dnnl_backend,3,5\n" +
                            "onednn_verbose,v1,graph,exec,cpu,7,unary,relu,," + tensors +
                            ",fpm:strict,scratchpad:library:64,eltwise_t,dnnl_backend,4\n";
  const Table alone = parse(graph);
  EXPECT_THAT(alone.column("time_ms"), ElementsAre("1", "2", "3.5", "4"));
  EXPECT_THAT(alone.column("name"), ElementsAre("relu", "relu", "f(a,b)", "relu"));
  EXPECT_THAT(alone.column("mds"), testing::Each(tensors));
  EXPECT_EQ(alone.text(3, "impl"), "eltwise_t");

  const std::string mixed = std::string(20000, '.') + '\n' + graph + good;
  EXPECT_THAT(parse(mixed).column("op"), ElementsAre("matmul"));
  EXPECT_EQ(parse(mixed, "level = 'graph'").size(), 4U);
  EXPECT_THAT(parse(mixed, "level = 'all'").column("scope"),
              ElementsAre("graph", "graph", "graph", "graph", ""));
}

TEST(OnednnParser, ACutLineIsNeverARecord) {
  const Words lines{
      exec +
          "cpu,convolution,jit,forward_training,src:f32::blocked:abc::f0,,alg:convolution_direct,"
          "mb1_ic3oc64_iw224ow112kw21sw2dw0pw10,",
      exec + "cpu,reorder,jit,undef,src:f32::blocked:ab::f0 dst:f32::blocked:ba::f0,,,128x256,",
      exec + "cpu,gemm_api,,undef,src_f32::blocked:ab:f0,,,10x30:30x20,",
      "mkldnn_verbose,exec,reorder,jit:uni,undef,in:f32_x out:f32_x,num:1,1600,",
      "onednn_verbose,graph,exec,cpu,1006,unary,relu,," + tensors + ",fpm:strict,dnnl_backend,",
  };
  std::string log;  // the next record follows each cut at once, as when a process is killed
  std::size_t cuts = 0;
  for (const std::string& line : lines) {
    for (std::size_t size = line.find(',') + 1; size <= line.size(); ++size, ++cuts) {
      log += line.substr(0, size) + good;
    }
  }
  const Table table = run(log + lines[1].substr(0, lines[1].size() - 2), "level = 'all'").csv();
  EXPECT_EQ(table.size(), cuts);
  EXPECT_EQ(table.where("impl", "brg_matmul:avx2").size(), cuts);
}

TEST(OnednnParser, SaysWhyALogHasNoExecutions) {
  const Result result = run("onednn_verbose,v1,primitive,create:dispatch,matmul,no,src/a.cpp:9\n");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("ONEDNN_VERBOSE=1"));
}

TEST(OnednnParser, RecordingsGiveTheirExecutions) {
  const Table periods(read_file(source_path("tests/recordings/periods.tsv")), '\t');
  for (std::size_t row = 0; row < periods.size(); ++row) {
    const std::string& file = periods.text(row, "file");
    const Table table = run_on_file(stage("onednn_parser"), recording(file),
                                    {"--strict", "--set", "csv_sink.columns=line"})
                            .csv();
    EXPECT_EQ(table.size(), periods.number(row, "exec_records")) << file;
  }
}

TEST(OnednnParser, EveryMarkedLineIsARecordAHeaderOrRejectedByNumber) {
  SKIP_WITHOUT_SHARED();
  Words paths = files_in(shared("data/public/onednn"));
  for (const std::string& path : files_in(shared("data/recorded/examples"))) paths.push_back(path);
  for (const std::string& path : paths) {
    if (!path.ends_with(".log")) continue;
    const Result result =
        run_on_file(stage("onednn_parser", everything), path, {"--set", "csv_sink.columns=line"});
    const bool is_damaged = contains(path, "_wrapped") || contains(path, "_bad_time");
    const Words records = contains(path, "_bad_time") ? Words{} : result.csv().column("line");
    const std::string log = read_file(path);
    int number = 0;
    for (const std::string_view line : split(log, '\n')) {
      const std::string place = std::to_string(++number);
      if (!contains(line, "_verbose,") || contains(line, ",info,")) continue;
      if (std::ranges::find(records, place) != records.end()) continue;
      EXPECT_TRUE(is_damaged) << path << ':' << place;
      EXPECT_THAT(result.err, HasSubstr(".log:" + place)) << path;
    }
  }
}

}  // namespace perfhost::test::onednn_parser_test
