#include "largest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <perfhost/model/category.hpp>
#include <perfhost/model/operations.hpp>

#include "common/base/text.hpp"

namespace perfhost::compare {
namespace {

using comparison::Layer;
using comparison::Layers;
using comparison::Match;
using model::Category;

bool is_a(const Layer& layer, Category category) { return layer.category == name_of(category); }

bool has_a(const Layers& layers, Category category) {
  return std::ranges::any_of(layers, [&](const Layer* layer) { return is_a(*layer, category); });
}

/// Names the kinds of work that can stand in for each other, given what is on one side only.
comparison::KeyOf families_among(const Match& lone) {
  const bool before_fuses = has_a(lone.before, Category::attention);
  const bool attention_is_fused = before_fuses != has_a(lone.after, Category::attention);
  const bool with_products =
      attention_is_fused && !has_a(before_fuses ? lone.before : lone.after, Category::matmul);
  return [=](const Layer& layer) -> std::string {
    if ((attention_is_fused && layer.op == model::op::softmax) ||
        (with_products && is_a(layer, Category::matmul)))
      return std::string(name_of(Category::attention));
    for (const Category fusable :
         {Category::elementwise, Category::reduction, Category::normalization}) {
      if (is_a(layer, fusable)) return "pointwise";
    }
    return layer.category;
  };
}

/// "24 matmul, 12 softmax": the calls of the heaviest operations.
std::string calls_by_op(const Layers& layers, double scale) {
  constexpr std::size_t most = 3;
  std::vector<Match> ops = comparison::match_keys({layers, {}}, &Layer::op);
  std::ranges::stable_sort(ops, std::greater(),
                           [](const Match& op) { return comparison::measure(op.before).best_ms; });
  std::string text;
  for (std::size_t i = 0; i < std::min(ops.size(), most); ++i)
    append_item(text, ", ",
                fmt::format("{:.4g} {}", comparison::measure(ops[i].before, scale).calls,
                            ops[i].either().op));
  return ops.size() > most ? text + " and more" : text;
}

Row replacement_row(const Judgement& whole, const Match& family, const Rules& rules) {
  Row row = group_row(whole, family, rules);
  row.label = fmt::format("{} -> {}", calls_by_op(family.before, whole.basis.before_scale),
                          calls_by_op(family.after, whole.basis.after_scale));
  row.remark = "only one run has each of these layers";
  return row;
}

}  // namespace

std::vector<Row> rolled_up(const Judgement& whole, const Rules& rules) {
  std::vector<Row> rows;
  for (const Match& group : comparison::match_keys(whole.layers, &Layer::group)) {
    const std::string values = join_nonempty(split(group.either().group, Layer::separator), " ");
    rows.emplace_back(group_row(whole, group, rules)).label = values.empty() ? "(none)" : values;
  }
  return rows;
}

std::vector<Row> kernel_rows(const Judgement& whole, const Rules& rules) {
  std::vector<Row> rows;
  Match lone;
  for (const Match& kernel : comparison::match_kernels(whole.layers)) {
    if (kernel.is_pair() || kernel.is_reorder()) {
      rows.push_back(group_row(whole, kernel, rules));
      continue;
    }
    lone.before.insert(lone.before.end(), kernel.before.begin(), kernel.before.end());
    lone.after.insert(lone.after.end(), kernel.after.begin(), kernel.after.end());
  }
  const comparison::KeyOf family_of = families_among(lone);
  const comparison::KeyOf key_of = comparison::key_for(whole.layers);
  for (const Match& family : comparison::match_keys(lone, family_of)) {
    // The user's own keys say what matches.
    if (family.is_pair() && family.either().key.empty() &&
        !is_a(family.either(), Category::other)) {
      rows.push_back(replacement_row(whole, family, rules));
      continue;
    }
    for (const Match& kernel : comparison::match_keys(family, key_of))
      rows.push_back(group_row(whole, kernel, rules));
  }
  return rows;
}

std::vector<Row> keep_largest(std::vector<Row>& rows, std::size_t count) {
  std::ranges::stable_sort(rows, std::greater(),
                           [](const Row& row) { return std::fabs(row.delta_ms.value_or(0)); });
  if (count == 0 || rows.size() <= count) return {};
  const auto first = rows.begin() + static_cast<std::ptrdiff_t>(count);
  std::vector<Row> others(std::make_move_iterator(first), std::make_move_iterator(rows.end()));
  rows.resize(count);
  return others;
}

Row rest_row(const std::vector<Row>& rows) {
  Row rest{.source = rows.front().source,
           .scope = rows.front().scope,
           .event = rows.front().event,
           .op = "rest",
           .before_source = rows.front().before_source,
           .after_source = rows.front().after_source,
           .label = fmt::format("{} more", rows.size())};
  const auto add = [](std::optional<double>& sum, std::optional<double> ms,
                      std::optional<double> calls) {
    if (ms) sum = sum.value_or(0) + (*ms * calls.value_or(1));
  };
  for (const Row& row : rows) {
    add(rest.before_ms, row.before_ms, row.before_calls);
    add(rest.after_ms, row.after_ms, row.after_calls);
    add(rest.delta_ms, row.delta_ms, 1);
  }
  return rest;
}

}  // namespace perfhost::compare
