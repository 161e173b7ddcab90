#include "exec_type.hpp"

#include <perfhost/text.hpp>

namespace perfhost::openvino {
namespace {

struct Spelling {
  std::string_view theirs;
  std::string_view ours;
};

// The first that a name holds counts.
constexpr Spelling isas[]{{"_amx", "avx512_core_amx"}, {"_avx512", "avx512_core"},
                          {"_avx2", "avx2"},           {"_avx", "avx"},
                          {"_sse4", "sse41"},          {"_asimd", "asimd"}};

constexpr Spelling dtypes[]{{"fp32", "f32"},  {"f32", "f32"},  {"fp16", "f16"}, {"f16", "f16"},
                            {"bf16", "bf16"}, {"fp64", "f64"}, {"f64", "f64"},  {"i8", "int8"},
                            {"u8", "int8"},   {"i4", "int4"},  {"u4", "int4"}};

constexpr std::string_view cpu_starts[]{"jit_",     "brgemm_",   "brgconv_",    "gemm_blas",
                                        "gemm_any", "gemm_mlas", "gemm_acl",    "acl_",
                                        "ref_",     "unknown_",  "winograd_jit"};

std::string_view engine_of(std::string_view name) {
  if (contains(name, "_gpu") || contains(name, "__") || name.starts_with("ocl:")) return "gpu";
  for (const std::string_view start : cpu_starts) {
    if (name.starts_with(start)) return "cpu";
  }
  return {};
}

}  // namespace

void describe_exec_type(std::string_view exec_type, Kernel& kernel) {
  if (exec_type == "undef" || exec_type == "<none>") return;
  kernel.impl = exec_type;
  const std::string name = to_lower(exec_type);
  kernel.engine = engine_of(name);
  for (const Spelling& isa : isas) {
    if (!contains(name, isa.theirs)) continue;
    kernel.engine = "cpu";
    kernel.isa = isa.ours;
    break;
  }
  // A GPU kernel's type follows two underscores. After one, `f16` is a layout of 16 features.
  const auto [stem, last] = cut_last(name, '_');
  if (kernel.engine != "cpu" && !stem.ends_with('_')) return;
  for (const Spelling& dtype : dtypes) {
    if (last == dtype.theirs) kernel.dtype = dtype.ours;
  }
}

}  // namespace perfhost::openvino
