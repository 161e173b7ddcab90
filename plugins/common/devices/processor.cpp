// The loops are assembly, so that no compiler flag or sanitizer changes what they time.
#include "common/devices/processor.hpp"

#include <array>
#include <cmath>
#include <cstdint>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#include <sys/prctl.h>
#endif

namespace perfhost::devices {
namespace {

constexpr std::int64_t rounds = 4096;
constexpr double adds_per_round = 32;

/// A loop of independent multiply-adds, enough of them to fill every pipe.
struct FmaLoop {
  std::string_view isa;
  std::string_view dtype;
  double macs_per_round;
  void (*run)();
};

#if defined(__x86_64__)

// It adds a register, since recent cores fold the adding of constants away.
void run_dependent_adds() {
  std::int64_t left = rounds;
  std::int64_t sum = 0;
  asm volatile("1: .rept 32\n add %2, %1\n .endr\n dec %0\n jnz 1b"
               : "+&r"(left), "+&r"(sum)
               : "r"(std::int64_t{1})
               : "cc");
}

// Repeats `instructions` for each `\r` of `registers`, on zeros.
#define PERFHOST_BURN(registers, instructions, then)                                            \
  [] {                                                                                          \
    std::int64_t left = rounds;                                                                 \
    asm volatile(                                                                               \
        ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n xorps %%xmm\\r, %%xmm\\r\n"             \
        ".endr\n 1: .irp r," registers "\n" instructions                                        \
        "\n .endr\n"                                                                            \
        "dec %0\n jnz 1b\n" then                                                                \
        : "+r"(left)                                                                            \
        :                                                                                       \
        : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", \
          "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");                                \
  }
#define PERFHOST_BURN_AVX(instructions) \
  PERFHOST_BURN("0,1,2,3,4,5,6,7,8,9,10,11,12,13", instructions, "vzeroupper")

constexpr std::array<FmaLoop, 6> loops{{
    {"sse41", "f32", 7 * 4,
     PERFHOST_BURN("0,1,2,3,4,5,6",
                   "movaps %%xmm15, %%xmm14\n mulps %%xmm15, %%xmm14\n addps %%xmm14, %%xmm\\r",
                   "")},
    {"avx", "f32", 14 * 8,
     PERFHOST_BURN_AVX("vmulps %%ymm15, %%ymm15, %%ymm14\n vaddps %%ymm14, %%ymm\\r, %%ymm\\r")},
    {"avx2", "f32", 14 * 8, PERFHOST_BURN_AVX("vfmadd231ps %%ymm14, %%ymm15, %%ymm\\r")},
    {"avx512_core", "f32", 14 * 16, PERFHOST_BURN_AVX("vfmadd231ps %%zmm14, %%zmm15, %%zmm\\r")},
    {"avx512_core_vnni", "int8", 14 * 64, PERFHOST_BURN_AVX("vpdpbusd %%zmm14, %%zmm15, %%zmm\\r")},
    {"avx512_core_bf16", "bf16", 14 * 32,
     PERFHOST_BURN_AVX("vdpbf16ps %%zmm14, %%zmm15, %%zmm\\r")},
}};

/// The bits of CPUID leaf 7 (Intel's Software Developer's Manual, volume 2).
struct Features {
  Features() {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    const auto bit = [](unsigned word, unsigned number) { return ((word >> number) & 1U) != 0; };
    if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) == 0) return;
    clflushopt = bit(ebx, 23);
    avx512_vnni = bit(ecx, 11);
    avx512_fp16 = bit(edx, 23);
    amx = bit(edx, 24);
    if (eax == 0) return;
    __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx);
    avx_vnni = bit(eax, 4);
    avx512_bf16 = bit(eax, 5);
    amx_fp16 = bit(eax, 21);
  }

  bool clflushopt = false, avx_vnni = false, avx512_vnni = false, avx512_bf16 = false;
  bool avx512_fp16 = false, amx = false, amx_fp16 = false;
};

std::string_view detect_isa() {
  const Features has;
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    if (!has.avx512_vnni) return "avx512_core";
    if (!has.avx512_bf16) return "avx512_core_vnni";
    if (has.amx) return has.amx_fp16 ? "avx512_core_amx_fp16" : "avx512_core_amx";
    return has.avx512_fp16 ? "avx512_core_fp16" : "avx512_core_bf16";
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return has.avx_vnni ? "avx2_vnni" : "avx2";
  }
  return __builtin_cpu_supports("avx") ? "avx" : "sse41";
}

