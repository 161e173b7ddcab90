#include <cstdlib>

#include "support/run.hpp"

namespace perfhost::test::tensile_analysis_test {

/// One run, on a folder that holds results/ and config.log.
class Analysis {
 public:
  Analysis(const std::string& inputs, const std::string& model, const std::string& choices)
      : result(folder_.shell("perfhost run tensile_analysis '" + inputs + "/results' out " + model +
                             " '" + inputs + "/config.log' " + choices)) {}

  Table table(const std::string& name) const { return Table(folder_.read("out/" + name)); }
  std::string text(const std::string& name) const { return folder_.read("out/" + name); }
  Words files() const { return folder_.files(); }

 private:
  Folder folder_;

 public:
  const Result result;
};

/// With the arguments that the script was given.
Analysis analyse_case(const std::string& name) {
  const std::string inputs = shared("data/tensile/" + name);
  const std::string command = read_file(inputs + "/command.txt");
  const std::size_t model = command.find(" out ") + 5;
  const std::size_t log = command.find(" config.log ");
  return {inputs, command.substr(model, log - model), command.substr(log + 12)};
}

void expect_same_cell(const std::string& ours, const std::string& theirs) {
  char* end = nullptr;
  const double expected = std::strtod(theirs.c_str(), &end);
  if (*end != '\0') {
    EXPECT_EQ(ours, theirs);
  } else {
    EXPECT_NEAR(std::stod(ours), expected, 1e-9);
  }
}

/// The script's `us_w` is unweighted in the large files, and so is the order of `-large.csv`.
void expect_same_file(const Table& ours, const Table& theirs, const std::string& name) {
  ASSERT_EQ(ours.header(), theirs.header());
  ASSERT_EQ(ours.size(), theirs.size());
  const bool is_large = name.ends_with("-large.csv");
  const bool is_reordered = is_large && !name.ends_with("-bad-large.csv");
  for (std::size_t row = 0; row < ours.size(); ++row) {
    const Table twin = theirs.where("M", ours.text(row, "M"));
    for (const std::string& column : ours.header()) {
      if (is_large && column == "us_w") continue;
      expect_same_cell(ours.text(row, column),
                       is_reordered ? twin.text(0, column) : theirs.text(row, column));
    }
  }
}

TEST(TensileAnalysis, MatchesTheScript) {
  SKIP_WITHOUT_SHARED();
  for (const std::string name :
       {"00_real_readme", "01_gfx90a_sgemm", "02_count_one", "04_strided_and_plain"}) {
    const Analysis analysis = analyse_case(name);
    const Words expected = files_in(shared("data/tensile/" + name + "/out"));
    ASSERT_EQ(analysis.files().size(), expected.size()) << analysis.result.err;
    for (const std::string& path : expected) {
      SCOPED_TRACE(path);
      const std::string file = path.substr(path.rfind('/') + 1);
      expect_same_file(analysis.table(file), Table(read_file(path)), file);
    }
  }
}

TEST(TensileAnalysis, MendsTheScriptsFaults) {
  SKIP_WITHOUT_SHARED();
  const std::tuple<std::string, std::string, Words> cases[]{
      {"b01_repeat_runs", "s", {"6000"}},
      {"b01b_repeat_runs_two_problems", "s", {"6000", "42700"}},
      {"b02_positional_counts", "s", {"1900", "60000", "1500"}},
      {"b03_repeats_not_counted", "s", {"7600"}},
      {"b04_uniq_c", "s", {"475000"}},
      {"b05_profile_ranks_not_summed", "s", {"912000"}},
      {"b06_verify_columns", "s", {"5700"}},
      {"b06b_verify_columns_new", "s", {"5700"}},
      {"b07_conjugate_dropped", "s", {"5700", "42000"}},
      {"b08_prefix_mixing", "net", {"5700"}},
      {"b09_header_change", "s", {"5700", "42000"}},
      {"b10_miopen_line", "s", {""}},
      {"b11_unknown_gpu", "s", {"3951"}},
      {"b12_named_profile_alpha", "s", {"13300"}},
      {"b13_batched_no_count", "s", {"55636.5", ""}},
      {"b14_no_extension", "other", {"5700"}},
      {"b15_old_complex", "s", {"22800"}},
      {"b16_iters_long_flag", "s", {"950000"}}};
  for (const auto& [name, group, weighted] : cases) {
    const Analysis analysis = analyse_case(name);
    ASSERT_EQ(analysis.result.status, 0) << name << analysis.result.err;
    const Table rows = analysis.table(group + "-aggregated.csv");
    EXPECT_EQ(rows.column("us_w"), weighted) << name;
    EXPECT_EQ(rows.header().size(), rows.has("Batch_Count") ? 15U : 14U) << name;
  }
}

TEST(TensileAnalysis, ReadsResultsThatNameFunctionAndTypes) {
  SKIP_WITHOUT_SHARED();
  const Table ours = analyse_case("03_real_file_unread").table("gemm-aggregated.csv");
  const Table plain(read_file(shared("data/tensile/01_gfx90a_sgemm/out/sgemm-aggregated.csv")));
  EXPECT_EQ(ours.size(), 64U);
  EXPECT_NEAR(ours.sum("us_w"), plain.sum("us_w"), 1e-6);
  EXPECT_NEAR(ours.where("a_type", "f32_r").sum("us_w"), plain.sum("us_w"), 1e-6);
}

class TensileAnalysisOfOwnFiles : public ::testing::Test {
 protected:
  TensileAnalysisOfOwnFiles() {
    inputs_.write("results/net.1",
                  "transA,transB,M,N,K,alpha,lda,beta,ldb,ldc,rocblas-Gflops,us\n"
                  "N,N,2000,2000,500,-1,2000,0,500,2000, 4000, 1000\n"
                  "T,N,100,100,100,1,100,0,100,100, 200, 10\n");
    inputs_.write("results/net.2",
                  "transA,transB,M,N,K,alpha,lda,ldb,beta,ldc,rocblas-Gflops,us\n"
                  "N,N,4000,2000,500,1,4000,500,0,4000,8000,1000\n"
                  "N,N,2000,2000,500,-1,2000,500,0,2000,2000,2000\n");
    inputs_.write("results/README", "Measured on the new machine.\n");
    const std::string ten = "./rocblas-bench -f gemm -m 4000 -n 2000 -k 500 -i 10\n";
    inputs_.write("config.log",
                  ten + ten +
                      "./rocblas-bench -f gemm --transposeA T -m 100 -n 100 -k 100 -i 900\n" +
                      "     10 ./rocblas-bench -f gemm -m 2000 -n 2000 -k 500\n");
  }

