#include "matching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <perfhost/model/operations.hpp>
#include <unordered_map>

namespace perfhost::compare {
namespace {

using profile::Layer;
using profile::Part;

// Pairs items of two lists in rounds, each with a looser key than the last.
class Pairing {
 public:
  Pairing(const std::vector<Part>& before, const std::vector<Part>& after)
      : after_(after), is_taken_(after.size()) {
    for (const Part& item : before) matches_.push_back({item, {}});
  }

  // Free items whose first layers have equal keys pair up in order.
  void pair_by(const KeyOf& key_of) {
    std::unordered_map<std::string, std::vector<std::size_t>> waiting;
    for (std::size_t i = after_.size(); i-- > 0;) {
      if (!is_taken_[i]) waiting[key_of(*after_[i].front(), 1)].push_back(i);
    }
    for (std::size_t i = 0; i < matches_.size(); ++i) {
      if (!matches_[i].after.empty()) continue;
      std::vector<std::size_t>& queue = waiting[key_of(*matches_[i].before.front(), 0)];
      if (queue.empty()) continue;
      pair(i, queue.back());
      queue.pop_back();
    }
  }

  void pair(std::size_t before, std::size_t after) {
    matches_[before].after = after_[after];
    is_taken_[after] = true;
  }

  bool has_pair() const {
    return std::find(is_taken_.begin(), is_taken_.end(), true) != is_taken_.end();
  }

  std::vector<Match> finish() {
    for (std::size_t i = 0; i < after_.size(); ++i) {
      if (!is_taken_[i]) matches_.push_back({{}, after_[i]});
    }
    return std::move(matches_);
  }

 private:
  const std::vector<Part>& after_;
  std::vector<bool> is_taken_;
  std::vector<Match> matches_;
};

void pair_most_alike(Pairing& pairing, const std::vector<Part>& before,
                     const std::vector<Part>& after) {
  constexpr std::size_t max_tried = 16;
  std::optional<std::pair<std::size_t, std::size_t>> best;
  std::ptrdiff_t best_overlap = -1;
  for (std::size_t i = 0; i < std::min(before.size(), max_tried); ++i) {
    for (std::size_t j = 0; j < std::min(after.size(), max_tried); ++j) {
      if (before[i].front()->event != after[j].front()->event) continue;
      const Match parts{before[i], after[j]};
      const auto layers = match_layers(parts, default_key(parts));
      const auto shared = std::count_if(layers.begin(), layers.end(), std::mem_fn(&Match::is_pair));
      if (shared <= best_overlap) continue;
      best_overlap = shared;
      best = {i, j};
    }
  }
  if (best) pairing.pair(best->first, best->second);
}

// Where one side has summed up the layers of a key, the other side's must be summed up too.
struct KeyUse {
  std::array<std::size_t, 2> layers{};
  bool is_summed = false;

  bool needs_pooling() const {
    return is_summed && layers[0] > 0 && layers[1] > 0 && layers[0] != layers[1];
  }
};

std::vector<Part> items_of(const Part& layers, std::size_t side, const KeyOf& key_of,
                           const std::unordered_map<std::string, KeyUse>& uses, Part& reorders) {
  std::vector<Part> items;
  std::unordered_map<std::string, std::size_t> pools;
  for (const Layer* layer : layers) {
    if (layer->op == model::op::reorder) {
      reorders.push_back(layer);
      continue;
    }
    const std::string key = key_of(*layer, side);
    const std::size_t item = uses.at(key).needs_pooling()
                                 ? pools.try_emplace(key, items.size()).first->second
                                 : items.size();
    if (item == items.size()) items.emplace_back();
    items[item].push_back(layer);
  }
  return items;
}

}  // namespace

std::vector<Match> match_parts(const std::vector<Part>& before, const std::vector<Part>& after) {
  Pairing pairing(before, after);
  pairing.pair_by([](const Layer& layer, std::size_t /*side*/) {
    const std::string file = layer.source.substr(layer.source.rfind('/') + 1);
    return fmt::format("{}\n{}\n{}", layer.scope, layer.event, file);
  });
  pairing.pair_by(
      [](const Layer& layer, std::size_t /*side*/) { return layer.scope + '\n' + layer.event; });
  if (!pairing.has_pair()) pair_most_alike(pairing, before, after);
  return pairing.finish();
}

KeyOf default_key(const Match& parts) {
  const bool across_libraries =
      parts.is_pair() && parts.before.front()->library != parts.after.front()->library;
  return [across_libraries](const Layer& layer, std::size_t /*side*/) {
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

std::vector<Match> match_layers(const Match& parts, const KeyOf& key_of) {
  std::unordered_map<std::string, KeyUse> uses;
  for (const std::size_t side : {0, 1}) {
    for (const Layer* layer : side == 0 ? parts.before : parts.after) {
      KeyUse& use = uses[key_of(*layer, side)];
      ++use.layers[side];
      use.is_summed = use.is_summed || layer->calls_per_iteration() > 1;
    }
  }
  Match reorders;
  const std::vector<Part> before = items_of(parts.before, 0, key_of, uses, reorders.before);
  const std::vector<Part> after = items_of(parts.after, 1, key_of, uses, reorders.after);

  // Order decides only among layers that neither a name nor the log's own problem tells apart.
  Pairing pairing(before, after);
  pairing.pair_by([&](const Layer& layer, std::size_t side) {
    return key_of(layer, side) + '\n' + (layer.problem.empty() ? layer.name : layer.problem);
  });
  pairing.pair_by(key_of);
  std::vector<Match> matches = pairing.finish();
  if (!reorders.before.empty() || !reorders.after.empty()) matches.push_back(std::move(reorders));
  return matches;
}

}  // namespace perfhost::compare
