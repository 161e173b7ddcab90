#include "common/devices/isa.hpp"

#include <utility>

#include "common/base/text.hpp"

namespace perfhost::devices {
namespace {

// docs/roofline.md has the source of each row.
// clang-format off
constexpr Isa isas[]{
    // name                  extends             f64  f32  bf16  f16  int8
    {"sse41",                "",                   2,   4,    0,   0,   16},
    {"avx",                  "sse41",              4,   8,    0,   0,   16},
    {"avx2",                 "avx",                8,  16,    0,   0,   32},
    {"avx2_vnni",            "avx2",               8,  16,    0,   0,   64},
    {"avx2_vnni_2",          "avx2_vnni",          8,  16,    0,   0,   64},
    {"avx512_core",          "avx2",              16,  32,    0,   0,   64},
    {"avx512_core_vnni",     "avx512_core",       16,  32,    0,   0,  128},
    {"avx512_core_bf16",     "avx512_core_vnni",  16,  32,   32,   0,  128},
    {"avx512_core_fp16",     "avx512_core_bf16",  16,  32,   16,  64,  128},
    {"avx512_core_amx",      "avx512_core_fp16",  16,  32,  512,  64, 1024},
    {"avx512_core_amx_fp16", "avx512_core_amx",   16,  32,  512, 512, 1024},
    {"asimd",                "",                   4,   8,    0,  16,   32},
    {"sve_128",              "asimd",              8,  16,   64,  32,  128},
    {"sve_256",              "sve_128",            8,  16,   64,  32,  128},
    {"sve_512",              "sve_256",           16,  32,    0,  64,  128},
};
// clang-format on

constexpr std::pair<std::string_view, std::string_view> isa_aliases[]{
    {"sse", "sse41"},
    {"sse4", "sse41"},
    {"sse42", "sse41"},
    {"avx512", "avx512_core"},
    {"avx512_common", "avx512_core"},
    {"avx512_mic", "avx512_core"},
    {"vnni", "avx512_core_vnni"},
    {"avx512_vnni", "avx512_core_vnni"},
    {"avx512_bf16", "avx512_core_bf16"},
    {"avx512_fp16", "avx512_core_fp16"},
    {"avx10_1", "avx512_core_fp16"},
    {"avx10_1_512", "avx512_core_fp16"},
    {"amx", "avx512_core_amx"},
    {"avx512_amx", "avx512_core_amx"},
    {"avx512_core_amx_bf16", "avx512_core_amx"},
    {"avx512_core_amx_int8", "avx512_core_amx"},
    {"avx10_1_512_amx", "avx512_core_amx"},
    {"amx_fp16", "avx512_core_amx_fp16"},
    {"avx10_1_512_amx_fp16", "avx512_core_amx_fp16"},
    {"neon", "asimd"},
    {"aarch64", "asimd"},
    {"sve", "sve_128"},
};

}  // namespace

Unit Isa::unit() const {
  Unit rates{std::string(name),
             {{"f64", f64}, {"f32", f32}, {"bf16", bf16}, {"f16", f16}, {"int8", int8}}};
  std::erase_if(rates.macs_per_clock, [](const auto& rate) { return rate.second == 0; });
  return rates;
}

const Isa* find_isa(std::string_view name) {
  for (const Isa& isa : isas) {
    if (isa.name == name) return &isa;
  }
  const std::string wanted = plain_name(name);
  for (const Isa& isa : isas) {
    if (plain_name(isa.name) == wanted) return &isa;
  }
  for (const auto& [alias, meant] : isa_aliases) {
    if (plain_name(alias) == wanted) return find_isa(meant);
  }
  return nullptr;
}

std::string known_isas() {
  std::string names;
  for (const Isa& isa : isas) append_item(names, ", ", isa.name);
  return names;
}

bool includes(const Isa& wider, const Isa& narrower) {
  if (&wider == &narrower) return true;
  return !wider.extends.empty() && includes(*find_isa(wider.extends), narrower);
}

}  // namespace perfhost::devices
