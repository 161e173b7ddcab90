#include "vulkan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <perfhost/model/accuracy.hpp>
#include <perfhost/model/operations.hpp>
#include <perfhost/number.hpp>
#include <set>

#include "common/base/numbers.hpp"
#include "common/base/text.hpp"

namespace perfhost::ggml {
namespace {

using Words = std::vector<std::string_view>;

bool is_op_word(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](char c) {
    return (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
  });
}

std::optional<std::int64_t> size_named(const Words& all, std::string_view key) {
  for (std::string_view word : all) {
    if (consume(word, key) && consume(word, "=")) return sizes_in(word).front();
  }
  return std::nullopt;
}

/// Operations that ran at the same time share a row, with `, ` between their names.
bool joins_several(std::string_view name) {
  for (std::size_t at = 0; (at = name.find(", ", at)) != std::string_view::npos;) {
    const Words next = words(name.substr(at += 2));
    const std::string_view word =
        next.empty() ? "" : cut(cut(next.front(), '(').before, ',').before;
    if (is_op_word(word)) return true;
  }
  return false;
}

/// `all` starts at the operation. Gives the tokens, unless it is one of attention's products.
std::int64_t describe_product(const Words& all, Operations& records, Operation& operation) {
  const auto m = size_named(all, "m");
  const auto k = size_named(all, "k");
  if (!m || !k) return 0;
  const std::int64_t n = size_named(all, "n").value_or(1);
  const std::int64_t batch = size_named(all, "batch").value_or(1);
  const std::string_view type = contains(all[1], "=") ? "" : all[1];
  if (operation.native_op.starts_with("MUL_MAT_ID")) {
    set_expert_product({.m = *m, .n = batch, .k = *k, .weight_type = type}, n,
                       size_named(all, "n_expert").value_or(n), records, operation);
    return batch;
  }
  set_product({*m, n, *k, batch, batch, type}, records, operation);
  if (batch == 1) return n;
  operation.work_accuracy = name_of(model::Accuracy::upper_bound);  // heads may share their keys
  return 0;
}

/// `dst(...),  q(...),  k(...),  v(...),  m(...)`
void describe_attention(std::string_view name, Operation& operation) {
  const auto tensor = [&](std::string_view opening) {
    const std::size_t at = name.find(opening);
    return at == std::string_view::npos
               ? model::Dims()
               : sizes_in(cut(name.substr(at + opening.size()), ')').before);
  };
  set_attention(tensor(" q("), tensor(" k("), tensor(" v("), {}, operation);
}

}  // namespace

bool VulkanLog::read(std::string_view line, Operations& records) {
  const bool is_open = !blocks_.empty() && !blocks_.back().is_closed;
  if (line.ends_with("Vulkan Timings:")) {
    blocks_.emplace_back();
  } else if (is_open && line.starts_with("Total time:")) {
    blocks_.back().is_closed = prints_totals_ = true;
  } else if (line.starts_with("ggml_vulkan:") && contains(line, " = ") && contains(line, " | ")) {
    // `0 = NAME (DRIVER) | ...`
    devices_.emplace_back(trim(cut_last(cut(cut(line, '=').after, '|').before, '(').before));
  } else if (is_open && contains(line, " x ") && contains(line, ": ")) {
    read_row(line, records);
    return true;
  } else if (line != "----------------") {
    return false;
  }
  records.skip("header");
  return true;
}

// `NAME: N x MEAN us[ = TOTAL us][ (RATE)]`. The first release wrote `ms` for microseconds.
void VulkanLog::read_row(std::string_view line, Operations& records) {
  const auto [name, figures] = cut_last(line, ':');
  const Words all = words(figures);
  const bool fits = all.size() >= 4 && all[1] == "x" && (all[3] == "us" || all[3] == "ms");
  const auto calls = fits ? to_int(all[0]) : std::nullopt;
  const auto mean_us = fits ? read_printed_real(all[2]) : std::nullopt;
  if (calls.value_or(0) < 1 || calls > 1'000'000'000 || !(mean_us >= 0 && mean_us < 1e15) ||
      trim(name).empty())
    throw Malformed("unreadable row");
  const Id id = names_.intern(name, [&] { return describe(name, records); });
  blocks_.back().rows.push_back({id, *calls, *mean_us / 1000, records.line()});
}

