// What the page then does with its data is tested in tests/browser.
#include "sink_support.hpp"
#include "support/query.hpp"

namespace perfhost::test::html_sink_test {

/// The JSON at `path` within the report that a page holds.
std::string embedded(const std::string& page, const std::string& path) {
  const std::string opening = R"(<script id="report" type="application/json">)";
  const std::size_t start = page.find(opening) + opening.size();
  const std::string json = page.substr(start, page.find("</script>", start) - start);
  return query(":memory:", "SELECT ?1->>'" + path + "'", json).at(0);
}

TEST(HtmlSink, MarkupInNamesStaysText) {
  const std::string name = "</script><img src=x onerror=alert(1)>";
  const Result result =
      run_sink("html_sink", "path = '-'\ncolumns = ['name']", "name,time_ms\n" + name + ",1\n");
  EXPECT_THAT(result.out, Not(HasSubstr("<img")));
  EXPECT_EQ(embedded(result.out, "$.sections[0].cells[0][0]"), name);
}

TEST(HtmlSink, KeepsTheHeaviestRowsInTheirOrderAndCountsAll) {
  const Result result =
      run_sink("html_sink", "path = '-'\nlimit = 2\nsections = ['Time = bars(csv_parser, x, op)']",
               "op,x\na,1\nb,-5\nc,2\nd,7\n");
  EXPECT_EQ(embedded(result.out, "$.sections[0].cells[0][1]"), "b");
  EXPECT_EQ(embedded(result.out, "$.sections[0].cells[1][1]"), "d");
  EXPECT_EQ(embedded(result.out, "$.sections[0].cells[2]"), "null");
  EXPECT_EQ(embedded(result.out, "$.sections[0].scopes"),
            R"([{"name":"","records":4,"weight":15}])");
}

TEST(HtmlSink, ATimelineKeepsTheFirstIterationOfEachScope) {
  const Result result =
      run_sink("html_sink", "path = '-'\nsections = ['One = timeline(csv_parser)']",
               "scope,iteration,time_ms\nx,2,1\ny,5,1\nx,2,1\nx,3,1\ny,6,1\n");
  EXPECT_EQ(embedded(result.out, "$.sections[0].scopes[0].records"), "2");
  EXPECT_EQ(embedded(result.out, "$.sections[0].scopes[1].records"), "1");
}

TEST(HtmlSink, NamesEveryWrongSectionAtOnce) {
  const Result result = run_sink("html_sink", R"x(sections = [
      "A = pie(csv_parser)", "B = table(nowhere)", "C = table", "D = bars(csv_parser, op)",
      "E = roofline(csv_parser)"])x",
                                 "op,x\na,1\n");
  EXPECT_EQ(result.status, 2);
  for (const char* part : {"'pie'", "'nowhere'", "C = table", "column of numbers", "intensity"}) {
    EXPECT_THAT(result.err, HasSubstr(part));
  }
}

TEST(HtmlSink, TheReportPipelineReadsEverySample) {
  const Folder folder;
  for (const std::string& path : files_in(source_path("pipelines/samples"))) {
    if (!path.ends_with(".log") && !path.ends_with(".json") && !path.ends_with(".csv")) continue;
    const Result result = folder.perfhost({"run", "report", path});
    ASSERT_EQ(result.status, 0) << path << result.err;
    EXPECT_EQ(embedded(folder.read("report.html"), "$.sections[0].cells[0][0]"), path);
  }
}

TEST(HtmlSink, LongNamesCannotBloatTheReport) {
  const Folder folder;
  std::string table = "op,name,time_ms\n";
  for (int i = 0; i < 2500; ++i)
    table += "add," + std::to_string(i) + std::string(1500, 'x') + ",1\n";
  folder.write("in.csv", table);
  ASSERT_EQ(folder.perfhost({"run", "report", "in.csv"}).status, 0);
  EXPECT_LT(folder.read("report.html").size(), 3'000'000);
}

}  // namespace perfhost::test::html_sink_test
