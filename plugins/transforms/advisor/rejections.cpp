#include "rejections.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace perfhost::advisor {
namespace {

std::string kind_key(const profile::Layer& layer) {
  return fmt::format("{}\n{}\n{}", layer.source, layer.scope, layer.native_op);
}

std::string problem_key(const profile::Layer& layer) {
  return fmt::format("{}\n{}\n{}", kind_key(layer), layer.direction, layer.shape);
}

}  // namespace

void Rejections::add(const profile::Layer& layer, const Details& details) {
  if (details.operation == "create:dispatch") {
    const std::string& path = details.location;
    pending_[kind_key(layer)].push_back({layer.impl, std::string(trim(details.message)),
                                         path.substr(path.find_last_of("/\\") + 1)});
  }
  if (layer.event != "create" || pending_.empty()) return;
  const auto notes = pending_.extract(kind_key(layer));
  if (notes.empty()) return;

  // The general direct kernel for the machine's ISA is the one that could have run. Kernels for
  // special cases and other ISAs refuse nearly everything.
  const std::string_view isa_family = cut(layer.isa, '_').before;
  const auto worth = [&](const Note& note) {
    const bool is_special = contains(note.file, "1x1") || contains(note.file, "_dw");
    const bool is_for_isa = !isa_family.empty() && contains(note.file, isa_family);
    const bool is_brgemm = contains(note.file, "brgemm") || contains(note.impl, "brgemm");
    return std::tuple(!is_special, is_for_isa, is_brgemm, note.message.size());
  };
  const Note& best =
      *std::max_element(notes.mapped().begin(), notes.mapped().end(),
                        [&](const Note& a, const Note& b) { return worth(a) < worth(b); });
  reasons_.try_emplace(problem_key(layer), fmt::format("'{}' in {}", best.message, best.file));
}

std::string Rejections::reason_for(const profile::Layer& layer) const {
  if (reasons_.empty()) return {};
  const auto found = reasons_.find(problem_key(layer));
  return found == reasons_.end() ? std::string() : found->second;
}

}  // namespace perfhost::advisor
