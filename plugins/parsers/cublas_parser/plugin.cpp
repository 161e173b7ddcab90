#include <perfhost/parser.hpp>

#include "api_log.hpp"
#include "lt_log.hpp"

namespace perfhost::cublas {

class CublasParser {
 public:
  static constexpr About about{"cublas_parser", "Reads the call logs of cuBLAS and cuBLASLt", R"(
A record is one call of a BLAS function, with its sizes, types and work. These logs have no times. Matrices are column-major, as in the
ROCm logs, whose columns these records share. cuBLAS calls cuBLASLt, so where a log has both, the latter has the scope `cublaslt`.)"};

  using Kernel = rocm::BlasKernel;

  static int score(std::string_view head) {
    const auto is_mine = [](std::string_view line) { return opens_call(line) || is_lt_line(line); };
    return (contains(head, "I! cuBLAS") || contains(head, "[cublasLt]")) && any_line(head, is_mine)
               ? 79
               : 0;
  }

  struct Setup {
    explicit Setup(const Binder& binder) {
      for (std::size_t input = 0; input < binder.input_count(); ++input)
        has_api_log = has_api_log || contains(binder.peek(input, 1U << 20U), "I! cuBLAS (v");
    }

    bool has_api_log = false;
  };

  explicit CublasParser(const Setup& setup) : has_api_log_(setup.has_api_log) {}

  void line(std::string_view text, rocm::BlasRecords& records) {
    if (opens_call(text)) {
      close_call(records);
      if (!call_.emplace(text, records.line()).computes()) records.skip("other call");
    } else if (text.starts_with("i!")) {
      if (call_) call_->read(text);
      records.skip("argument");
    } else if (!is_lt_line(text)) {
      records.foreign(text);
    } else if (traces_product(text)) {
      Kernel kernel = product_in(text, records);
      if (has_api_log_) kernel.scope = "cublaslt";
      records.add(kernel, {});
    } else {
      has_lt_lines_ = true;
      records.skip("other call");
    }
  }

  void finish(rocm::BlasRecords& records) {
    close_call(records);
    if (has_lt_lines_)
      records.pass_over(
          "traces no product; record a run that reaches one, with CUBLASLT_LOG_LEVEL=2");
  }

 private:
  void close_call(rocm::BlasRecords& records) {
    const std::optional<ApiCall> call = std::exchange(call_, std::nullopt);
    if (!call || !call->computes()) return;
    try {
      records.add(call->kernel(), {.line = call->line()});
    } catch (const Malformed& fault) {
      records.malformed(fault.what(), fault.detail(), call->line());
    }
  }

  bool has_api_log_;
  bool has_lt_lines_ = false;
  std::optional<ApiCall> call_;
};

}  // namespace perfhost::cublas

PERFHOST_PARSER(perfhost::cublas::CublasParser)
