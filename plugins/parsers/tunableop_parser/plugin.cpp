// The signatures are those of aten/src/ATen/cuda/tunable in pytorch/pytorch.
#include <fmt/core.h>

#include <perfhost/parser.hpp>

#include "common/base/text.hpp"
#include "common/formats/table/cells.hpp"
#include "common/formats/table/headings.hpp"
#include "common/libraries/rocm/blas.hpp"

namespace perfhost::tunableop {
namespace {

constexpr std::string_view mark = "TunableOp_";

/// The types in `Float8_e4m3fn_Float8_e4m3fn_BFloat16_TN`.
std::vector<std::string_view> types_in(std::string_view signature) {
  static constexpr std::pair<std::string_view, std::string_view> known[]{
      {"float", "f32_r"},
      {"tf32", "tf32"},
      {"double", "f64_r"},
      {"Half", "f16_r"},
      {"BFloat16", "bf16_r"},
      {"Float8", "f8_r"},
      {"Float4", "f4_r"},
      {"c10::complex<float>", "f32_c"},
      {"c10::complex<double>", "f64_c"}};
  std::vector<std::string_view> types;
  for (const std::string_view word : split(signature, '_')) {
    for (const auto& [name, type] : known) {
      if (word == name) types.push_back(type);
    }
  }
  return types;
}

/// `sizes` is `tn_M_N_K[_B_BATCH][_ld_A_B_C]`, which more may follow.
rocm::BlasKernel describe(std::string_view operation, std::string_view sizes) {
  const std::vector<std::string_view> parts = split(sizes, '_');
  if (parts.size() < 4 || parts[0].size() != 2) throw Malformed("unreadable sizes");
  rocm::Arguments arguments;
  arguments.add("function", "matmul");
  arguments.add("transa", to_upper(parts[0].substr(0, 1)));
  arguments.add("transb", to_upper(parts[0].substr(1)));
  std::size_t at = 1;
  const auto take = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (at == parts.size() || parts[at].empty()) throw Malformed("unreadable sizes");
      arguments.add(name, parts[at++]);
    }
  };
  take({"m", "n", "k"});
  while (at < parts.size()) {
    const std::string_view key = parts[at++];
    if (key == "B") take({"batch_count"});
    if (key == "ld") take({"lda", "ldb", "ldc"});
  }
  const auto types = types_in(operation.substr(operation.find(mark) + mark.size()));
  if (types.size() == 3) {
    arguments.add("a_type", types[0]);
    arguments.add("b_type", types[1]);
    arguments.add("c_type", types[2]);
    arguments.add("d_type", types[2]);
  } else if (!types.empty()) {
    rocm::TypeOption{std::string(types.front())}.apply(arguments);
  }
  rocm::BlasKernel kernel = rocm::describe_call("tunableop", arguments);
  kernel.native_op = cut(operation, '_').before;
  return kernel;
}

class TunableopParser {
 public:
  static constexpr About about{"tunableop_parser", "Reads the results of PyTorch's TunableOp", R"(
A record is one GEMM, with the time of the fastest solution, which is its `impl`. The file does not say how often the
model calls each, so `calls` is 1. A list of untuned GEMMs has no times. Matrices are column-major, as in the ROCm logs.)"};

  using Kernel = rocm::BlasKernel;

  static int score(std::string_view head) {
    const auto is_mine = [](std::string_view line) {
      const auto row = cells_of(line);
      return is_product(row) ||
             (cells::cell_at(row, 0) == "Validator" && cells::cell_at(row, 1) == "PT_VERSION");
    };
    return (contains(head, mark) || contains(head, "PT_VERSION")) && any_line(head, is_mine) ? 78
                                                                                             : 0;
  }

  void line(std::string_view text, rocm::BlasRecords& records) {
    const auto row = cells_of(text);
    const auto cell = [&](std::size_t column) { return cells::cell_at(row, column); };
    if (cell(0) == "Validator") {
      if (cell(1) == "PT_VERSION") version_ = cell(2);
      if (cell(1) == "GCN_ARCH_NAME") device_ = cut(cell(2), ':').before;
      return records.skip("header");
    }
    if (!is_product(row)) return records.foreign(text);
    Kernel kernel = describe(cell(0), cell(1));
    kernel.library_version = version_;
    kernel.device_name = device_;
    kernel.impl = cell(2);
    kernel.solution_index = to_int(cut_last(kernel.impl, '_').after);
    const auto time_ms = cells::number(cell(3));
    if (row.size() > 2 && !(time_ms >= 0 && time_ms < 1e9)) throw Malformed("row without a time");
    // The default solution is written with 0 where nothing was measured.
    records.add(kernel, {.time_ms = time_ms > 0 ? time_ms : std::nullopt});
  }

 private:
  static std::vector<std::string_view> cells_of(std::string_view line) {
    return cells::split(line, cells::separator_of(line, ";\t,"));
  }

  static bool is_product(const std::vector<std::string_view>& row) {
    return row.size() >= 2 && contains(row[0], mark) && contains(row[0], "Gemm") &&
           !contains(row[0], " ");
  }

  std::string version_, device_;
};

}  // namespace
}  // namespace perfhost::tunableop

PERFHOST_PARSER(perfhost::tunableop::TunableopParser)
