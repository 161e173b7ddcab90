#include "engine/flow.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <perfhost/detail/arrow.hpp>

#include "engine/columns.hpp"

namespace perfhost::host {

Flow::Flow(Plan& plan, const std::string& data_directory, Outputs& outputs,
           Diagnostics& diagnostics, TaskQueue& tasks, bool flatten)
    : plan_(plan),
      data_directory_(data_directory),
      outputs_(outputs),
      diagnostics_(diagnostics),
      tasks_(tasks),
      flatten_(flatten),
      states_(plan.nodes.size()),
      in_file_order_(plan.nodes.size()),
      first_on_stdout_(plan.nodes.size()) {
  std::iota(in_file_order_.begin(), in_file_order_.end(), 0);
  std::stable_sort(in_file_order_.begin(), in_file_order_.end(), [&](std::size_t a, std::size_t b) {
    return plan.nodes[a].stage.order < plan.nodes[b].stage.order;
  });
  std::size_t writers = 0;
  for (const std::size_t index : in_file_order_) {
    const Node& node = plan.nodes[index];
    if (node.kind == Node::Kind::sink || !node.outputs.empty()) ++writers;
    for (const std::string& path : node.outputs) {
      check_writable(path);
      if (is_stdout(path) && first_on_stdout_ == plan.nodes.size()) first_on_stdout_ = index;
    }
    connect(index);
  }
  may_stop_early_ = writers == 1;
}

void Flow::connect(std::size_t index) {
  Node& node = plan_.nodes[index];
  for (std::size_t input = 0; input < node.inputs.size(); ++input) {
    states_[node.inputs[input]].readers.push_back({index, input});
  }
  states_[index].has_ended.resize(node.inputs.size());
  states_[index].held.resize(node.inputs.size());
  if (node.kind != Node::Kind::stream && node.kind != Node::Kind::sink) return;

  Instance& instance = node.instances[0];
  Port& port = instance.port;
  port.diagnostics = &diagnostics_;
  port.tasks = &tasks_;
  port.wanted = &instance.wanted;
  port.on_report = [this, index](const PluginReport& report) { tell(index, report); };
  port.on_open = [this, index](const std::string& path) -> OutputFile& {
    return open(index, path);
  };
  port.on_reader_gone = [this, index] {
    if (may_stop_early_ && states_[index].files.size() == 1 && !diagnostics_.has_failed_check()) {
      throw ReaderGone();
    }
  };
  if (node.kind == Node::Kind::stream) {
    port.emits = &instance.columns;
    port.on_emit = [this, index, &node](const Batch& batch) {
      const bool keeps_all = node.column_maps[0].size() == node.schema.size();
      pass_on(index, keeps_all ? batch : rearrange(batch, node.column_maps[0], node.schema));
    };
  }
}

void Flow::tell(std::size_t index, const PluginReport& report) {
  const std::string& name = plan_.nodes[index].stage.use;
  diagnostics_.tell(report.severity == Severity::malformed ? Severity::warning : report.severity,
                    fmt::format("{}: {}", name, report.message), name, report.topic);
}

OutputFile& Flow::open(std::size_t index, const std::string& path) {
  const std::scoped_lock lock(opening_);
  OutputFile& file =
      outputs_.open(path, plan_.nodes[index].stage.title(), index == first_on_stdout_);
  states_[index].files.push_back(&file);
  return file;
}

void Flow::spread(std::size_t node, const Batch& batch, PendingOutput& pending) {
  for (const Edge& edge : states_[node].readers) {
    const Node& reader = plan_.nodes[edge.node];
    Batch given = keep_columns(batch, reader.reads[edge.input]);
    if (flatten_) given = given.flatten();
    if (reader.kind != Node::Kind::rows) {
      pending.items.emplace_back(PendingOutput::Delivery{edge.node, edge.input, std::move(given)});
      continue;
    }
    for (const Step& step : reader.steps) {
      if (step.is_needed && given.rows() > 0)
        given = run_step(edge.node, step, std::move(given), pending);
    }
    if (given.rows() > 0) spread(edge.node, given, pending);
  }
}

Batch Flow::run_step(std::size_t index, const Step& step, Batch batch, PendingOutput& pending) {
  const Table table = batch.all_per_kernel(step.reads) ? Table::kernels : Table::calls;
  const Batch read =
      table == Table::kernels ? batch.select(step.reads).kernel_table() : batch.select(step.reads);

  std::vector<Batch> results;
  Port port(plan_.nodes[index].instances[0].title, data_directory_);
  port.emits = &step.emits;
  port.wanted = &step.wanted;
  port.on_emit = [&](Batch result) { results.push_back(std::move(result)); };
  port.on_report = [&](PluginReport report) {
    pending.items.emplace_back(PendingOutput::NodeReport{index, std::move(report)});
  };
  port.on_open = [&](const std::string& path) -> OutputFile& { return open(index, path); };
  detail::ExportedBatch exported(read);
  port.call([&] { return step.run(step.data, port.abi(), exported.get()) == PERFHOST_OK; });
  if (results.size() != 1 || results[0].rows() != read.rows()) {
    throw Failure(
        fmt::format("{}: the plugin gave an invalid batch: a step must emit one of length {}",
                    port.title(), read.rows()));
  }

  if (step.mode == PERFHOST_STEP_KEEP) {
    const Column mask = results[0].flat_column(0);
    const Cells keeps(mask, table == Table::kernels ? batch.keys().span().data() : nullptr);
    return batch.filter([&](std::size_t row) { return !keeps.is_null(row) && keeps.boolean(row); });
  }
  for (std::size_t i = step.targets.size(); i-- > 0;) {
    if (!step.wanted[i]) continue;
    if (step.fills[i]) {
      fill_nulls(batch, step.targets[i], results[0].flat_column(i), table, step.target_types[i]);
    } else {
      batch.set(step.targets[i], results[0].flat_column(i), table);
    }
  }
  return batch;
}

void Flow::pass_on(std::size_t node, const Batch& batch) {
  PendingOutput pending;
  spread(node, batch, pending);
  deliver(std::move(pending));
}

void Flow::deliver(PendingOutput pending) {
  if (diagnostics_.listener().is_cancelled()) throw Failure("the run was cancelled");
  for (auto& item : pending.items) {
    if (const auto* entry = std::get_if<PendingOutput::NodeReport>(&item)) {
      tell(entry->node, entry->report);
    } else {
      const PendingOutput::Delivery delivery = std::get<PendingOutput::Delivery>(std::move(item));
      consume(delivery.node, delivery.input, delivery.batch);
    }
  }
}

void Flow::consume(std::size_t index, std::size_t input, const Batch& batch) {
  Node& node = plan_.nodes[index];
  if (node.kind == Node::Kind::merge) {
    states_[index].held[input].push_back(batch);
    release_held(index);
    return;
  }
  Instance& instance = node.instances[0];
  detail::ExportedBatch exported(batch);
  instance.port.call([&] {
    return instance.plugin.abi->stream->consume(instance.self, static_cast<std::int32_t>(input),
                                                exported.get()) == PERFHOST_OK;
  });
}

void Flow::release_held(std::size_t index) {
  const Node& node = plan_.nodes[index];
  State& state = states_[index];
  for (std::size_t input = 0; input < node.inputs.size(); ++input) {
    for (const Batch& batch : std::exchange(state.held[input], {})) {
      pass_on(index, rearrange(batch, node.column_maps[input], node.schema));
    }
    if (!state.has_ended[input]) break;
  }
}

void Flow::end(std::size_t node) {
  if (plan_.nodes[node].stage.is_origin) finish(node);
  for (const Edge& edge : states_[node].readers) {
    std::vector<bool>& has_ended = states_[edge.node].has_ended;
    has_ended[edge.input] = true;
    const Node::Kind kind = plan_.nodes[edge.node].kind;
    if (kind == Node::Kind::merge) release_held(edge.node);
    if (std::find(has_ended.begin(), has_ended.end(), false) != has_ended.end()) continue;
    if (kind == Node::Kind::stream) finish(edge.node);
    end(edge.node);
  }
}

void Flow::finish(std::size_t index) {
  Instance& instance = plan_.nodes[index].instances[0];
  instance.port.call_overlapping(
      [&] { return instance.plugin.abi->stream->finish(instance.self) == PERFHOST_OK; });
}

void Flow::finish_sinks() {
  may_stop_early_ = false;  // a gate may yet fail
  for (const std::size_t index : in_file_order_) {
    if (plan_.nodes[index].kind == Node::Kind::sink) finish(index);
    for (OutputFile* file : states_[index].files) file->close();
  }
}

}  // namespace perfhost::host
