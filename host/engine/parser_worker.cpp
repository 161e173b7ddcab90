#include "engine/parser_worker.hpp"

#include <algorithm>

namespace perfhost::host {

void Parsed::add(PluginReport report) {
  constexpr std::size_t max_reports = 64;
  if (report.severity == Severity::malformed && report.topic.empty()) report.topic = "unreadable";
  if (reports.size() >= max_reports && report.severity == Severity::malformed) {
    malformed.add(report.topic, 1);
    return;
  }
  const auto repeats = [&](const PluginReport& known) {
    return known.severity == report.severity &&
           (report.topic.empty() ? known.message == report.message : known.topic == report.topic);
  };
  if (report.severity == Severity::malformed ||
      (reports.size() < 2 * max_reports && std::none_of(reports.begin(), reports.end(), repeats))) {
    reports.push_back(std::move(report));
  }
}

ParserWorker::ParserWorker(const Instance& instance, const std::string& data_directory,
                           TaskQueue& tasks)
    : parser_(*instance.plugin.abi->parser), port_(instance.title, data_directory) {
  port_.emits = &instance.columns;
  port_.wanted = &instance.wanted;
  port_.tasks = &tasks;
  port_.notes = &parsed_.notes;
  port_.on_report = [this](PluginReport report) { parsed_.add(std::move(report)); };
  port_.on_emit = [this](Batch batch) { parsed_.batches.push_back(std::move(batch)); };
  port_.on_input_path = std::bind_front(&Instance::input_path, &instance);
  port_.call([&] {
    self_ = parser_.open_worker(instance.self, port_.abi());
    return self_ != nullptr;
  });
}

ParserWorker::~ParserWorker() {
  const ActivityScope in_plugin(port_.title().c_str());
  parser_.close_worker(self_);
}

Parsed ParserWorker::parse(std::string_view bytes, std::string_view state, std::int64_t first_line,
                           std::int32_t input) {
  const perfhost_chunk chunk{
      sizeof chunk, {bytes.data(), bytes.size()}, {state.data(), state.size()}, first_line, input};
  port_.call([&] { return parser_.parse(self_, &chunk, &parsed_.lines) == PERFHOST_OK; });
  return std::exchange(parsed_, {});
}

Parsed ParserWorker::finish(const std::function<void(Batch)>& take) {
  port_.on_emit = take;
  if (parser_.finish != nullptr)
    port_.call_overlapping([&] { return parser_.finish(self_) == PERFHOST_OK; });
  return std::exchange(parsed_, {});
}

}  // namespace perfhost::host
