#include "header.hpp"

#include <fmt/format.h>

#include "common/libraries/onednn/version.hpp"

namespace perfhost::onednn {
namespace {

/// Two copies of the library in one process can be told apart if their lines start differently.
std::string version_key(Dialect dialect) {
  return {'v', static_cast<char>('0' + static_cast<int>(dialect.marker)),
          dialect.has_version_field ? '+' : '-'};
}

std::string_view avx512_token(std::string_view text) {
  if (contains(text, "AMX")) {
    return contains(text.substr(text.find("AMX")), " float16") ? "avx512_core_amx_fp16"
                                                               : "avx512_core_amx";
  }
  if (contains(text, " float16") || contains(text, "10.1")) return "avx512_core_fp16";
  if (contains(text, "bfloat16") || contains(text, "BF16")) return "avx512_core_bf16";
  if (contains(text, "Boost")) return "avx512_core_vnni";
  return contains(text, "AVX512BW") ? "avx512_core" : "avx512_common";
}

/// Empty for `Intel 64`, `Generic` and text that is not known.
std::string_view isa_token(std::string_view text) {
  const auto has = [&](std::string_view part) { return contains(text, part); };
  if (has("SVE")) return has("512") ? "sve_512" : has("256") ? "sve_256" : "sve_128";
  if (has("AArch64")) return "asimd";
  if (has("10.2")) return has("AMX") ? "avx10_2_512_amx_2" : "avx10_2_512";
  if (has("AVX-512") || has("AVX512") || has("10.1")) return avx512_token(text);
  if (has("AVX2")) return has("float16") ? "avx2_vnni_2" : has("Boost") ? "avx2_vnni" : "avx2";
  if (has("AVX")) return "avx";
  return has("SSE4") ? "sse41" : "";
}

/// The number in `oneDNN v3.7.1 (commit ...)`, under any of the library's names.
std::string_view version_in(std::string_view text) {
  for (const std::string_view name :
       {"oneDNN v", "oneDNN Graph v", "DNNL v", "Intel MKL-DNN v", "Intel(R) MKL-DNN v"}) {
    if (consume(text, name)) return cut(text, ' ').before;
  }
  return {};
}

std::string gpu_clock_warning(std::string_view version, const Header& earlier) {
  constexpr Version device_time{3, 13};
  const auto before = parse_version(earlier.get("version"));
  const auto now = parse_version(version);
  if (!before || !now || (*before < device_time) == (*now < device_time)) return {};
  if (earlier.get("gpu_runtime") == "none") return {};
  return fmt::format(
      "the log mixes oneDNN {} and {}, which may measure GPU times differently: before 3.13 they "
      "include waits on the host",
      printable(earlier.get("version")), printable(version));
}

/// `I,[backend:B,]name:NAME,driver_version:V...`
void read_device(std::string_view kind, std::string_view text, HeaderLine& line) {
  const std::size_t start = text.find("name:");
  if (start == std::string_view::npos) return;
  std::string_view name = text.substr(start);
  consume(name, "name:");
  line.facts.emplace_back(std::string(kind).append(":").append(cut(text, ',').before),
                          trim(name.substr(0, name.find(",driver_version:"))));
}

}  // namespace

HeaderLine read_header_line(std::string_view text, Dialect dialect, const Header& earlier) {
  HeaderLine line;
  if (const std::string_view version = version_in(text); !version.empty()) {
    line.facts.emplace_back(version_key(dialect), version);
    if (dialect.is_graph()) return line;
    line.facts.emplace_back("version", version);
    line.warning = gpu_clock_warning(version, earlier);
    if (contains(text, "),")) line.facts.emplace_back("isa", isa_token(cut(text, ',').after));
  } else if (consume(text, "cpu,isa:") || consume(text, "Detected ISA is ")) {
    line.facts.emplace_back("isa", isa_token(text));
  } else if (consume(text, "cpu,runtime:")) {
    line.facts.emplace_back("threads", cut(cut(text, ',').after, ':').after);
  } else if (consume(text, "gpu,runtime:")) {
    line.facts.emplace_back("gpu_runtime", text);
  } else if (consume(text, "cpu,engine,")) {
    read_device("cpu", text, line);
  } else if (consume(text, "gpu,engine,")) {
    read_device("gpu", text, line);
  } else if (text.starts_with("filter format is enabled")) {
    line.warning =
        "the log was recorded with a filter, so its times are not those of the whole run";
  }
  return line;
}

void apply_header(const Header& header, Dialect dialect, std::string_view engine, Kernel& kernel) {
  kernel.library_version = header.get(version_key(dialect));
  if (kernel.library_version.empty() && dialect.is_graph()) {
    kernel.library_version = header.get("version");
  }
  if (kernel.engine != "gpu") {
    kernel.isa = header.get("isa");
    kernel.threads = to_int(header.get("threads"));
    if (kernel.threads <= 0) kernel.threads.reset();
  }
  const std::string_view index = cut(engine, ':').after;
  kernel.device_name = header.get((kernel.engine + ':').append(index.empty() ? "0" : index));
}

}  // namespace perfhost::onednn
