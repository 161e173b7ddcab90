// --where, --sort, --top, --columns and the formats, in every pipeline that prints a table.
#include <algorithm>

#include "support/run.hpp"

namespace perfhost::test::view_test {

struct Case {
  std::string pipeline;
  Words inputs;
  std::string figure;  ///< a column of its CSV
};

void PrintTo(const Case& each, std::ostream* out) { *out << each.pipeline; }

class View : public testing::TestWithParam<Case> {
 protected:
  Result run(const Words& flags) const {
    Words words{"run", GetParam().pipeline};
    for (const std::string& name : GetParam().inputs) words.push_back(sample(name));
    words.insert(words.end(), flags.begin(), flags.end());
    return folder_.perfhost(words);
  }

  std::vector<double> figures(Words flags) const {
    flags.insert(flags.end(), {"--format", "csv"});
    std::vector<double> found;
    for (const std::string& cell : run(flags).csv().column(figure_)) {
      if (!cell.empty()) found.push_back(std::stod(cell));
    }
    return found;
  }

  const Folder folder_;
  const std::string figure_ = GetParam().figure;
};

TEST_P(View, FiltersOrdersCutsAndSelects) {
  std::vector<double> all = figures({});
  std::ranges::sort(all);
  EXPECT_EQ(figures({"--sort", figure_}), all);
  EXPECT_THAT(figures({"--sort=-" + figure_, "--top", "1"}), testing::Contains(all.back()));
  EXPECT_THAT(figures({"--where", figure_ + " < 0 and " + figure_ + " > 0"}), ElementsAre());
  EXPECT_THAT(run({"--columns", figure_, "--format", "csv"}).csv().header(), ElementsAre(figure_));
  const Result table =
      run({"--columns", figure_, "--sort", figure_, "--top", "1", "--where", "true"});
  EXPECT_EQ(table.status, 0) << table.err;
  EXPECT_THAT(run({"--columns", "nothing_such"}).err, HasSubstr("nothing_such"));
}

TEST_P(View, WritesTheFormatThatTheExtensionNames) {
  for (const auto& [file, mark] :
       {std::pair{"a.md", "| --: |"}, std::pair{"a.xlsx", "PK\3\4"}, std::pair{"a.json", "{\""}}) {
    const Result result = run({"-o", file});
    ASSERT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(folder_.read(file), HasSubstr(mark));
  }
  EXPECT_EQ(run({"-o", "a.pdf"}).status, 2);
}

TEST(Where, SeesAColumnInWhichAGroupDiffers) {
  const std::string log = "op,shape,rank,time_ms\nadd,4,0,1\nadd,4,1,3\nmul,4,0,4\n";
  for (const char* pipeline : {"summary", "roofline", "overview"}) {
    const Table rows = Folder()
                           .perfhost({"run", pipeline, "-", "--where", "rank == 1 and total_ms > 0",
                                      "--format", "csv"},
                                     log)
                           .csv();
    EXPECT_THAT(rows.column("total_ms"), ElementsAre("3")) << pipeline;
    EXPECT_THAT(rows.column("share_pct"), ElementsAre("37.5")) << pipeline;
  }
}

TEST(Compare, FiltersAndOrdersBeforeItCuts) {
  const Folder folder;
  folder.write("a.csv", "op,name,time_ms\nadd,x,9\nadd,y,1\nmul,z,1\n");
  folder.write("b.csv", "op,name,time_ms\nadd,x,1\nadd,y,3\nmul,z,2\n");
  const auto first = [&](const std::string& flag) {
    return folder
        .perfhost({"run", "compare", "a.csv", "b.csv", flag, "--top", "1", "--format", "csv"})
        .csv()
        .column("name");
  };
  EXPECT_THAT(first("--sort=-delta_ms"), ElementsAre("y"));
  EXPECT_THAT(first("--where=op == 'mul'"), ElementsAre("z"));
}

const std::string resnet = "onednn_resnet18.log";
const std::string slower = "onednn_resnet18_sse41.log";
const std::string h200 = "pytorch_training_h200.json.gz";
const Words job{"pytorch_ddp_rank0.json.gz", "pytorch_ddp_rank1.json.gz"};

INSTANTIATE_TEST_SUITE_P(
    Shipped, View,
    testing::Values(
        Case{"summary", {resnet}, "total_ms"}, Case{"overview", {h200}, "total_ms"},
        Case{"roofline", {resnet}, "total_ms"}, Case{"layers", {resnet}, "min_ms"},
        Case{"advise", {h200}, "ms_at_stake"}, Case{"steps", {h200}, "step_ms"},
        Case{"whatif", {h200}, "predicted_ms"}, Case{"critical_path", {h200}, "path_ms"},
        Case{"ranks", job, "wait_ms"}, Case{"collectives", job, "time_ms"},
        Case{"compare", {resnet, slower}, "after_ms"}, Case{"trend", {resnet, slower}, "total_ms"},
        Case{"records", {resnet}, "time_ms"}, Case{"conv_efficiency", {resnet}, "time_ms"},
        Case{"gemm_efficiency", {"rocblas_results_synthetic.log"}, "time_ms"}),
    [](const auto& each) { return each.param.pipeline; });

}  // namespace perfhost::test::view_test
