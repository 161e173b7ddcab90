// The interval code against versions that look at each moment.
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <bitset>

#include "common/base/sorting.hpp"
#include "common/timeline/intervals.hpp"
#include "common/timeline/lanes.hpp"
#include "common/timeline/launches.hpp"
#include "common/timeline/nesting.hpp"
#include "support/run.hpp"

namespace perfhost::test::timeline_test {

using timeline::Interval;
using Intervals = std::vector<Interval>;

constexpr int horizon = 64;
using Moments = std::bitset<horizon>;

int any_moment() { return *rc::gen::resize(100, rc::gen::inRange(0, horizon)); }

Interval any_interval() {
  const int start = any_moment();
  return {start, std::min(start + (any_moment() / *rc::gen::element(1, 8)), horizon)};
}

Intervals any_intervals() {
  Intervals all(*rc::gen::inRange<std::size_t>(0, 20));
  std::ranges::generate(all, any_interval);
  return all;
}

Intervals in_order(Intervals all) {
  std::ranges::sort(all, {},
                    [](const Interval& one) { return std::pair(one.start_ns, -one.end_ns); });
  return all;
}

Moments moments_of(const Intervals& all) {
  Moments moments;
  for (const auto [start, end] : all) {
    for (std::int64_t at = start; at < end; ++at) moments.set(at);
  }
  return moments;
}

timeline::Union union_of(const Intervals& all) {
  timeline::Union result;
  for (const Interval& one : all) result.add(one);
  return result;
}

bool holds(Interval outer, Interval inner) {
  return outer.start_ns <= inner.start_ns && inner.end_ns <= outer.end_ns;
}
bool overlap(Interval a, Interval b) { return (moments_of({a}) & moments_of({b})).any(); }

RC_GTEST_PROP(Union, HoldsTheMomentsOfItsIntervals, ()) {
  const Intervals all = any_intervals();
  const timeline::Union found = union_of(all);
  RC_ASSERT(moments_of(found.pieces()) == moments_of(all));
  RC_ASSERT(found.length_ns() == static_cast<std::int64_t>(moments_of(all).count()));
  for (std::size_t i = 1; i < found.pieces().size(); ++i) {
    RC_ASSERT(found.pieces()[i - 1].end_ns < found.pieces()[i].start_ns);
  }
}

RC_GTEST_PROP(Union, MeasuresWhatAnotherLacks, ()) {
  const Intervals a = any_intervals();
  const Intervals b = any_intervals();
  const Interval window = any_interval();
  const Moments expected = moments_of(a) & ~moments_of(b) & moments_of({window});
  RC_ASSERT(union_of(a).length_outside_ns(union_of(b), window) ==
            static_cast<std::int64_t>(expected.count()));
}

struct Nested {
  std::vector<std::int64_t> self_ns;
  std::vector<int> parents;
};

Nested nest(const Intervals& all, std::int64_t slack_ns = 0) {
  Nested nested{std::vector<std::int64_t>(all.size())};
  timeline::Nest<int> open;
  const auto close = [&](int span, std::int64_t self_ns) { nested.self_ns[span] = self_ns; };
  for (int i = 0; i < std::ssize(all); ++i) {
    const auto enter = [&](const int* parent) {
      nested.parents.push_back(parent != nullptr ? *parent : -1);
      return i;
    };
    open.enter(all[i].start_ns, all[i].end_ns, slack_ns, enter, close);
  }
  open.close_all(close);
  return nested;
}

RC_GTEST_PROP(Nest, GivesEachMomentToTheInnermostSpan, ()) {
  Intervals all;
  for (const Interval& one : in_order(any_intervals())) {
    const auto crosses = [&](Interval other) { return overlap(other, one) && !holds(other, one); };
    if (one.length_ns() > 0 && std::ranges::none_of(all, crosses)) all.push_back(one);
  }
  const Nested nested = nest(all);
  for (int i = 0; i < std::ssize(all); ++i) {
    const Moments own = moments_of({all[i]}) & ~moments_of({all.begin() + i + 1, all.end()});
    RC_ASSERT(nested.self_ns[i] == static_cast<std::int64_t>(own.count()));
    int parent = i - 1;
    while (parent >= 0 && !holds(all[parent], all[i])) --parent;
    RC_ASSERT(nested.parents[i] == parent);
  }
}

RC_GTEST_PROP(Nest, CountsNoMomentTwiceWhereSpansCross, ()) {
  const Intervals all = in_order(any_intervals());
  std::int64_t total_ns = 0;
  for (const std::int64_t self_ns : nest(all).self_ns) total_ns += self_ns;
  RC_ASSERT(total_ns == static_cast<std::int64_t>(moments_of(all).count()));
}

TEST(Nest, ShortensWhatOutlastsItsParentByTheSlack) {
  EXPECT_THAT(nest({{0, 100}, {10, 30}, {20, 50}, {90, 101}}, 1).self_ns,
              ElementsAre(50, 10, 30, 10));
}

RC_GTEST_PROP(Lanes, HoldNoIntervalsThatCross, (bool may_nest, bool is_sorted)) {
  const Intervals all = is_sorted ? in_order(any_intervals()) : any_intervals();
  const std::int64_t slack_ns = *rc::gen::element(0, 2);
  timeline::Lanes lanes({may_nest, slack_ns});
  std::map<std::size_t, Intervals> placed;
  for (const Interval& one : all) {
    const auto [lane, start_ns] = lanes.place(one);
    RC_ASSERT(start_ns >= one.start_ns && start_ns <= one.start_ns + slack_ns);
    const Interval moved{start_ns, start_ns + one.length_ns()};
    for (const Interval& other : placed[lane]) {
      const bool are_apart = other.end_ns <= moved.start_ns || moved.end_ns <= other.start_ns;
      RC_ASSERT(are_apart || (may_nest && holds(other, moved)));
    }
    placed[lane].push_back(moved);
  }
}

RC_GTEST_PROP(Lanes, AreAsManyAsTheIntervalsAtTheBusiestMoment, ()) {
  Intervals all = in_order(any_intervals());
  std::erase_if(all, [](Interval one) { return one.length_ns() == 0; });
  timeline::Lanes lanes({});
  std::size_t used = 0;
  std::array<std::size_t, horizon> depth{};
  for (const Interval& one : all) {
    used = std::max(used, lanes.place(one).lane + 1);
    for (std::int64_t at = one.start_ns; at < one.end_ns; ++at) ++depth[at];
  }
  RC_ASSERT(used == std::ranges::max(depth));
}

RC_GTEST_PROP(SortRuns, EqualsAStableSort, (const std::vector<std::vector<int>>& runs)) {
  std::vector<std::pair<int, std::size_t>> items;
  for (std::vector<int> run : runs) {
    for (int& key : run) key %= 50;
    std::ranges::sort(run);
    for (const int key : run) items.emplace_back(key, items.size());
  }
  auto expected = items;
  std::ranges::sort(expected);
  sort_runs(items, &std::pair<int, std::size_t>::first);
  RC_ASSERT(items == expected);
}

RC_GTEST_PROP(LaunchIndex, FindsTheOneLauncherOfACorrelation, ()) {
  timeline::LaunchIndex index;
  std::map<std::int64_t, std::vector<Id>> launchers;
  for (int left = any_moment() / 2; left > 0; --left) {
    const int correlation = any_moment() / 2;
    index.add(correlation, launchers[correlation].emplace_back(*rc::gen::element<Id>(1, 2)));
  }
  for (std::int64_t correlation = 0; correlation < horizon; ++correlation) {
    const std::vector<Id>& all = launchers[correlation];
    const bool is_one =
        correlation > 0 && !all.empty() && std::ranges::count(all, all[0]) == std::ssize(all);
    RC_ASSERT(index.find(correlation) == (is_one ? all[0] : no_id));
  }
}

TEST(Interval, KeepsTheFractionOfAClockSince1970) {
  EXPECT_EQ(timeline::interval_of(1.7e12 + 0.25, 0.000001),
            (Interval{1'700'000'000'000'250'000, 1'700'000'000'000'250'001}));
  EXPECT_FALSE(timeline::interval_of(1e300, 1));
  EXPECT_FALSE(timeline::interval_of(0, -1));
}

}  // namespace perfhost::test::timeline_test
