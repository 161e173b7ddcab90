// What `records`, `summary` and `roofline` give for each sample, against tests/pipelines/golden.
// Columns are compared by name, so a new one changes nothing. To store a result anew, run the
// command that a failure shows, and read the difference against the sample first.
#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <perfhost/number.hpp>

#include "support/run.hpp"

namespace perfhost::test::golden_test {

using Case = std::tuple<std::string, std::string>;  // a pipeline and a sample

Words sample_names() {
  Words names;
  for (const std::filesystem::path file : files_in(sample(""))) names.push_back(file.filename());
  return names;
}

std::string stem_of(std::string_view name) { return std::string(cut(name, '.').before); }

/// Nothing is left to a probe of this machine.
std::string_view device_flags(std::string_view name) {
  if (name.ends_with("_synthetic.xplane.pb")) return "";
  for (const char* maker : {"h200", "nsys", "ncu", "trtexec", "cublas", "nccl", "vulkan"}) {
    if (contains(name, maker)) return "--device h200";
  }
  for (const char* library : {"blas", "miopen", "tensile", "rocprof", "tunableop"}) {
    if (contains(name, library)) return "--device mi300x";
  }
  return "--device zen3 --cores 1 --frequency 3.119 --bandwidth 28";
}

/// Processors differ in the last digits of a sum.
bool agree(const std::string& found, const std::string& expected) {
  const auto a = to_double(found);
  const auto b = to_double(expected);
  return found == expected || (a && b && std::fabs(*a - *b) <= 1e-12 * std::fabs(*b));
}

class Golden : public testing::TestWithParam<Case> {};

TEST_P(Golden, IsWhatThePipelineGives) {
  const auto& [pipeline, name] = GetParam();
  const std::string command =
      fmt::format("cd '{}' && perfhost run {} {} --format csv {}", sample(""), pipeline, name,
                  pipeline == "roofline" ? device_flags(name) : "");
  SCOPED_TRACE(command);
  const Table found = Folder().shell(command).csv();
  const Table expected(read_file(
      source_path(fmt::format("tests/pipelines/golden/{}/{}.csv", pipeline, stem_of(name)))));
  ASSERT_EQ(found.size(), expected.size());
  for (const std::string& column : expected.header()) {
    for (std::size_t row = 0; row < expected.size(); ++row) {
      ASSERT_PRED2(agree, found.text(row, column), expected.text(row, column))
          << column << " in line " << row + 2;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Samples, Golden,
                         testing::Combine(testing::Values("records", "summary", "roofline"),
                                          testing::ValuesIn(sample_names())),
                         [](const auto& each) {
                           return std::get<0>(each.param) + '_' + stem_of(std::get<1>(each.param));
                         });

}  // namespace perfhost::test::golden_test
