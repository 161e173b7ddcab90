#include "support/run.hpp"

namespace perfhost::test::tensile_eff_test {

Result rate(const std::string& csv, const std::string& options = "") {
  return run_on_text(stage("csv_parser") + stage("tensile_eff", options), csv);
}

// 6,400 GFLOP/s.
const std::string f16_gemm = "time_ms,flops,dtype\n1,6400000000,f16\n";

TEST(TensileEff, RatesAgainstTheRooflinesPeak) {
  const std::string csv =
      "time_ms,calls,flops,peak_gflops,m,n\n0.2526,10,25260000,200,1001,1001\n"
      "1,1,70000000,100,1000,5000\n2,1,,100,,\n";
  const Table records = rate(csv).csv();
  EXPECT_NEAR(records.number(0, "eff"), 50, 1e-12);
  EXPECT_THAT(records.column("us_w"), ElementsAre("2526", "1000", "2000"));
  EXPECT_THAT(records.column("bad"), ElementsAre("true", "false", ""));
  EXPECT_THAT(records.column("large"), ElementsAre("true", "false", ""));
  const Table moved = rate(csv, "bad_below = 71\nlarge_above = 999").csv();
  EXPECT_EQ(moved.text(1, "bad") + moved.text(1, "large"), "truetrue");
}

TEST(TensileEff, HasTheScriptsModel) {
  const std::string gpu = "gpu = 'arcturus'\nfrequency_mhz = 1000\ndata_size = 4\n";
  EXPECT_NEAR(rate(f16_gemm, gpu).csv().number(0, "eff"), 100.0 * 6400 / (4 * 64 * 120), 1e-12);
  const Result matrix = rate(f16_gemm, gpu + "mfma = true");
  EXPECT_NEAR(matrix.csv().number(0, "eff"), 100.0 * 6400 / (4 * 64 * 2 * 120), 1e-12);
  EXPECT_THAT(matrix.err, HasSubstr("can do 1024"));
}

TEST(TensileEff, UsesTheGpusOwnRateWithoutDataSize) {
  EXPECT_NEAR(rate(f16_gemm, "gpu = 'mi100'").csv().number(0, "eff"), 100 * 6400 / 184570.0, 1e-3);
  const Result untyped = rate("time_ms,flops\n1,1\n", "gpu = 'mi100'");
  EXPECT_EQ(untyped.csv().text(0, "eff"), "");
  EXPECT_THAT(untyped.err, HasSubstr("no dtype"));
}

TEST(TensileEff, WarnsAboveThePeak) {
  EXPECT_THAT(rate(f16_gemm, "gpu = 'mi25'\nfrequency_mhz = 100").err, HasSubstr("above 100%"));
}

TEST(TensileEff, RefusesWhatItWouldHaveToGuess) {
  const std::pair<std::string, std::string> cases[]{{"gpu = 'mi9000'", "arcturus"},
                                                    {"gpu = 'zen4'", "unknown GPU"},
                                                    {"gpu = 'vega20'", "frequency_mhz"},
                                                    {"gpu = 'mi50'\nfrequency_mhz = 1.7", "MHz"},
                                                    {"data_size = 2", "gpu"},
                                                    {"", "peak_gflops"}};
  for (const auto& [options, remedy] : cases) {
    const Result result = rate(f16_gemm, options);
    EXPECT_EQ(result.status, 2) << options;
    EXPECT_THAT(result.err, HasSubstr(remedy));
  }
}

TEST(TensileEff, GivesTileAndWaveEfficiency) {
  // 3 x 5 tiles on 60 compute units; twice as many with K split; 5 x 3 after PyTorch's exchange.
  const Table records = rate(
                            "time_ms,library,m,n,batch,name\n"
                            "1,tensile,300,320,5,Cijk_SB_MT128x64x8_GSU1\n"
                            "1,tensile,300,320,1,Cijk_SB_MT128x64x8_GSUAMB_GSU2\n"
                            "1,pytorch,320,300,5,Cijk_SB_MT128x64x8\n1,onednn,300,320,1,conv1\n",
                            "gpu = 'mi50'")
                            .csv();
  EXPECT_THAT(records.column("tile_eff_pct"), ElementsAre("78.125", "78.125", "78.125", ""));
  EXPECT_THAT(records.column("wave_eff_pct"), ElementsAre("62.5", "50", "62.5", ""));
}

TEST(TensileEff, AgreesWithTheClientsOwnGranularity) {
  SKIP_WITHOUT_SHARED();
  // The client printed tile0-gran 0.999721 and cu-gran 0.995833 for its 240x256 tile.
  const Folder folder;
  const Result result =
      folder.shell("grep -E '^run,|_MT240x256x64.*PASSED' '" +
                   shared("data/public/rocm/tensile_client_log_mi350x.txt") + "'");
  const Table records =
      run_on_text(stage("auto") + stage("tensile_eff", "gpu = 'mi350x'"), result.out).csv();
  EXPECT_NEAR(records.number(0, "tile_eff_pct"), 99.9721, 1e-4);
  EXPECT_NEAR(records.number(0, "wave_eff_pct"), 99.5833, 1e-4);
}

}  // namespace perfhost::test::tensile_eff_test
