#include "join.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <perfhost/number.hpp>

#include "common/base/text.hpp"
#include "model_work.hpp"

namespace perfhost::tflite {
namespace {

/// `a, b` of `[a, b]:7`. Nothing for a row that names no tensors.
std::optional<std::string_view> outputs_named(const Row& row) {
  std::string_view name = row.name.ends_with(']') ? row.name : cut_last(row.name, ':').before;
  if (!consume(name, "[") || !consume_suffix(name, "]")) return std::nullopt;
  const bool is_placeholder =
      name == "Builtin" || name == "Delegate" || name.starts_with("Unknown");
  return is_placeholder ? std::nullopt : std::optional(name);
}

class Join {
 public:
  Join(const ModelFile& file, const Subgraph& subgraph)
      : file_(file),
        subgraph_(subgraph),
        producers_(subgraph.tensors.size()),
        is_taken_(subgraph.operators.size()) {
    for (std::size_t place = 0; place < subgraph.operators.size(); ++place) {
      for (const std::size_t output : subgraph.operators[place].outputs) {
        producers_[output] = place;
        tensors_.emplace(cells::key(subgraph.tensors[output].name), output);
      }
    }
  }

  void add_operator(const Row& row, Node& node) {
    const auto named = outputs_named(row);
    std::optional<std::int64_t> place = node.node_index;
    if (!place && named) {  // as in old builds
      if (const auto tensor = tensor_named(cut(*named, ',').before)) place = *producers_[*tensor];
    }
    if (!place) return;
    if (*place < 0 || *place >= std::ssize(subgraph_.operators))
      refuse(row,
             fmt::format("the model has only {}", counted(subgraph_.operators.size(), "operator")));
    const ModelOperator& op = subgraph_.operators[static_cast<std::size_t>(*place)];
    std::string outputs;
    for (const std::size_t output : op.outputs)
      append_item(outputs, ", ", subgraph_.tensors[output].name);
    const bool types_differ = !op.type.empty() && op.type != cut(row.type, '/').before;
    if (types_differ || (named && cells::key(*named) != cells::key(outputs))) {
      refuse(row, fmt::format(
                      "the model's operator {} is {}{}", *place,
                      op.type.empty() ? "the maker of " : fmt::format("a {} that makes ", op.type),
                      in_quotes(outputs, 60)));
    }
    is_taken_[static_cast<std::size_t>(*place)] = true;
    describe_operator(subgraph_, op, node);
  }

  /// A delegate's row names what leaves its partition. The partition is all that leads there, and
  /// that no other operator's row or earlier partition has.
  void add_partition(const Row& row, bool can_walk, Node& node) {
    const auto named = outputs_named(row);
    if (!named) return;
    std::vector<std::size_t> results;
    for (const std::string_view name : split(*named, ',')) {
      if (!tensors_.contains(cells::key(name)))
        refuse(row, fmt::format("no operator of the model makes {}", in_quotes(trim(name), 60)));
      const auto tensor = tensor_named(name);
      if (!tensor) return;
      results.push_back(*tensor);
    }
    if (!can_walk) return;
    std::vector<std::size_t> operators;
    for (std::vector<std::size_t> open = results; !open.empty();) {
      const auto place = producers_[open.back()];
      open.pop_back();
      if (!place || is_taken_[*place]) continue;
      is_taken_[*place] = true;
      operators.push_back(*place);
      const auto& inputs = subgraph_.operators[*place].inputs;
      open.insert(open.end(), inputs.begin(), inputs.end());
    }
    if (!operators.empty()) describe_partition(subgraph_, operators, results, node);
  }

  std::optional<double> flops_left() const {
    std::vector<std::size_t> left;
    for (std::size_t place = 0; place < is_taken_.size(); ++place) {
      if (!is_taken_[place]) left.push_back(place);
    }
    Node all;
    describe_partition(subgraph_, left, {}, all);
    return all.flops;
  }

 private:
  /// Nothing unless one tensor alone has the name. Tables lose the punctuation of some.
  std::optional<std::size_t> tensor_named(std::string_view name) const {
    const auto [first, end] = tensors_.equal_range(cells::key(name));
    const auto exact = [&](const auto& entry) {
      return subgraph_.tensors[entry.second].name == trim(name);
    };
    if (std::count_if(first, end, exact) == 1) return std::find_if(first, end, exact)->second;
    return std::distance(first, end) == 1 ? std::optional(first->second) : std::nullopt;
  }

  [[noreturn]] void refuse(const Row& row, const std::string& fact) const {
    throw Error(fmt::format(
        "{} is not the model of this profile: line {} has a {} named {}, but {}; give the file "
        "that the benchmark ran",
        in_quotes(file_.name), row.line, printable(row.type), in_quotes(row.name, 60), fact));
  }

  const ModelFile& file_;
  const Subgraph& subgraph_;
  std::vector<std::optional<std::size_t>> producers_;  // of each tensor
  std::multimap<std::string, std::size_t> tensors_;    // that operators make, by their keys
  std::vector<bool> is_taken_;                         // of each operator
};

/// A label is `Subgraph (index: 2, name: body)`.
std::size_t subgraph_of(const Block& block) {
  if (!block.label.starts_with("Subgraph")) return 0;
  std::string_view rest = trim(cut(block.label, ':').after);
  return static_cast<std::size_t>(to_int(consume_while(rest, is_digit)).value_or(0));
}

}  // namespace

std::optional<double> join_model(const ModelFile& file, const Block& block,
                                 std::span<const JoinedRow> rows) {
  const std::size_t subgraph = subgraph_of(block);
  if (subgraph >= file.subgraphs.size()) {
    throw Error(fmt::format("{} is not the model of this profile: it has no subgraph {}",
                            in_quotes(file.name), subgraph));
  }
  // Such a table mixes the rows of all subgraphs, each under its own numbers.
  if (counts_all_runs(block) && file.subgraphs.size() > 1) return std::nullopt;
  Join join(file, file.subgraphs[subgraph]);
  for (const auto& [row, role, node] : rows) {
    if (role == Role::builtin) join.add_operator(*row, *node);
  }
  for (const auto& [row, role, node] : rows) {
    if (role == Role::delegate) join.add_partition(*row, !block.is_excerpt, *node);
  }
  return block.is_excerpt ? std::nullopt : join.flops_left();
}

}  // namespace perfhost::tflite