VulkanLog::Named VulkanLog::describe(std::string_view name, Operations& records) {
  Words all = words(name);
  // The name of a fusion comes before that of its first operation.
  const bool is_fused = all.size() > 1 && is_op_word(all[0]) && is_op_word(cut(all[1], '(').before);
  const std::string_view fusion = is_fused ? all[0] : "";
  if (is_fused) all.erase(all.begin());
  const bool is_joint = joins_several(name);
  Named named{operation_named(is_joint ? "CONCURRENT" : cut(all[0], '(').before, "gpu"), 0};
  Operation& operation = named.operation;
  operation.name = name;
  operation.impl = fusion;
  if (operation.op == model::op::matmul) {
    named.tokens = describe_product(all, records, operation);
  } else if (operation.op == model::op::sdpa) {
    describe_attention(name, operation);
  } else if (operation.native_op == "RMS_NORM" && contains(all[0], "(")) {
    operation.shape = model::format_dims(sizes_in(cut(cut(all[0], '(').after, ')').before));
    operation.src_dtype = "f32";
  }
  const bool follows_context =
      operation.op == model::op::sdpa || (operation.op == model::op::matmul && named.tokens == 0);
  named.form = forms_.intern(follows_context || is_joint ? operation.native_op : name);
  return named;
}

std::vector<std::vector<const VulkanLog::Block*>> VulkanLog::graphs() const {
  std::map<std::set<Id>, std::size_t> places;
  std::vector<std::vector<const Block*>> all;
  for (const Block& block : blocks_) {
    std::set<Id> forms;
    for (const Row& row : block.rows) forms.insert(names_[row.name].form);
    if (forms.empty()) continue;
    const std::size_t place = places.try_emplace(std::move(forms), all.size()).first->second;
    all.resize(places.size());
    all[place].push_back(&block);
  }
  return all;
}

// The last layer of a prompt runs for one token only.
std::int64_t VulkanLog::tokens_of(const Block& block) const {
  std::int64_t tokens = 0;
  for (const Row& row : block.rows) tokens = std::max(tokens, names_[row.name].tokens);
  return tokens;
}

void VulkanLog::add(const std::vector<const Block*>& blocks, const std::string& scope,
                    Operations& records) {
  for (const Block* block : blocks) {
    for (const Row& row : block->rows) {
      Operation operation = names_[row.name].operation;
      operation.scope = scope;
      operation.calls = row.calls;
      operation.iterations = std::ssize(blocks);
      if (std::set(devices_.begin(), devices_.end()).size() == 1)
        operation.device_name = devices_.front();
      records.add(operation, {.time_ms = row.mean_ms, .line = row.line});
    }
  }
}

void VulkanLog::finish(bool keeps_warmup, Operations& records) {
  if (prints_totals_ && !blocks_.back().is_closed) {
    records.warn_at(0, "the last block has no total, so it is cut short and left out");
    records.skip("cut block", std::ssize(blocks_.back().rows));
    blocks_.pop_back();
  }
  std::map<std::string, int> uses;
  std::size_t dropped = 0;
  for (std::vector<const Block*>& blocks : graphs()) {
    const std::int64_t tokens = tokens_of(*blocks.front());
    std::string scope = tokens > 1    ? fmt::format("prompt of {}", tokens)
                        : tokens == 1 ? "token"
                                      : "graph";
    if (const int use = ++uses[scope]; use > 1) scope += fmt::format(" ({})", use);
    if (blocks.size() == 1) {
      records.note(fmt::format("{} ran only once, so its times may include compiling shaders",
                               in_quotes(scope)));
    } else {
      if (keeps_warmup) {
        add({blocks.front()}, scope + "/warm-up", records);
      } else {
        records.skip("warm-up", std::ssize(blocks.front()->rows));
        ++dropped;
      }
      blocks.erase(blocks.begin());
    }
    add(blocks, scope, records);
  }
  if (dropped > 0)
    records.note(
        fmt::format("left out {} as warm-up: the first run of a graph compiles its shaders",
                    counted(dropped, "block")));
}

}  // namespace perfhost::ggml
