#include "calls.hpp"

#include <fmt/core.h>

#include "common/model/work.hpp"

namespace perfhost::rocm::hipblaslt {
namespace {

bool is_grouped(const Arguments& call) {
  const std::string_view value = call.text("grouped_gemm");
  return !value.empty() && value != "0" && value != "false";
}

/// Nothing without members, or if their sizes overflow.
std::optional<double> total_macs(const std::vector<model::Gemm>& gemms) {
  std::optional<double> macs;
  try {
    for (const model::Gemm& gemm : gemms) macs = macs.value_or(0) + gemm.macs();
  } catch (const model::Uncountable&) {
    return std::nullopt;
  }
  return macs;
}

/// A command gives each size once for each member, or once for all of them.
BlasKernel describe_group(Arguments call) {
  const auto ms = call.all("m");
  const auto ns = call.all("n");
  const auto ks = call.all("k");
  const std::size_t members = std::max({ms.size(), ns.size(), ks.size()});
  const bool lists_members = members > 1;
  std::vector<model::Gemm> gemms;
  std::string sizes;
  for (std::size_t i = 0; lists_members && i < members; ++i) {
    const auto size = [&](std::string_view name, const std::vector<std::string_view>& values) {
      return to_size(name, values.empty() ? "" : values[std::min(i, values.size() - 1)]);
    };
    const model::Gemm& gemm = gemms.emplace_back(model::Gemm{
        call.size("batch_count").value_or(1), size("m", ms), size("n", ns), size("k", ks)});
    sizes += fmt::format(" {}x{}x{}", gemm.m, gemm.n, gemm.k);
  }
  // Other formats show at most one member's sizes.
  if (!lists_members)
    sizes = fmt::format(" {}x{}x{}...", call.text("m"), call.text("n"), call.text("k"));
  call.add("function", "grouped_gemm");
  for (const char* name : {"m", "n", "k", "lda", "ldb", "ldc", "ldd"}) call.add(name, "");
  BlasKernel kernel = describe_call(library, call);
  kernel.op = model::op::matmul;
  kernel.problem += sizes;
  kernel.macs = total_macs(gemms);
  if (kernel.macs) kernel.flops = model::flops_of(*kernel.macs, false);
  return kernel;
}

}  // namespace

std::vector<LoggedCall> calls_in(std::string_view line) {
  std::vector<LoggedCall> calls = profile_entries_in(line, "function: matmul");
  for (LoggedCall& command : commands_in(line, program, "--transA")) {
    command.arguments.add_default("function", "matmul");
    command.arguments.add_default("precision", "f16_r");
    calls.push_back(std::move(command));
  }
  return calls;
}

BlasKernel describe_matmul(Arguments call) {
  if (is_grouped(call)) return describe_group(std::move(call));
  call.add_default("function", "matmul");
  return describe_call(library, call);
}

}  // namespace perfhost::rocm::hipblaslt
