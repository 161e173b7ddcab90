#include <rapidcheck.h>

#include <bit>
#include <perfhost/detail/arrow.hpp>
#include <perfhost/hash.hpp>
#include <set>

#include "support/run.hpp"

namespace perfhost::test::values_test {

TEST(Numbers, AreReadAsStrtodReadsThem) {
  EXPECT_TRUE(rc::check([](std::uint32_t whole, std::uint32_t fraction, std::uint8_t zeros) {
    const std::string text =
        std::to_string(whole) + '.' + std::string(zeros % 8, '0') + std::to_string(fraction);
    RC_ASSERT(to_double(text) == std::strtod(text.c_str(), nullptr));
  }));
  EXPECT_EQ(to_double("-1.5e-05"), -1.5e-05);
  for (const char* text : {"", ".", "1.2.3", "1,5", " 1", "1x", "1e999"})
    EXPECT_FALSE(to_double(text)) << text;
  EXPECT_FALSE(to_int("9223372036854775808"));
}

TEST(Numbers, AreWrittenSoThatTheyReadBackAndCountsHaveNoExponent) {
  EXPECT_TRUE(rc::check([](std::uint32_t high, std::uint32_t low) {
    const auto value = std::bit_cast<double>(mix(high, low));
    RC_PRE(std::isfinite(value));
    RC_ASSERT(std::strtod(to_string(Value(value)).c_str(), nullptr) == value);
  }));
  EXPECT_EQ(to_string(Value(562949953421312.0)), "562949953421312");
  EXPECT_EQ(to_string(Value(1e20)), "100000000000000000000");
  EXPECT_EQ(to_string(Value(0.00001)), "0.00001");
}

TEST(Text, Utf8IsCheckedAsTheRfcSays) {
  for (const char* valid : {"plain", "é", "\xe2\x82\xac", "\xf4\x8f\xbf\xbf"})
    EXPECT_TRUE(is_utf8(valid));
  for (const char* invalid :
       {"\xc0\x80", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "12345678\xe2\x82"}) {
    EXPECT_FALSE(is_utf8(invalid));
    EXPECT_TRUE(is_utf8(to_utf8(invalid)));
  }
}

TEST(Text, OnlyAsciiCapitalsAreLowered) {
  EXPECT_EQ(to_lower("@AZ[`az{É: Problem-Sizes, TotalFlops"),
            "@az[`az{É: problem-sizes, totalflops");
}

TEST(Columns, MendEachTextByItself) {
  ColumnBuilder builder(Type::text);
  for (const char* text : {"\xC3", "\xA9", "é", "caf\xE9"}) {  // the first two would make an é
    builder.append_text(text);
    builder.append_null();
  }
  const Column column = builder.finish();
  Words texts;
  for (std::size_t row = 0; row < column.size(); ++row)
    texts.push_back(to_string(column.value(row)));
  EXPECT_THAT(texts, ElementsAre("Ã", "", "©", "", "é", "", "café", ""));
}

TEST(Hash, TellsApartTextsThatDifferInOneByte) {
  std::set<std::uint64_t> hashes;
  std::size_t texts = 0;
  for (std::size_t size = 1; size <= 100; ++size) {
    for (std::size_t at = 0; at < size; ++at, ++texts)
      hashes.insert(hash(std::string(size, 'a').replace(at, 1, "b")));
  }
  EXPECT_EQ(hashes.size(), texts);
}

template <class T>
bool survives_the_abi(Type type) {
  return rc::check([&](const std::vector<std::pair<bool, T>>& cells) {
    ColumnBuilder builder(type);
    for (const auto& [is_null, value] : cells) builder.append(is_null ? Value() : Value(value));
    detail::ExportedBatch exported(Batch(cells.size(), {builder.finish()}));
    const Batch imported = detail::import_batch(*exported.get());
    for (std::size_t row = 0; row < cells.size(); ++row) {
      RC_ASSERT(imported[0].is_null(row) == cells[row].first);
      RC_ASSERT(cells[row].first ||
                to_string(imported[0].value(row)) == to_utf8(to_string(Value(cells[row].second))));
    }
  });
}

TEST(Columns, KeepValuesAndNullsAcrossTheAbi) {
  EXPECT_TRUE(survives_the_abi<bool>(Type::boolean));
  EXPECT_TRUE(survives_the_abi<std::int64_t>(Type::integer));
  EXPECT_TRUE(survives_the_abi<double>(Type::real));
  EXPECT_TRUE(survives_the_abi<std::string>(Type::text));
}

TEST(Batches, KeepOnlyTheKernelsThatTheirRecordsUse) {
  ColumnBuilder names(Type::text);
  for (const char* name : {"a", "b", "c"}) names.append_text(name);
  Batch batch(Keys({0, 1, 2, 1, 2}), 3);
  batch.set(0, names.finish(), perfhost::Table::kernels);
  const Batch taken = batch.filter([](std::size_t row) { return row >= 2; });
  EXPECT_EQ(taken.kernels(), 2);
  const Batch flat = taken.flatten();
  EXPECT_EQ(std::string(flat[0].text(0)).append(flat[0].text(1)).append(flat[0].text(2)), "cbc");
}

}  // namespace perfhost::test::values_test
