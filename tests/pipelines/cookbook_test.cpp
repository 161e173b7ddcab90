// Runs the pipelines of docs/cookbook.md, and checks their answers against the sample's own lines.
#include <algorithm>
#include <map>
#include <perfhost/number.hpp>

#include "support/markdown.hpp"

namespace perfhost::test::cookbook_test {

struct Recipe {
  std::string pipeline;
  std::string table;
  std::string command;
};

/// By the name of the pipeline's file.
std::map<std::string, Recipe> recipes() {
  const Page page("docs/cookbook.md");
  std::map<std::string, Recipe> found;
  for (const std::string& shown : page.blocks_in("shell-session")) {
    const std::string command(cut(std::string_view(shown).substr(2), '\n').before);
    const std::string name(words(command).at(2));
    found[name] = {page.blocks_in("toml " + name).at(0), page.blocks_in("csv budget.csv").at(0),
                   command};
  }
  return found;
}

/// Runs the page's command, with `more` stages after those of the page.
Result cook(const Folder& folder, const std::string& name, const std::string& more = {}) {
  const Recipe recipe = recipes().at(name);
  folder.write(name, recipe.pipeline + more);
  folder.write("budget.csv", recipe.table);
  return folder.shell("ln -s '" + source_path("pipelines") + "' pipelines && " + recipe.command);
}

/// The records that the recipe's table shows.
Table answer_of(const std::string& name) {
  const Folder folder;
  const Result result = cook(folder, name, stage("csv_sink", "path = 'answer.csv'"));
  EXPECT_EQ(result.status, 0) << result.err;
  return Table(folder.read("answer.csv"));
}

/// The executions of the oneDNN sample, cut at their commas.
Table logged() {
  std::string csv = "marker,version,component,event,engine,op,impl,prop,mds,attrs,aux,shape,ms\n";
  const std::string log = read_file(sample("onednn_resnet18.log"));
  for (const std::string_view line : split(log, '\n')) {
    if (contains(line, ",exec,")) csv.append(line) += '\n';
  }
  return Table(csv);
}

std::vector<double> rising_times(const Table& calls) {
  std::vector<double> times;
  for (std::size_t row = 0; row < calls.size(); ++row) times.push_back(calls.number(row, "ms"));
  std::ranges::sort(times);
  return times;
}

TEST(Cookbook, HasTenPipelinesThatRunAsWritten) {
  EXPECT_EQ(recipes().size(), 10U);
  for (const auto& [name, recipe] : recipes()) {
    const Result result = cook(Folder(), name);
    EXPECT_EQ(result.status, 0) << name << result.err;
    EXPECT_THAT(result.err, Not(HasSubstr("warning"))) << name;
  }
}

TEST(Cookbook, SlowestCalls) {
  const Table answer = answer_of("slowest.toml");
  const auto times = rising_times(logged());
  ASSERT_EQ(answer.size(), 5U);
  for (std::size_t row = 0; row < 5; ++row)
    EXPECT_EQ(answer.number(row, "time_ms"), times.rbegin()[row]);
}

TEST(Cookbook, HeaviestKernels) {
  const Table answer = answer_of("heaviest.toml");
  const double half = logged().sum("ms") / 2;
  EXPECT_GE(answer.sum("total_ms"), half);
  EXPECT_LT(answer.sum("total_ms") - answer.number(answer.size() - 1, "total_ms"), half);
}

TEST(Cookbook, Tails) {
  const Table answer = answer_of("tails.toml");
  const auto times = rising_times(
      logged().where("shape", answer.text(0, "shape")).where("impl", answer.text(0, "impl")));
  const double median = (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2;
  EXPECT_NEAR(answer.number(0, "median_ms"), median, median / 100);
  EXPECT_GE(answer.number(0, "tail"), answer.number(9, "tail"));
}

TEST(Cookbook, FirstCalls) {
  const Table calls = logged().where("op", "convolution");
  std::map<std::string, double> excess;
  for (const std::string& shape : calls.column("shape")) {
    const Table kernel = calls.where("shape", shape);
    excess[shape] = kernel.number(0, "ms") - rising_times(kernel).front();
  }
  double sum = 0;
  for (const auto& [shape, ms] : excess) sum += ms;
  const Table answer = answer_of("first_calls.toml").where("op", "convolution");
  EXPECT_EQ(answer.number(0, "kernels"), excess.size());
  EXPECT_NEAR(answer.number(0, "excess_ms"), sum, 1e-9);
}

TEST(Cookbook, Windows) {
  // ResNet-18 has three 1x1 convolutions, each of 128 * 64 * 28 * 28 multiply-adds.
  const Table calls = logged().where("impl", "jit_1x1:avx2");
  const double flops = 2.0 * 128 * 64 * 28 * 28 * static_cast<double>(calls.size());
  EXPECT_NEAR(answer_of("windows.toml").where("window", "1x1").number(0, "gflops"),
              flops / calls.sum("ms") / 1e6, 1e-9);
}

TEST(Cookbook, Layouts) {
  const Table calls =
      logged().where("mds", "src:f32::blocked:aBcd8b::f0 dst:f32::blocked:abcd::f0");
  const Table answer =
      answer_of("layouts.toml").where("source_layout", "aBcd8b").where("target_layout", "abcd");
  EXPECT_NEAR(answer.number(0, "total_ms"), calls.sum("ms"), 1e-9);
}

TEST(Cookbook, Delegate) {
  const Table answer = answer_of("delegate.toml");
  EXPECT_NEAR(answer.where("runs_on", "interpreter").number(0, "per_run_ms"), 0.07, 1e-9);
  EXPECT_NEAR(answer.sum("per_run_ms"), 1.4, 1e-9);
}

TEST(Cookbook, Budget) {
  EXPECT_THAT(answer_of("budget.toml").column("op"), ElementsAre("reorder"));
}

TEST(Cookbook, WhatIf) {
  const double total = logged().sum("ms");
  const double saved = logged().where("op", "reorder").sum("ms") * 3 / 4;
  EXPECT_NEAR(answer_of("what_if.toml").number(0, "speedup"), total / (total - saved), 1e-9);
}

TEST(Cookbook, Export) {
  const Folder folder;
  cook(folder, "export.toml");
  EXPECT_EQ(Table(folder.read("kernels/onednn_resnet18.csv")).sum("count"), logged().size());
  EXPECT_EQ(Table(folder.read("kernels/tflite_keyword_synthetic.csv")).size(), 7U);
}

}  // namespace perfhost::test::cookbook_test
