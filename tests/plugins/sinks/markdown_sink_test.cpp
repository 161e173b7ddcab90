#include "sink_support.hpp"

namespace perfhost::test::markdown_sink_test {

TEST(MarkdownSink, WritesATableWithItsTotal) {
  EXPECT_EQ(
      run_sink("markdown_sink", "columns = ['op', 'calls']\ntotal = true\nlimit = 1",
               "op,calls,time_ms\nadd,2,1\nmul,3,1\nsub,4,1\n")
          .out,
      "| op | calls |\n| :-- | --: |\n| add | 2 |\n| **2 more** | 7 |\n| **total** | 9 |\n\n");
}

TEST(MarkdownSink, TakesNoTextOfALogForMarkup) {
  for (const auto& [name, written] : std::vector<std::pair<std::string, std::string>>{
           {"a|b", R"(a\|b)"},
           {"<img src=x>", R"(\<img src=x>)"},
           {"![a](b)", R"(!\[a\](b))"},
           {"__init__ *x* `y`", R"(\_\_init\_\_ \*x\* \`y\`)"},
           {"@team", "` @team `"},
           {"#12|`", R"(`` #12\|` ``)"},
           {"\"two\nlines\"", R"(two\\x0alines)"}}) {
    EXPECT_THAT(
        run_sink("markdown_sink", "columns = ['name']", "name,time_ms\n" + name + ",1\n").out,
        testing::EndsWith("\n| " + written + " |\n\n"));
  }
}

TEST(MarkdownSink, CarriesTheWarningsOfTheRun) {
  EXPECT_THAT(run_sink("markdown_sink", "", "op,time_ms\nadd,1\nTotal,1\n").out,
              HasSubstr("- Warning: "));
  EXPECT_THAT(run_sink("markdown_sink", "", "op,time_ms\nadd,1\n").out, Not(HasSubstr("Warning")));
}

}  // namespace perfhost::test::markdown_sink_test
