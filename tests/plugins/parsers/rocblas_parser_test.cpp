#include "support/run.hpp"

namespace perfhost::test::rocblas_parser_test {

const std::string header = "transA,transB,M,N,K,alpha,lda,beta,ldb,ldc,rocblas-Gflops,us\n";
const std::string row = "N,T,100,200,50,1,100,0,200,100, 160, 12.5\n";
const std::string command =
    "./rocblas-bench -f gemm -r f32_r --transposeA N --transposeB T -m 100 -n 200 -k 50 --alpha 1 "
    "--lda 100 --ldb 200 --beta 0 --ldc 100";
const std::string trace =
    "rocblas_sgemm,N,T,100,200,50,1,0x1,100,0x2,200,0,0x3,100,atomics_allowed\n";

std::string profile(int calls) {
  return "- { rocblas_function: \"rocblas_sgemm\", transA: 'N', transB: 'T', M: 100, N: 200, K: "
         "50, "
         "lda: 100, ldb: 200, ldc: 100, call_count: " +
         std::to_string(calls) + " }\n";
}

Result parse(const std::string& text, const std::string& options = "") {
  return run_on_text(stage("rocblas_parser", options), text);
}

Table parse_public(const std::string& name) {
  return run_on_file(stage("auto"), shared("data/public/rocm/" + name), {"--strict"}).csv();
}

TEST(RocblasResults, GiveShapeTimeAndWork) {
  const Table records = parse(header + row, "dtype = 'f16'").csv();
  ASSERT_EQ(records.size(), 1U);
  EXPECT_EQ(records.text(0, "op"), "matmul");
  EXPECT_EQ(records.text(0, "shape"), "100x50:50x200");
  EXPECT_EQ(records.text(0, "time_ms"), "0.0125");
  EXPECT_EQ(records.text(0, "dtype"), "f16");
  EXPECT_EQ(records.number(0, "flops"), 2 * 100 * 200 * 50);
  EXPECT_EQ(records.number(0, "bytes"), 2 * (100 * 50 + 50 * 200 + 100 * 200));
}

TEST(RocblasResults, HaveNoTypeUnlessOneIsNamed) {
  EXPECT_EQ(parse(header + row).csv().text(0, "dtype"), "");
  const Table echoed = parse(command + " -i 20\n" + header + row, "dtype = 'f16'").csv();
  EXPECT_THAT(echoed.column("dtype"), ElementsAre("f32"));
  EXPECT_THAT(echoed.column("calls"), ElementsAre("1"));
  const Result wrong = parse(header + row, "dtype = 'float'");
  EXPECT_EQ(wrong.status, 2);
  EXPECT_THAT(wrong.err, HasSubstr("bf16"));
}

TEST(RocblasResults, AreBoundAgainAtEachHeader) {
  const Table records =
      parse(
          header + row +
          "transA,transB,M,N,K,alpha,lda,ldb,beta,ldc,rocblas-Gflops,us,CPU-Gflops,us,norm-error\n"
          "N,T,100,200,50,1,100,200,0,100,100,20,1,2000,1e-07\n")
          .csv();
  EXPECT_THAT(records.column("ldb"), ElementsAre("200", "200"));
  EXPECT_THAT(records.column("beta"), ElementsAre("0", "0"));
  EXPECT_THAT(records.column("time_ms"), ElementsAre("0.0125", "0.02"));
}

TEST(RocblasResults, WithComplexScalarsCountEightFlops) {
  const Table records = parse(header + "C,N,10,10,10,(1,0),10,(0,0),10,10, 4, 2\n" +
                              "C,N,10,10,10,(1: 0),10,(0: 2),10,10, 4, 2\n")
                            .csv();
  EXPECT_THAT(records.column("flops"), ElementsAre("8000", "8000"));
  EXPECT_THAT(records.column("beta"), ElementsAre("0", "(0,2)"));
}

TEST(RocblasResults, OfOtherFunctionsAreKnownByTheirColumns) {
  const Result result = parse(
      "N,alpha,incx,incy,rocblas-Gflops,rocblas-GB/s,rocblas-us,\n1000,2,1,1,1,6,2,\n"
      "transA,transB,M,N,alpha,lda,beta,ldb,ldc,rocblas-Gflops,us\nN,N,10,100,1,10,1,10,10,1,3\n"
      "uplo,transA,N,K,alpha,lda,beta,ldc,rocblas-Gflops,us\nU,N,10,20,1,10,0,10,1,2\n"
      "function,uplo,N,alpha,incx,lda,rocblas-Gflops,us\nsyr,U,10,1,1,10,0.06,2\n");
  EXPECT_THAT(result.csv().column("op"), ElementsAre("axpy", "geam", "syrk", "syr"));
  EXPECT_THAT(result.csv().column("flops"), ElementsAre("2000", "3000", "2000", "120"));
  EXPECT_THAT(result.err, Not(HasSubstr("GFLOP/s")));
}

TEST(RocblasResults, SurviveASpreadsheet) {
  const std::string clean = parse(header + row).csv().text(0, "variant");
  for (const char* text :
       {"Results;;\n;;\ntransA;transB;M;N;K;alpha;lda;beta;ldb;ldc;rocblas-Gflops;us;\n;;;\n"
        "N;T;100;200;50;1;100;0;200;100;160;12,5;\n",
        "TRANSA\ttransB\tM\tN\tK\talpha\tlda\tbeta\tldb\tldc\trocblas-Gflops\tus\n\n"
        "N\tT\t100.0\t2e+02\t50\t1,0\t100.0\t0\t200\t100\t160\t1,25E+01\n",
        "50% [1<2, 3it/s]transA,transB,M,N,K,alpha,lda,beta,ldb,ldc,\"rocblas-Gflops\",us\n"
        "\"N\",\"T\",100,200,50,1,100,0,200,100,160,\"12,5\"\n"}) {
    const Table records = run_on_text(stage("auto"), text, {"--strict"}).csv();
    EXPECT_THAT(records.column("time_ms"), ElementsAre("0.0125")) << text;
    EXPECT_EQ(records.text(0, "shape"), "100x50:50x200");
    EXPECT_EQ(records.text(0, "variant"), clean);
  }
}

TEST(RocblasResults, ThatAreDamagedAreNamed) {
  const std::pair<std::string, std::string> cases[]{
      {"N,T,100,200,50,1,100,0,200,100,160,12,5\n", "decimal commas"},
      {"N,T,100,200,50,1,100\n", "cut"},
      {"N,T,100,200,50,1,100,0,200,100,inf,0\n", "no measurement"},
      {"N,T,-1,200,50,1,100,0,200,100,160,12.5\n", "whole number"},
      {"N,T,100,200,50,1,100,0,200,100,160,\"1,250.5\"\n", "thousands"},
      {"N,T,,200,50,1,100,0,200,100,160,12.5\n", "has no m"},
      {",T,100,200,50,1,100,0,200,100,160,12.5\n", "letters"},
      {header, "no row"}};
  for (const auto& [line, cause] : cases) {
    const Result result = parse(header + row + line);
    EXPECT_EQ(result.csv().size(), 1U) << line;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
  EXPECT_THAT(parse(header + "N,T,100,200,50,1,100,0,200,100,160,1\n").err,
              HasSubstr("160 GFLOP/s"));
  EXPECT_THAT(parse(row).err, HasSubstr("header"));
}

TEST(RocblasResults, NameTheDeviceOnlyIfItIsCertain) {
  const std::string first = "Device ID 0 : AMD Instinct MI210 gfx90a:sramecc+\n";
  const Table one = parse(first + header + row).csv();
  EXPECT_EQ(one.text(0, "device_name"), "AMD Instinct MI210");
  EXPECT_EQ(one.text(0, "isa"), "gfx90a");
  const Table two = parse(first + "Device ID 1 : AMD Radeon VII gfx906\n" + header + row).csv();
  EXPECT_EQ(two.text(0, "device_name"), "");
}

TEST(RocblasCalls, AreCountedInEveryForm) {
  const std::pair<std::string, double> cases[]{
      {command + "\n" + command + " \n#" + command + "\n", 2},
      {command + command + " >> out.txt\n", 2},
      {"    250 " + command + "\n", 250},
      {"      2 " + command + " --iters 7\n" + command + " -i 7\n", 21},
      {"${bench} -f gemm --transposeA N --transposeB T -m 100 -n 200 -k 50\n", 1},
      {"rocblas-bench -f gemm --transposeB=T \\\n  -m 100 -n 200 \\\n -k 50 -i 3\n", 3},
      {"rocblas_create_handle\nrocblas_set_stream,0x1\n" + trace + "      4 " + trace, 5},
      {profile(240) + profile(240), 480},
      {"counts,transA,transB,M,N,K,lda,ldb,ldc\n6,N,T,100,200,50,100,200,100\n", 6}};
  for (const auto& [text, calls] : cases) {
    const Table records = run_on_text(stage("auto"), text, {"--strict"}).csv();
    EXPECT_EQ(records.where("problem", "gemm NT 100x200x50").sum("calls"), calls) << text;
    EXPECT_EQ(records.text(0, "time_ms"), "");
  }
}

TEST(RocblasCalls, InSeveralLayersCountOnce) {
  const std::string both = trace + command + "\n";
  EXPECT_EQ(parse(both + both + profile(2)).csv().sum("calls"), 2);
  EXPECT_EQ(parse(both + profile(5)).csv().sum("calls"), 5);  // the log's start was lost
  EXPECT_EQ(parse("rocblas_drot,8,0x1,1,0x2,1,0x3,0x4\n"
                  "./rocblas-bench -f rot -r f64_r -n 8 --incx 1 --incy 1\n")
                .csv()
                .sum("calls"),
            1);
}

TEST(RocblasCalls, AreTheSameInAnyChunks) {
  std::string log;
  for (int i = 0; i < 200; ++i) log += trace + command + "\n" + profile(i % 3);
  const Folder folder;
  const Words run{"run", "records", folder.write("calls.log", log)};
  const Result whole = folder.perfhost(run);
  EXPECT_EQ(whole.csv().sum("calls"), 200);
  EXPECT_EQ(folder.perfhost(run, "", {"PERFHOST_CHUNK_BYTES=300"}).out, whole.out);
}

TEST(RocblasCalls, InTracesArePositional) {
  const Table records =
      parse(
          "rocblas_gemm_strided_batched_ex,T,N,8,16,32,1,0x1,i8_r,32,256,0x2,i8_r,32,512,0,0x3,"
          "i_r32,8,128,0x3,i_r32,8,128,5,i_r32,0,0,none\n"
          "rocblas_zgemm_batched,C,N,8,16,32,(1,0),0x1,32,0x2,32,(0,0),0x3,8,7,atomics_allowed\n"
          "rocblas_dtrsm,R,U,N,N,8,16,1,0x1,16,0x2,8\nrocblas_scnrm2,100,0x1,1\n")
          .csv();
  EXPECT_THAT(records.column("shape"),
              ElementsAre("5x8x32:5x32x16", "7x8x32:7x32x16", "8x16", "100"));
  EXPECT_THAT(records.column("dtype"), ElementsAre("int8", "c64", "f64", "c32"));
  EXPECT_THAT(records.column("flops"), ElementsAre("40960", "229376", "2048", "800"));
  EXPECT_EQ(records.text(0, "dst_dtype"), "s32");
}

TEST(RocblasCalls, InHalfPrecisionMayGiveAlphaAsBits) {
  EXPECT_EQ(parse("rocblas-bench -r h -m 1 -n 1 -k 1 --alpha 15360\n").csv().text(0, "alpha"), "1");
}

TEST(RocblasCalls, ThatAreCutAreNamed) {
  for (const std::string& line : {trace, profile(240), command}) {
    const Result result = parse(command + "\n" + line.substr(0, line.find("200") + 2) + "\n");
    EXPECT_THAT(result.err, HasSubstr("cut")) << line;
  }
}

TEST(RocblasCalls, KeepTheirCountBeforeALaunchersPrefix) {
  const std::string log = "     96 web-1  | " + command + "\n1000000 0: " + command + "\n";
  EXPECT_THAT(parse(log).csv().column("calls"), ElementsAre("96", "1000000"));
}

TEST(RocblasCalls, NeverTakeTheCountOfAJoinedLine) {
  const Result result = parse("     96 " + command + "     24 " + command + "\n" + command + "\n");
  EXPECT_THAT(result.csv().column("calls"), ElementsAre("1"));
  EXPECT_THAT(result.err, HasSubstr("two counted commands on one line"));
}

TEST(RocblasCalls, HaveNoWorkIfTheirSizesOverflow) {
  const Result result = run_on_text(stage("rocblas_parser") + stage("gemm_shape_extractor"),
                                    "rocblas-bench -m 9000000000 -n 9000000000 -k 9000000000\n");
  EXPECT_THAT(result.csv().column("flops"), ElementsAre(""));
  EXPECT_THAT(result.err, HasSubstr("its products overflow"));
}

TEST(RocblasResults, NameAFirstHeaderThatIsJoinedToItsRow) {
  const Result result = parse(header.substr(0, header.size() - 1) + row + header + row);
  EXPECT_EQ(result.csv().size(), 1U);
  EXPECT_THAT(result.err, HasSubstr(":1: header without a time"));
}

TEST(RocblasResults, NeverTakeAnUnknownPrefixForPartOfTheFunction) {
  const Result result = parse("worker: function," + header + "worker: gemm," + row);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.err, HasSubstr("'worker: gemm' is no function"));
}

TEST(RocblasPublic, FlopsReproduceTheLoggedSpeed) {
  SKIP_WITHOUT_SHARED();
  std::size_t rows = 0;
  for (const std::string function : {"gemm", "gemv", "trsm"}) {
    const Table records = parse_public("rocblas_bench_gfx90a_" + function + ".csv");
    for (std::size_t i = 0; i < records.size(); ++i, ++rows) {
      const double gflops = records.number(i, "flops") / records.number(i, "time_ms") / 1e6;
      EXPECT_NEAR(gflops / records.number(i, "logged_gflops"), 1, 1e-5);
    }
  }
  EXPECT_EQ(rows, 168U);
}

TEST(RocblasPublic, HaveTheDocumentedCountsAndTimes) {
  SKIP_WITHOUT_SHARED();
  EXPECT_EQ(parse_public("rocblas_profile_onnx_bert.yaml").sum("calls"), 36456);
  EXPECT_EQ(parse_public("synthetic_rocblas_layer7.txt").sum("calls"), 2);
  EXPECT_THAT(parse_public("synthetic_rocblas_uniq_c.txt").column("calls"),
              ElementsAre("250", "3", "12000000"));
  EXPECT_THAT(parse_public("synthetic_rocblas_bench_variants.txt").column("time_ms"),
              ElementsAre("0.25", "1", "0.1", "0.02"));
  EXPECT_EQ(parse_public("rocblas_bench_old_batched.txt").size(), 4U);
}

}  // namespace perfhost::test::rocblas_parser_test
