#include "common/libraries/benchdnn/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <range/v3/numeric/accumulate.hpp>
#include <range/v3/view/map.hpp>

#include "common/base/text.hpp"
#include "common/libraries/benchdnn/problem.hpp"

namespace perfhost::benchdnn {
namespace {

void add_engine(Problem& problem, std::string_view engine) {
  const bool crosses = engine == "cpu2gpu" || engine == "gpu2cpu";
  problem.option("engine", crosses ? "gpu" : engine);
  if (crosses) problem.option("cross-engine", engine);
}

/// What can be told without reading the descriptors. Empty if there is nothing.
std::string plain_refusal(const Record& record) {
  if (record.library != "onednn") return "not from oneDNN";
  if (record.event == "note") return "diagnostic";
  if (record.component == "graph") return "graph partition";
  const std::string_view kind = record.kind.value_or("unknown");
  if (find_driver(kind) == nullptr) return fmt::format("no driver for {}", in_quotes(kind, 40));
  return record.shape ? "" : "sizes not in the log";
}

}  // namespace

std::optional<onednn::Version> read_version_option(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  const auto version = onednn::parse_version(*text);
  if (!version || version->major < 2) {
    throw OptionError("version", fmt::format("{} is not a benchdnn version that can be written "
                                             "for; give 2.0 or later, such as 2.7, 3.11 or 3.x",
                                             in_quotes(*text)));
  }
  return version;
}

Command make_command(const Record& record, const Target& target) {
  if (std::string refusal = plain_refusal(record); !refusal.empty()) return {.refusal = refusal};
  try {
    const Driver& driver = *find_driver(*record.kind);
    Problem problem(record, target.version);
    add_engine(problem, target.engine ? *target.engine : record.engine.value_or("cpu"));
    driver.add_options(problem);
    add_attributes(problem);
    return {.driver = driver.name, .arguments = problem.finish()};
  } catch (const Refusal& refusal) {
    return {.refusal = refusal.what()};
  }
}

void Commands::load(const Batch& batch) {
  batch_ = batch;
  by_kernel_ = batch.all_per_kernel(reader_.columns());
  commands_.clear();
  reader_.for_each(by_kernel_ ? batch.kernel_table() : batch, [&](const Record& record) {
    commands_.push_back(make_command(record, target_));
  });
}

void Tally::add(const std::string& reason) {
  constexpr std::size_t max_reasons = 12;
  auto known = std::ranges::find(counts_, reason, &decltype(counts_)::value_type::first);
  if (known == counts_.end()) {
    if (counts_.size() < max_reasons) counts_.emplace_back(reason, 0);
    if (counts_.size() == max_reasons) counts_.back().first = "other";
    known = counts_.end() - 1;
  }
  ++known->second;
}

std::size_t Tally::total() const {
  return ranges::accumulate(counts_ | ranges::views::values, std::size_t{0});
}

std::string Tally::text() const {
  std::string text;
  for (const auto& [reason, count] : counts_) {
    append_item(text, "; ", std::to_string(count)).append(" ") += reason;
  }
  return text;
}

}  // namespace perfhost::benchdnn