  /// The peak is 8,192 GFLOP/s.
  Analysis analyse(const std::string& choices) const { return {inputs_.path(), "1000 2", choices}; }

 private:
  Folder inputs_;
};

TEST_F(TensileAnalysisOfOwnFiles, WritesFiveFiles) {
  const Analysis analysis = analyse("vega20 no false");
  ASSERT_EQ(analysis.files().size(), 5U) << analysis.result.err;
  EXPECT_EQ(analysis.text("net-aggregated.csv"),
            "transA,transB,M,N,K,alpha,lda,beta,ldb,ldc,us,rocblas-Gflops,eff,us_w\n"
            "N,N,2000,2000,500,-1,2000,0,500,2000,1500,3000,36.62109375,15000\n"
            "T,N,100,100,100,1,100,0,100,100,10,200,2.44140625,9000\n"
            "N,N,4000,2000,500,1,4000,0,500,4000,1000,8000,97.65625,10000\n");
  EXPECT_THAT(analysis.table("net.csv").column("ldb"), ElementsAre("500", "100", "500", "500"));
  EXPECT_THAT(analysis.table("net-bad.csv").column("us_w"), ElementsAre("15000", "9000"));
  EXPECT_THAT(analysis.table("net-large.csv").column("us_w"), ElementsAre("15000", "10000"));
  EXPECT_THAT(analysis.table("net-bad-large.csv").column("us_w"), ElementsAre("15000"));
  EXPECT_THAT(analysis.result.err, HasSubstr("README"));
  EXPECT_THAT(analysis.result.out, HasSubstr("66.7%"));  // the spread of 1000 and 2000
}

TEST_F(TensileAnalysisOfOwnFiles, IsCount1LeavesATrueCountOfTen) {
  EXPECT_THAT(analyse("vega20 F Yes").table("net-aggregated.csv").column("us_w"),
              ElementsAre("15000", "9000", "1000"));
}

TEST_F(TensileAnalysisOfOwnFiles, RefusesAnUnknownGpu) {
  const Analysis analysis = analyse("navi99 false false");
  EXPECT_EQ(analysis.result.status, 2);
  EXPECT_THAT(analysis.result.err, HasSubstr("vega20"));
  EXPECT_TRUE(analysis.files().empty());
}

}  // namespace perfhost::test::tensile_analysis_test
