#include "common/query/expression/expression.hpp"

#include "support/run.hpp"

namespace perfhost::test::expression_test {

const Schema schema{{"op", Type::text},
                    {"calls", Type::integer},
                    {"time_ms", Type::real},
                    {"unknown", Type::real},
                    {"odd `name`", Type::integer}};

expression::Expression compiled(std::string_view text) { return {{text, "where"}, text, schema}; }

Column column_of(Type type, const std::vector<Value>& values) {
  ColumnBuilder column(type);
  for (const Value& value : values) column.append(value);
  return column.finish();
}

/// Three records of two kernels.
Batch records() {
  using namespace std::string_view_literals;
  Batch batch(Keys({0, 1, 0}), 2);
  batch.set(0, column_of(Type::text, {Value("matmul"sv), Value()}), perfhost::Table::kernels);
  batch.set(1, repeat(Value(std::int64_t{4}), 2), perfhost::Table::kernels);
  batch.set(2, column_of(Type::real, {Value(0.5), Value(2.0), Value()}));
  batch.set(4, repeat(Value(std::int64_t{7}), 3));
  return batch;
}

Words results(std::string_view text, const Batch& batch) {
  const auto expression = compiled(text);
  const Column column = expression.evaluate(batch.select(expression.reads()));
  Words shown;
  for (std::size_t row = 0; row < batch.rows(); ++row) {
    shown.push_back(column.is_null(row) ? "null" : to_string(column.value(row)));
  }
  return shown;
}

void expect_values(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, expected] : cases)
    EXPECT_EQ(results(text, records())[0], expected) << text;
}

