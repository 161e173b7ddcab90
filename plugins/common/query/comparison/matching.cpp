#include "common/query/comparison/matching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <perfhost/model/operations.hpp>
#include <unordered_map>

#include "common/base/interner.hpp"

namespace perfhost::comparison {
namespace {

// Pairs items of two lists in rounds, each with a looser key than the last.
class Pairing {
 public:
  Pairing(const std::vector<Layers>& before, const std::vector<Layers>& after)
      : after_(after), is_taken_(after.size()) {
    for (const Layers& item : before) matches_.push_back({item, {}});
  }

  // Free items whose first layers have equal keys pair up in order.
  void pair_by(const KeyOf& key_of) {
    std::unordered_map<std::string, std::vector<std::size_t>> waiting;
    for (std::size_t i = after_.size(); i-- > 0;) {
      if (!is_taken_[i]) waiting[key_of(*after_[i].front())].push_back(i);
    }
    for (Match& match : matches_) {
      if (!match.after.empty()) continue;
      std::vector<std::size_t>& queue = waiting[key_of(*match.before.front())];
      if (queue.empty()) continue;
      match.after = after_[queue.back()];
      is_taken_[queue.back()] = true;
      queue.pop_back();
    }
  }

  std::vector<Match> finish() {
    for (std::size_t i = 0; i < after_.size(); ++i) {
      if (!is_taken_[i]) matches_.push_back({{}, after_[i]});
    }
    return std::move(matches_);
  }

 private:
  const std::vector<Layers>& after_;
  std::vector<bool> is_taken_;
  std::vector<Match> matches_;
};

// Where one side has summed up the layers of a key, the other side's must be summed up too.
struct KeyUse {
  std::array<std::size_t, 2> layers{};
  bool is_summed = false;

  bool needs_pooling() const {
    return is_summed && layers[0] > 0 && layers[1] > 0 && layers[0] != layers[1];
  }
};

/// With `reorders`, those go there instead.
std::vector<Layers> items_of(const Layers& layers, const KeyOf& key_of,
                             const std::unordered_map<std::string, KeyUse>& uses,
                             Layers* reorders) {
  std::vector<Layers> items;
  std::unordered_map<std::string, std::size_t> pools;
  for (const Layer* layer : layers) {
    if (reorders != nullptr && layer->op == model::op::reorder) {
      reorders->push_back(layer);
      continue;
    }
    const std::string key = key_of(*layer);
    const std::size_t item = uses.at(key).needs_pooling()
                                 ? pools.try_emplace(key, items.size()).first->second
                                 : items.size();
    if (item == items.size()) items.emplace_back();
    items[item].push_back(layer);
  }
  return items;
}

}  // namespace

bool Match::is_reorder() const { return either().op == model::op::reorder; }

KeyOf key_for(const Match& parts) {
  if (!parts.either().key.empty()) return &Layer::key;
  const bool across_libraries =
      parts.is_pair() && parts.before.front()->library != parts.after.front()->library;
  return [across_libraries](const Layer& layer) {
    const std::string direction = layer.direction.empty() ? "forward" : layer.direction;
    const bool is_product = layer.op == model::op::matmul || layer.op == model::op::inner_product;
    if (across_libraries && is_product && layer.m && layer.n && layer.k) {
      const double rows =
          static_cast<double>(layer.batch.value_or(1)) * static_cast<double>(*layer.m);
      return fmt::format("{}\n{}x{}x{}", direction, rows, *layer.k, *layer.n);
    }
    return fmt::format("{}\n{}\n{}", direction, layer.op,
                       layer.shape.empty() ? layer.name : layer.shape);
  };
}

std::vector<Match> match_layers(const Match& parts, Reorders treatment) {
  const KeyOf key_of = key_for(parts);
  std::unordered_map<std::string, KeyUse> uses;
  for (const std::size_t side : {0, 1}) {
    for (const Layer* layer : side == 0 ? parts.before : parts.after) {
      KeyUse& use = uses[key_of(*layer)];
      ++use.layers[side];
      use.is_summed = use.is_summed || layer->calls_per_iteration() > 1;
    }
  }
  Match reorders;
  const bool as_one = treatment == Reorders::as_one;
  const std::vector<Layers> before =
      items_of(parts.before, key_of, uses, as_one ? &reorders.before : nullptr);
  const std::vector<Layers> after =
      items_of(parts.after, key_of, uses, as_one ? &reorders.after : nullptr);

  // Order decides only among layers that no module, name or problem of the log's own tells apart.
  const auto close_key = [&](const Layer& layer) {
    return key_of(layer) + '\n' + (layer.problem.empty() ? layer.name : layer.problem);
  };
  Pairing pairing(before, after);
  pairing.pair_by([&](const Layer& layer) { return close_key(layer) + '\n' + layer.module; });
  pairing.pair_by(close_key);
  pairing.pair_by(key_of);
  std::vector<Match> matches = pairing.finish();
  if (!reorders.before.empty() || !reorders.after.empty()) matches.push_back(std::move(reorders));
  return matches;
}

std::vector<Match> match_keys(const Match& parts, const KeyOf& key_of) {
  Interner<Match> matches;
  for (const auto side : {&Match::before, &Match::after}) {
    for (const Layer* layer : parts.*side)
      (matches[matches.intern(key_of(*layer), [] { return Match(); })].*side).push_back(layer);
  }
  return {matches.begin(), matches.end()};
}

std::vector<Match> match_kernels(const Match& parts) {
  return match_keys(parts, [key_of = key_for(parts)](const Layer& layer) {
    return layer.op == model::op::reorder ? std::string() : key_of(layer);
  });
}

}  // namespace perfhost::comparison
