#include "pipeline/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace perfhost::host {
namespace {

void mark_steps(Node& node) {
  std::vector<bool> live = node.wanted;
  for (auto step = node.steps.rbegin(); step != node.steps.rend(); ++step) {
    step->wanted.assign(step->emits.size(), true);
    for (std::size_t i = 0; i < step->targets.size(); ++i) {
      step->wanted[i] = step->targets[i] < live.size() && live[step->targets[i]];
    }
    step->is_needed =
        std::find(step->wanted.begin(), step->wanted.end(), true) != step->wanted.end();
    if (!step->is_needed) continue;
    for (std::size_t i = 0; i < step->targets.size(); ++i) {
      if (!step->fills[i]) live[step->targets[i]] = false;
    }
    for (const std::size_t column : step->reads) {
      if (column < live.size()) live[column] = true;
    }
  }
  live.resize(node.reads[0].size());
  node.reads[0] = std::move(live);
}

std::vector<bool> wanted_through(const Node& node, const std::vector<std::size_t>& column_map) {
  std::vector<bool> wanted;
  wanted.reserve(column_map.size());
  for (const std::size_t column : column_map) {
    wanted.push_back(column < node.wanted.size() && node.wanted[column]);
  }
  return wanted;
}

void mark_reads(Node& node) {
  switch (node.kind) {
    case Node::Kind::parser:
      // The host itself checks each time and count, and reports a wrong one by its line.
      for (const char* name : {"line", "time_ms", "calls"})
        node.wanted[*find_column(node.schema, name)] = true;
      if (node.wanted[*find_column(node.schema, "category")]) {
        for (const char* name : {"op", "impl", "name"})
          node.wanted[*find_column(node.schema, name)] = true;
      }
      for (std::size_t i = 0; i < node.instances.size(); ++i) {
        node.instances[i].wanted = wanted_through(node, node.column_maps[i]);
      }
      break;
    case Node::Kind::rows: mark_steps(node); break;
    case Node::Kind::merge:
      for (std::size_t i = 0; i < node.inputs.size(); ++i) {
        node.reads[i] = wanted_through(node, node.column_maps[i]);
      }
      break;
    case Node::Kind::stream:
    case Node::Kind::sink:
      if (node.column_maps.empty()) break;
      node.instances[0].wanted = wanted_through(node, node.column_maps[0]);
      for (const ColumnOrigin& origin : node.origins) {
        if (node.instances[0].wanted[origin.column])
          node.reads[origin.input][origin.input_column] = true;
      }
      break;
  }
}

}  // namespace

Instance::~Instance() {
  if (self == nullptr) return;
  const ActivityScope in_plugin(title.c_str());
  plugin.abi->destroy(self);
}

const char* Instance::input_path(std::int32_t input) const {
  port.allow(takes_file(input), "path");
  try {
    return files[input]->as_file().c_str();
  } catch (const InputFailure& fault) {
    throw InputFailure(fmt::format("{}: {}", files[input]->name(), fault.what()));
  }
}

void mark_wanted(Plan& plan) {
  for (Node& node : plan.nodes) node.wanted.assign(node.schema.size(), false);
  for (auto node = plan.nodes.rbegin(); node != plan.nodes.rend(); ++node) {
    mark_reads(*node);
    for (std::size_t i = 0; i < node->inputs.size(); ++i) {
      std::vector<bool>& upstream = plan.nodes[node->inputs[i]].wanted;
      for (std::size_t column = 0; column < upstream.size(); ++column) {
        if (node->reads[i][column]) upstream[column] = true;
      }
    }
  }
}

}  // namespace perfhost::host
