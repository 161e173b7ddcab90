#include "common/model/attention.hpp"

#include <gtest/gtest.h>

#include <set>

namespace perfhost::test::attention_test {

struct Counted {
  double pairs = 0;
  std::set<std::int64_t> keys;
};

Counted by_brute_force(const model::Mask& mask, std::int64_t queries, std::int64_t keys) {
  Counted counted;
  for (std::int64_t query = 0; query < queries; ++query) {
    for (std::int64_t key = 0; key < keys; ++key) {
      const std::int64_t ahead = key - query - (mask.is_bottom_right ? keys - queries : 0);
      if ((mask.is_causal && ahead > 0) || (mask.window_left && -ahead > *mask.window_left) ||
          (mask.window_right && ahead > *mask.window_right))
        continue;
      ++counted.pairs;
      counted.keys.insert(key);
    }
  }
  return counted;
}

TEST(AttentionMask, LeavesThePairsThatAWrittenOutMaskHas) {
  const std::optional<std::int64_t> windows[]{std::nullopt, 0, 2, 50};
  std::vector<model::Mask> masks;
  for (const int kind : {0, 1, 2, 3}) {
    for (const auto left : windows) {
      for (const auto right : windows) masks.push_back({kind % 2 == 1, kind >= 2, left, right});
    }
  }
  for (const model::Mask& mask : masks) {
    const model::Mask read = model::Mask::parse(mask.text());
    for (std::int64_t queries = 1; queries <= 7; ++queries) {
      for (std::int64_t keys = 1; keys <= 7; ++keys) {
        const Counted expected = by_brute_force(mask, queries, keys);
        ASSERT_EQ(read.pairs(queries, keys), expected.pairs)
            << mask.text() << ' ' << queries << 'x' << keys;
        ASSERT_EQ(read.keys_seen(queries, keys), std::ssize(expected.keys))
            << mask.text() << ' ' << queries << 'x' << keys;
      }
    }
  }
}

}  // namespace perfhost::test::attention_test
