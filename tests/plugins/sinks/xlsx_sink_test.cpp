// tests/python/test_workbook.py opens workbooks with LibreOffice.
#include "sink_support.hpp"

namespace perfhost::test::xlsx_sink_test {

using ::testing::ContainsRegex;

std::string member(const Folder& folder, const std::string& name) {
  return folder.shell("unzip -p out.xlsx xl/" + name + ".xml").out;
}

std::string sheet_of(const std::string& columns, const std::string& table) {
  const Folder folder;
  const Result result =
      run_sink(folder, "xlsx_sink", "path = 'out.xlsx'\ncolumns = [" + columns + "]", table);
  EXPECT_EQ(result.status, 0) << result.err;
  return member(folder, "worksheets/sheet1");
}

TEST(XlsxSink, TypesItsCellsAndFreezesItsHeadings) {
  const std::string sheet =
      sheet_of("'name', 'time_ms', 'is_hot', 'big', 'shape'",
               "name,time_ms,is_hot,big\n007,0.125,true,1234567890123456789\n");
  EXPECT_THAT(sheet, HasSubstr(R"(<c r="A2" t="inlineStr"><is><t>007</t>)"));
  EXPECT_THAT(sheet, ContainsRegex(R"(<c r="B2" s="."><v>0.125</v>)"));
  EXPECT_THAT(sheet, HasSubstr(R"(<c r="C2" t="b"><v>1</v>)"));
  EXPECT_THAT(sheet, HasSubstr("<t>1234567890123456789</t>"));
  EXPECT_THAT(sheet, Not(HasSubstr(R"(r="E2")")));
  EXPECT_THAT(sheet, ContainsRegex(R"(<pane ySplit="1"[^>]*state="frozen")"));
}

TEST(XlsxSink, TakesNoTextForAFormulaOrMarkup) {
  const std::string sheet =
      sheet_of("'name'", "name,time_ms\n=1+1,1\n<r><t>a</t></r>,1\n_x0041_,1\n");
  EXPECT_THAT(sheet, HasSubstr("<t>=1+1</t>"));
  EXPECT_THAT(sheet, Not(ContainsRegex("<f>|<t>a</t>")));
  EXPECT_THAT(sheet, HasSubstr("<t>_x005F_x0041_</t>"));
}

TEST(XlsxSink, HasASheetForEachInput) {
  const Folder folder;
  const std::string stages = stage("csv_parser", "id = 'Calls'") + stage("aggregate", "id = 'Sum'");
  const auto run = [&](const std::string& keys) {
    folder.write("p.toml", stages + stage("xlsx_sink",
                                          "from = ['Sum', 'Calls']\npath = 'out.xlsx'\n" + keys));
    return folder.perfhost({"run", "p.toml", "-"}, "op,time_ms\nadd,1\nadd,2\n");
  };
  ASSERT_EQ(run("").status, 0);
  EXPECT_THAT(member(folder, "workbook"), ContainsRegex(R"(name="Sum".*name="Calls")"));
  EXPECT_THAT(member(folder, "worksheets/sheet1"), Not(HasSubstr(R"(<row r="3")")));
  EXPECT_THAT(member(folder, "worksheets/sheet2"), HasSubstr(R"(<row r="3")"));
  ASSERT_EQ(run("sheets = ['a/b', 'A/B']").status, 0);
  EXPECT_THAT(member(folder, "workbook"), ContainsRegex(R"(name="a_b".*name="A_B 2")"));
  EXPECT_THAT(run("sheets = ['one']").err, HasSubstr("1 name for 2 inputs"));
}

}  // namespace perfhost::test::xlsx_sink_test
