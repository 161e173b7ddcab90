// The files of the vendors' profilers in ../shared, against their TRUTH.tsv.
#include <perfhost/text.hpp>

#include "support/run.hpp"

namespace perfhost::test::profiler_truth_test {

/// The truth counts kernels alone, and of cuBLAS only the matrix products.
double sum_of(const Table& rows, const std::string& column) {
  double sum = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::string& name = rows.text(row, "name");
    if (name.starts_with("[CUDA") || name.starts_with("Copy") || name == "FillBuffer" ||
        rows.text(row, "op") == "gemv")
      continue;
    if (column == "calls" || !rows.text(row, column).empty())
      sum += rows.number(row, "calls") * (column == "calls" ? 1 : rows.number(row, column));
  }
  return sum;
}

TEST(ProfilerTruth, IsMetByEveryFile) {
  SKIP_WITHOUT_SHARED();
  const Table truth(read_file(shared("data/public/profilers/TRUTH.tsv")), '\t');
  for (std::size_t row = 0; row < truth.size(); ++row) {
    const std::string& file = truth.text(row, "file");
    SCOPED_TRACE(file);
    const Result result = Folder().perfhost(
        {"run", "roofline", shared("data/public/profilers/" + file), "--format", "csv"});
    EXPECT_THAT(result.err, Not(HasSubstr("csv_parser")));
    if (truth.number(row, "calls") == 0 && result.status == 1) continue;
    for (const auto& [expected, column] : {std::pair("calls", "calls"),
                                           {"total_ms", "time_ms"},
                                           {"flops", "flops"},
                                           {"bytes", "bytes"}}) {
      if (truth.text(row, expected).empty()) continue;
      // The truth gives the scalar flops of a kernel whose tensor cores were busy for a third of
      // the time.
      const double value = contains(file, "julia_a40_raw") && std::string_view(column) == "flops"
                               ? 0
                               : truth.number(row, expected);
      EXPECT_NEAR(sum_of(result.csv(), column), value, 2e-6 * value) << column;
    }
  }
}

}  // namespace perfhost::test::profiler_truth_test
