#include "common/libraries/rocm/call_log.hpp"

#include <fmt/core.h>

#include <perfhost/model/operations.hpp>

#include "common/libraries/rocm/blas_functions.hpp"
#include "common/libraries/rocm/commands.hpp"

namespace perfhost::rocm {
namespace {

/// What all layers say of a call. They agree on its sizes only where its parameters are known.
std::string tally_key(const BlasKernel& kernel) {
  const bool has_sizes_everywhere = kernel.op == model::op::matmul ||
                                    (kernel.flops && !FunctionName(kernel.native_op).is_extended);
  return has_sizes_everywhere ? kernel.problem : kernel.native_op;
}

}  // namespace

std::vector<LoggedCall> commands_in(std::string_view line, std::string_view program,
                                    std::string_view telling_flag) {
  if (!contains(line, program)) {
    program = cut(trim(line), ' ').before;
    if (!unquoted(program).starts_with('$') || !contains(line, telling_flag)) return {};
  }
  const std::int64_t count = consume_count(line, program);
  std::vector<LoggedCall> calls;
  for (const auto& command : commands_of(line, program)) {
    if (command.empty() || !command.front().starts_with('-')) continue;
    Arguments flags = parse_flags(command, argument_name);
    const auto has = [&](const char* flag) { return flags.has(flag); };
    if (std::ranges::any_of(std::array{"yaml", "data", "help", "h", "version"}, has)) continue;
    calls.push_back({Layer::bench, std::move(flags), count});
  }
  return calls;
}

std::vector<LoggedCall> profile_entries_in(std::string_view line, std::string_view key) {
  if (!contains(line, key)) return {};
  const std::int64_t count = consume_count(line, "-");
  std::vector<LoggedCall> calls;
  for (const std::string_view entry : pieces_after(line, "- {")) {
    Arguments pairs = parse_mapping(entry, argument_name);
    const std::int64_t each = pairs.size("call_count").value_or(1);
    calls.push_back({Layer::profile, std::move(pairs), total_count(count, each)});
  }
  return calls;
}

std::int64_t total_count(std::int64_t times, std::int64_t each) {
  constexpr double max_calls = 1e15;
  if (static_cast<double>(times) * static_cast<double>(each) > max_calls) {
    throw Malformed("bad number", fmt::format("{} times {} calls are too many", times, each));
  }
  return times * each;
}

void add_defaults(Arguments& command, const BlasRecords& records) {
  const std::string_view stem = FunctionName(command.text("function")).stem;
  const BlasFunction* function = find_function(stem == "matmul" ? "gemm" : stem);
  if (function == nullptr) return;
  for (const char* size : {"m", "n", "k"}) {
    if (!function->takes(size) || command.has(size)) continue;
    records.warn_at(records.line(),
                    fmt::format("this command has no -{}, so the benchmark's default of 128 is "
                                "used; was the line cut?",
                                size),
                    "default size");
    command.add(size, "128");
  }
  constexpr std::pair<const char*, const char*> defaults[]{
      {"transa", "N"}, {"transb", "N"}, {"side", "L"}, {"uplo", "U"},
      {"diag", "N"},   {"alpha", "1"},  {"beta", "0"}};
  for (const auto& [name, value] : defaults) {
    if (function->takes(name)) command.add_default(name, value);
  }
}

bool CallLog::repeat(std::string_view line, BlasRecords& records) {
  auto* known = lines_.find(line);
  if (known != nullptr) count(*known, records);
  return known != nullptr;
}

void CallLog::add(std::optional<std::string_view> line, std::vector<Entry> entries,
                  BlasRecords& records) {
  std::vector<CachedLine> known;
  known.reserve(entries.size());
  for (Entry& entry : entries) {
    LayerCounts* tally = &tallies_[tally_key(entry.kernel)];
    known.push_back({std::move(entry), tally, {}});
  }
  count(line ? lines_.insert(*line, std::move(known)) : known, records);
}

void CallLog::count(std::vector<CachedLine>& line, BlasRecords& records) {
  for (auto& [entry, tally, slot] : line) {
    const std::uint64_t counted = std::ranges::max(*tally);
    (*tally)[static_cast<std::size_t>(entry.layer)] +=
        static_cast<std::uint64_t>(*entry.kernel.calls);
    const auto added = static_cast<std::int64_t>(std::ranges::max(*tally) - counted);
    if (added == entry.kernel.calls) {
      records.add(entry.kernel, slot, {});
    } else if (added > 0) {
      BlasKernel rest = entry.kernel;
      rest.calls = added;
      records.add(rest, {});
    } else {
      records.skip("counted in another layer");
    }
  }
}

}  // namespace perfhost::rocm