std::string error_of(std::string_view text) {
  try {
    compiled(text);
  } catch (const OptionError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Expression, FollowsTheUsualPrecedence) {
  expect_values({{"1 + 2 * 3", "7"},
                 {"(1 + 2) * 3", "9"},
                 {"10 - 4 - 3", "3"},
                 {"7 / 2", "3.5"},
                 {"-7 % 3", "-1"},
                 {"7.5 % 2", "1.5"},
                 {"- -calls", "4"},
                 {"1e3 + .5 + 25e-2", "1000.75"},
                 {"true or false and false", "true"},
                 {"not 1 > 2 AND calls == 4.0", "true"},
                 {"'ab' < 'b'", "true"},
                 {"`odd ``name``` + 1", "8"},
                 {"'it''s'", "it's"}});
}

TEST(Expression, SpreadsNullAsSqlDoes) {
  expect_values({{"unknown + 1", "null"},
                 {"unknown > 1", "null"},
                 {"not unknown > 1", "null"},
                 {"unknown > 1 and false", "false"},
                 {"unknown > 1 and true", "null"},
                 {"unknown > 1 or true", "true"},
                 {"1 in [2, unknown]", "null"},
                 {"1 in [unknown, 1]", "true"},
                 {"op not in ['reorder', 'sum']", "true"},
                 {"unknown in []", "false"},
                 {"unknown is null and op is not null and is_null(null)", "true"},
                 {"coalesce(unknown, absent?, calls)", "4"},
                 {"if(unknown > 1, 'a', 'b')", "b"},
                 {"if(false, 1, calls > 3, 2.5, 3)", "2.5"},
                 {"if(false, 1)", "null"},
                 {"null_if(calls, 4)", "null"},
                 {"max(1, unknown)", "null"},
                 {"concat('a', unknown)", "null"}});
}

TEST(Expression, GivesNullForWhatHasNoAnswer) {
  for (const char* text :
       {"1 / 0", "1 % 0", "1.5 % 0", "sqrt(-1)", "log(0)", "1e308 * 10", "9223372036854775807 + 1",
        "4294967296 * 4294967296", "abs(-9223372036854775807 - 1)", "int(1e19)", "int('4x')",
        "float('nan')"}) {
    EXPECT_EQ(results(text, records())[0], "null") << text;
  }
  expect_values({{"(-9223372036854775807 - 1) % -1", "0"}});
}

TEST(Expression, RoundsAndConvertsNumbers) {
  expect_values({{"round(2.5) + round(-0.5)", "2"},
                 {"round(1234.5678, 2)", "1234.57"},
                 {"round(1250, -2)", "1300"},
                 {"round(1e300, 200) == 1e300", "true"},
                 {"floor(-1.5) * ceil(1.2)", "-4"},
                 {"pow(2, 10) + sqrt(9) + log2(8) + log10(100) + log(exp(0))", "1032"},
                 {"min(3, 1.5, 2) + max(1, 2)", "3.5"},
                 {"int(-2.9) + int(' 12 ') + int(true)", "11"},
                 {"int('9007199254740993')", "9007199254740993"},
                 {"float('1e-3')", "0.001"},
                 {"fixed(1.005, 2)", "1.00"},
                 {"significant(1234567, 3)", "1.23e+06"},
                 {"concat(op, ':', calls, ':', time_ms, ':', true)", "matmul:4:0.5:true"}});
}

TEST(Expression, WorksOnTextByCharacter) {
  expect_values(
      {{"length('naïve')", "5"},
       {"substr('naïve', 3, 2)", "ïv"},
       {"substr('naïve', -2)", "ve"},
       {"substr('abc', 9)", ""},
       {"upper(lower(trim(' Ab ')))", "AB"},
       {"contains(op, 'tmu') and starts_with(op, 'mat') and not ends_with(op, 'x')", "true"},
       {"replace('a::b::c', '::', '/')", "a/b/c"},
       {"replace('abc', '', 'x')", "abc"},
       {"split_part('jit:avx2:x', ':', 2)", "avx2"},
       {"split_part('jit:avx2:x', ':', -1)", "x"},
       {"split_part('jit', ':', 2)", "null"},
       {"short_shape('mb1_ic3oc8_ih9oh5kh3sh2dh0ph1_iw9ow5kw3sw2dw0pw1')", "ic3oc8ih9kh3sh2"},
       {"short_shape('mb2ic3_ih9oh7kh3sh1dh0ph0_iw8ow3kw3sw1dw1pw-1')", "mb2ic3ih9kh3iw8kw3dw1"},
       {"short_shape('4x8:8x2')", "4x8:8x2"},
       {"matches(op, '^(conv|mat)')", "true"},
       {R"(extract('mb1_ic64oc32', 'oc(\d+)'))", "32"},
       {R"(extract('mb1', '\d'))", "1"},
       {"extract('mb1', 'oc')", "null"},
       {R"(replace_regex('layer12.conv3', '(\d)+', '<\1>'))", "layer<2>.conv<3>"}});
}

TEST(Expression, MixesKernelAndCallColumnsAsAFlatBatchDoes) {
  const char* text = "if(op == 'matmul', calls, 10) * time_ms";
  EXPECT_THAT(results(text, records()), ElementsAre("2", "20", "null"));
  EXPECT_THAT(results(text, records().flatten()), ElementsAre("2", "20", "null"));
}

TEST(Expression, RunsOncePerKernelOnKernelColumns) {
  const auto expression = compiled("concat(op, calls)");
  const auto result = expression.evaluate_stored(records().select(expression.reads()));
  EXPECT_EQ(result.table, perfhost::Table::kernels);
  EXPECT_EQ(result.column.size(), 2U);
}

TEST(Expression, PutsACaretUnderTheFault) {
  EXPECT_THAT(error_of("op == 'é' and tme > 1"), HasSubstr("\n  op == 'é' and tme > 1"
                                                           "\n                ^~~"));
  EXPECT_THAT(error_of("calls +"), HasSubstr("\n  calls +"
                                             "\n         ^"));
  EXPECT_THAT(error_of("calls >\n\t'\x1b'"), HasSubstr("\n  calls >  '\\x1b'"
                                                       "\n           ^~~~~~"));
}

TEST(Expression, SaysWhatToWriteInstead) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"op = 'sum'", "write '=='"},
      {"op == \"sum\"", "single quotes"},
      {"op == sum", "'sum' is not a column"},
      {"true && false", "write 'and'"},
      {"op == null", "'is null'"},
      {"1 < calls < 9", "do not chain"},
      {"op + 'x'", "concat"},
      {"op > 3", "cannot mix text with int"},
      {"if(calls, 1, 2)", "needs a condition"},
      {"round(1, 2, 3)", "takes 1 or 2 arguments, not 3"},
      {"sqr(2)", "sqrt"},
      {"time_ms > 10ms", "'10ms' is not a number"},
      {"matches(op, '(')", "bad regular expression"},
      {"matches(op, op)", "text in quotes"},
      {R"(replace_regex(op, 'a', '\1'))", "bad regular expression"},
      {"op in ('a')", "expected '['"},
      {"'open", "never closed"},
      {"(1", "expected ')' at the end"},
      {"1 2", "expected an operator"},
      {"", "expected a value"}};
  for (const auto& [text, expected] : cases)
    EXPECT_THAT(error_of(text), HasSubstr(expected)) << text;
}

TEST(Expression, LimitsNestingButNotLength) {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '(') + "1" + std::string(depth, ')');
  };
  EXPECT_EQ(error_of(nested(100)), "no error");
  EXPECT_THAT(error_of(nested(101)), HasSubstr("more than 100 levels"));
  const std::string error = error_of(std::string(100000, '-') + "1");
  EXPECT_THAT(error, HasSubstr("more than 100 levels"));
  EXPECT_LT(error.size(), 400U);

  std::string chain = "0";
  for (int i = 0; i < 20000; ++i) chain += "+1";
  expect_values({{chain, "20000"}});
}

TEST(Expression, RefusesTextThatGrowsWithoutBound) {
  const std::string many = "'" + std::string(300, 'a') + "'";
  const std::string text = "replace(replace(" + many + ", 'a', " + many + "), 'a', " + many + ")";
  EXPECT_THROW(results(text, records()), Error);
}

}  // namespace perfhost::test::expression_test
