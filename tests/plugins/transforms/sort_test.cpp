#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "support/run.hpp"

namespace perfhost::test::sort_test {

Result sorted(const std::string& options) {
  return run_on_text(stage("csv_parser") + stage("sort", options),
                     "name,scope,time_ms\na,host,1\nb,device,\nc,host,3\nd,device,1\ne,host,1\n");
}

TEST(Sort, IsStableWithNullsLastInBothDirections) {
  EXPECT_THAT(sorted("by = ['time_ms']").csv().column("name"),
              ElementsAre("a", "d", "e", "c", "b"));
  EXPECT_THAT(sorted("by = ['-time_ms', '-absent?']").csv().column("name"),
              ElementsAre("c", "a", "d", "e", "b"));
}

TEST(Sort, CanKeepTheRestOrTheOrder) {
  const auto names = [](const std::string& keys) {
    return sorted("by = ['-time_ms']\nlimit = 2\n" + keys).csv().column("name");
  };
  EXPECT_THAT(names("keep_rest = true"), ElementsAre("c", "a", "b", "d", "e"));
  EXPECT_THAT(names("keep_order = true"), ElementsAre("a", "c"));
}

TEST(Sort, LimitsEachGroupOfWithin) {
  EXPECT_THAT(sorted("by = ['-time_ms']\nwithin = ['scope']\nlimit = 2").csv().column("name"),
              ElementsAre("c", "a", "d", "b"));
}

TEST(Sort, TakesALimitAlone) {
  EXPECT_THAT(sorted("limit = 2").csv().column("name"), ElementsAre("a", "b"));
  EXPECT_EQ(sorted("limit = 0").csv().size(), 0U);
}

TEST(Sort, RefusesNothingToDoAndANegativeLimit) {
  EXPECT_EQ(sorted("").status, 2);
  EXPECT_EQ(sorted("limit = -1").status, 2);
  EXPECT_EQ(sorted("by = ['-absent']").status, 2);
}

TEST(Sort, KeepsTheRightRecordsWhileItLetsGoOfOthers) {
  std::vector<int> ids(60000);
  std::iota(ids.begin(), ids.end(), 0);
  const auto weight = [](int id) { return (id * 7919 % 1000) + (id / 100); };
  std::string csv = "id,part,weight\n";
  for (const int id : ids) {
    csv +=
        std::to_string(id) + ',' + std::to_string(id % 3) + ',' + std::to_string(weight(id)) + '\n';
  }
  std::ranges::stable_sort(ids, {}, [&](int id) { return std::pair(id % 3, -weight(id)); });
  Words expected;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (i % 20000 < 50) expected.push_back(std::to_string(ids[i]));
  }
  const Folder folder;
  folder.write("p.toml", stage("csv_parser") +
                             stage("sort", "by = ['-weight']\nwithin = ['part']\nlimit = 50") +
                             stage("csv_sink", "columns = ['id']"));
  const Result result = folder.perfhost({"run", "p.toml", folder.write("in.csv", csv)}, {},
                                        {"PERFHOST_CHUNK_BYTES=20000"});
  EXPECT_EQ(result.csv().column("id"), expected);
}

TEST(Sort, OrdersTextAndBreaksTiesAcrossBatches) {
  std::vector<std::tuple<double, std::string, int>> rows;
  std::string csv = "weight,label,id\n";
  for (int id = 0; id < 40000; ++id) {
    const auto& [weight, label, same] =
        rows.emplace_back((id * 7919 % 50) + 0.5, "a long start " + std::to_string(id % 7), id);
    csv += fmt::format("{},{},{}\n", weight, label, id);
  }
  std::ranges::sort(rows);
  std::string expected = "weight,label,id\n";
  for (const auto& [weight, label, id] : rows)
    expected += fmt::format("{},{},{}\n", weight, label, id);
  const Folder folder;
  folder.write("p.toml", stage("csv_parser") + stage("sort", "by = ['weight', 'label']") +
                             stage("csv_sink", "columns = ['weight', 'label', 'id']"));
  const Result result = folder.perfhost({"run", "p.toml", folder.write("in.csv", csv)}, {},
                                        {"PERFHOST_CHUNK_BYTES=20000"});
  EXPECT_TRUE(result.out == expected) << result.err;
}

}  // namespace perfhost::test::sort_test
