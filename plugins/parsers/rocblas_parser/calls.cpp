#include "calls.hpp"

#include <fmt/core.h>

#include "common/libraries/rocm/blas_functions.hpp"
#include "common/libraries/rocm/commands.hpp"
#include "common/libraries/rocm/table.hpp"

namespace perfhost::rocm::rocblas {
namespace {

constexpr std::string_view api_prefix = "rocblas_";

bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

/// rocBLAS logs `strsm_strided_batched` as `strided_batched_strsm`.
std::string in_usual_order(std::string_view name) {
  for (const std::string_view kind : {"strided_batched_", "batched_"}) {
    if (consume(name, kind)) return fmt::format("{}_{}", name, kind.substr(0, kind.size() - 1));
  }
  return std::string(name);
}

/// Splits a name of the API, such as `sgemm_batched`, into `function` and `precision`.
void add_function(Arguments& call, std::string name) {
  // The first letter is the type, except in these, which mix types or return an index.
  constexpr std::tuple<std::string_view, std::string_view, std::string_view> irregular[]{
      {"scnrm2", "c", "nrm2"},  {"dznrm2", "z", "nrm2"},     {"scasum", "c", "asum"},
      {"dzasum", "z", "asum"},  {"csscal", "c", "scal"},     {"zdscal", "z", "scal"},
      {"cdotu", "c", "dot"},    {"zdotu", "z", "dot"},       {"bfdot", "bf16", "dot"},
      {"csrot", "c", "rot"},    {"zdrot", "z", "rot"},       {"hshgemv", "h", "gemv"},
      {"hssgemv", "h", "gemv"}, {"tstgemv", "bf16", "gemv"}, {"tssgemv", "bf16", "gemv"}};
  if (name.ends_with("_64")) name.resize(name.size() - 3);
  name = in_usual_order(name);
  const FunctionName parts(name);
  const auto* found = std::ranges::find(irregular, parts.stem,
                                        [](const auto& entry) { return std::get<0>(entry); });
  if (found != std::end(irregular)) {
    call.add("precision", std::get<1>(*found));
    name.replace(0, parts.stem.size(), std::get<2>(*found));
  } else if (!parts.is_extended && name.size() > 3) {
    const std::size_t type_at = name.starts_with('i') ? 1 : 0;
    if (contains("hsdcz", name.substr(type_at, 1))) {
      call.add("precision", name.substr(type_at, 1));
      name.erase(type_at, 1);
    }
  }
  call.add("function", name);
}

/// The names of a trace line's cells, after the function's; empty if they are not known.
std::vector<std::string> trace_layout(const FunctionName& name) {
  constexpr std::string_view gemm_ex =
      "transa transb m n k alpha * a_type lda * b_type ldb beta * c_type ldc * d_type ldd";
  const BlasFunction* function = find_function(name.stem);
  if (function == nullptr || (name.is_extended && name.stem != "gemm")) return {};
  std::vector<std::string> layout;
  for (const std::string_view parameter :
       words(name.is_extended ? gemm_ex : function->parameters)) {
    layout.emplace_back(parameter);
    if (name.is_strided && (parameter.starts_with("ld") || parameter.starts_with("inc"))) {
      layout.push_back(fmt::format("stride_{}", parameter.back()));
    }
  }
  if (name.is_batched) layout.emplace_back("batch_count");
  if (name.is_extended) layout.emplace_back("compute_type");
  return layout;
}

Arguments parse_trace(std::string_view text) {
  std::vector<std::string> cells = split_cells(text, ',');
  if (cells.size() > 1 && cells.back().starts_with("atomics_")) cells.pop_back();
  Arguments call;
  add_function(call, cells.front());
  const std::string function(call.text("function"));
  const FunctionName name(function);
  const std::vector<std::string> layout = trace_layout(name);
  if (cells.size() <= layout.size()) {
    throw Malformed("trace line is cut", fmt::format("{} has {} values, but takes {}", function,
                                                     cells.size() - 1, layout.size()));
  }
  for (std::size_t i = 0; i < layout.size(); ++i) call.add(layout[i], cells[i + 1]);
  // Later versions gave trmm an output matrix, which comes before the batch.
  if (name.stem == "trmm" && name.is_batched) call.add("batch_count", cells.back());
  return call;
}

/// The function whose trace starts `text`, which follows the API's prefix; empty if none does.
std::string_view traced_function(std::string_view text) {
  const std::string_view name = consume_while(text, is_name_character);
  return text.size() > 1 && text[0] == ',' && text[1] != ' ' ? name : std::string_view();
}

/// The names of the functions that compute are one word.
bool is_work(std::string_view function) {
  return !function.empty() && !contains(FunctionName(in_usual_order(function)).stem, "_");
}

std::vector<LoggedCall> traces_in(std::string_view line) {
  std::vector<LoggedCall> calls;
  const std::int64_t count = consume_count(line, api_prefix);
  for (const std::string_view piece : pieces_after(line, api_prefix)) {
    if (is_work(traced_function(piece))) calls.push_back({Layer::trace, parse_trace(piece), count});
  }
  return calls;
}

}  // namespace

std::vector<LoggedCall> calls_in(std::string_view line) {
  std::vector<LoggedCall> calls = profile_entries_in(line, "rocblas_function");
  for (LoggedCall& entry : calls) {
    std::string_view name = entry.arguments.text("function");
    if (consume(name, api_prefix)) add_function(entry.arguments, std::string(name));
  }
  if (calls.empty()) calls = traces_in(line);
  for (LoggedCall& command : commands_in(line, "rocblas-bench", "--transposeA")) {
    command.arguments.add_default("function", "gemm");
    command.arguments.add_default("precision", "f32_r");
    calls.push_back(std::move(command));
  }
  for (LoggedCall& call : calls) {
    call.arguments.add_default("compute_type", std::string(call.arguments.text("precision")));
  }
  return calls;
}

bool is_housekeeping(std::string_view line) {
  consume_count(line, api_prefix);
  if (!consume(line, api_prefix)) return false;
  return !traced_function(line).empty() || std::ranges::all_of(line, is_name_character);
}

}  // namespace perfhost::rocm::rocblas