void evict_line(std::byte& line) {
  static const Features has;
  if (has.clflushopt) {  // NOLINT(*-branch-clone): it does not read the assembly
    asm volatile("clflushopt %0" : "+m"(line));
  } else {
    asm volatile("clflush %0" : "+m"(line));
  }
}
void await_evictions() { asm volatile("mfence" ::: "memory"); }

#elif defined(__aarch64__)

void run_dependent_adds() {
  std::int64_t left = rounds;
  std::int64_t sum = 0;
  asm volatile("1: .rept 32\n add %1, %1, %2\n .endr\n subs %0, %0, #1\n b.ne 1b"
               : "+&r"(left), "+&r"(sum)
               : "r"(std::int64_t{1})
               : "cc");
}

void burn_asimd() {
  std::int64_t left = rounds;
  asm volatile(
      ".irp r,0,1,2,3,4,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      "movi v\\r\\().4s, #0\n .endr\n"
      "1: .irp r,1,2,3,4,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      "fmla v\\r\\().4s, v0.4s, v0.4s\n .endr\n subs %0, %0, #1\n b.ne 1b"
      : "+r"(left)
      :
      : "cc", "v0", "v1", "v2", "v3", "v4", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23",
        "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31");
}

constexpr std::array<FmaLoop, 1> loops{{{"asimd", "f32", 20 * 4, burn_asimd}}};

std::string_view detect_isa() {
  if ((getauxval(AT_HWCAP) & HWCAP_SVE) == 0) return "asimd";
  const int vector_bytes = prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK;
  if (vector_bytes >= 64) return "sve_512";
  return vector_bytes >= 32 ? "sve_256" : "sve_128";
}

void evict_line(std::byte& line) { asm volatile("dc civac, %0" : : "r"(&line) : "memory"); }
void await_evictions() { asm volatile("dsb sy" ::: "memory"); }

#else

void run_dependent_adds() {}
constexpr std::array<FmaLoop, 0> loops{};
std::string_view detect_isa() { return {}; }
void evict_line(std::byte& /*line*/) {}
void await_evictions() {}

#endif

double billions_a_second(double per_round, void (*run)(), Seconds budget) {
  return per_round * rounds / fastest(budget, [&] { return time_of(run); }).count() / 1e9;
}

Unit measure_unit(const FmaLoop& loop, double frequency_ghz, Seconds budget) {
  const double rate = billions_a_second(loop.macs_per_round, loop.run, budget) / frequency_ghz;
  const double rounded = std::round(rate * 10) / 10;
  Unit unit{std::string(loop.isa), {{std::string(loop.dtype), rounded}}};
  if (loop.dtype == "f32") {
    // The other types share f32's pipes, and keep their usual ratio to it.
    const Isa& isa = *find_isa(loop.isa);
    for (const auto& [dtype, usual] : isa.unit().macs_per_clock) {
      unit.macs_per_clock.emplace(dtype, rounded * usual / isa.f32);
    }
  }
  return unit;
}

}  // namespace

const Isa* this_machine_isa() { return find_isa(detect_isa()); }

// Every core takes one clock for an add that needs the result of the one before.
double measure_frequency_ghz(Seconds budget) {
  return billions_a_second(adds_per_round, run_dependent_adds, budget);
}

std::vector<Unit> measure_units(double frequency_ghz, Seconds budget) {
  const Isa& widest = *this_machine_isa();
  std::vector<Unit> units;
  for (const FmaLoop& loop : loops) {
    if (!includes(widest, *find_isa(loop.isa))) continue;
    units.push_back(measure_unit(loop, frequency_ghz, budget / loops.size()));
  }
  if (units.back().name != widest.name) units.push_back(widest.unit());  // such as AMX or SVE
  return units;
}

void evict(std::span<std::byte> memory) {
  for (std::size_t at = 0; at < memory.size(); at += cache_line_bytes) evict_line(memory[at]);
  await_evictions();
}

}  // namespace perfhost::devices
