// Lines of a oneDNN log with invented numbers, for tests of the stages behind the parser.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace perfhost::test::onednn_log {

inline std::string header(std::string_view isa = "AVX2", std::string_view version = "3.7.1") {
  return fmt::format(
      "onednn_verbose,v1,info,oneDNN v{} (commit N/A)\n"
      "onednn_verbose,v1,info,cpu,runtime:OpenMP,nthr:1\n"
      "onednn_verbose,v1,info,cpu,isa:Intel {}\n",
      version, isa);
}

/// A 1x1 convolution of `channels` squared times `width` times 100 multiply-adds.
inline std::string convolution(int channels, int width = 10, std::string_view impl = "jit:avx2") {
  return fmt::format(
      "cpu,convolution,{2},forward_inference,src:f32:a:blocked:aBcd8b::f0 "
      "wei:f32:a:blocked:ABcd8b8a::f0 dst:f32:a:blocked:aBcd8b::f0,,alg:convolution_direct,"
      "mb1_ic{0}oc{0}_ih100oh100kh1sh1dh0ph0_iw{1}ow{1}kw1sw1dw0pw0",
      channels, width, impl);
}

inline std::string matmul(std::string_view shape, std::string_view engine = "cpu") {
  return fmt::format(
      "{},matmul,brg_matmul:avx2,undef,src:f32::blocked:ab::f0 wei:f32::blocked:ab::f0 "
      "dst:f32::blocked:ab::f0,,,{}",
      engine, shape);
}

inline std::string reorder(std::string_view from, std::string_view to, std::string_view shape) {
  return fmt::format(
      "cpu,reorder,jit:uni,undef,src:f32::blocked:{}::f0 dst:f32::blocked:{}::f0,,,{}", from, to,
      shape);
}

inline std::string exec(std::string_view kernel, double time_ms = 1) {
  return fmt::format("onednn_verbose,v1,primitive,exec,{},{}\n", kernel, time_ms);
}

inline std::string exec_at(double start_ms, std::string_view kernel, double time_ms) {
  return fmt::format("onednn_verbose,v1,{:.6f},primitive,exec,{},{}\n", 1.7e12 + start_ms, kernel,
                     time_ms);
}

inline std::string cache_miss(std::string_view kernel, double time_ms) {
  return fmt::format("onednn_verbose,v1,primitive,create:cache_miss,{},{}\n", kernel, time_ms);
}

/// The texts `lines(0)` to `lines(count - 1)`.
std::string repeated(int count, auto lines) {
  std::string text;
  for (int i = 0; i < count; ++i) text += lines(i);
  return text;
}

}  // namespace perfhost::test::onednn_log
