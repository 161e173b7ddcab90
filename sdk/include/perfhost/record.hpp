// The standard record, as the two structs that a parser fills. vocabulary.hpp gives the meaning of
// each member. Empty text is null. To add columns, derive from either and name the result in the
// parser as `using Kernel = ...` or `using Call = ...`:
//
//   struct TiledKernel : perfhost::Kernel {
//     std::string tile;
//     void declare(auto& column) {
//       Kernel::declare(column);
//       column("tile", tile, "the tile that the kernel works on");
//     }
//   };
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace perfhost {

/// What stays the same each time a kernel runs, and so tells it from others; see role.hpp.
struct Kernel {
  std::string library;
  std::string library_version;
  std::string scope;
  std::string event = "exec";
  std::string engine;
  std::string isa;
  std::optional<std::int64_t> threads;
  std::string device_name;
  std::string op;
  std::string native_op;
  std::string name;
  std::string impl;
  std::string direction;
  std::string dtype;
  std::string src_dtype;
  std::string wei_dtype;
  std::string dst_dtype;
  std::string shape;
  std::optional<std::int64_t> calls = 1;
  std::optional<std::int64_t> iterations;

  void declare(auto& column) {
    column("library", library);
    column("library_version", library_version);
    column("scope", scope);
    column("event", event);
    column("engine", engine);
    column("isa", isa);
    column("threads", threads);
    column("device_name", device_name);
    column("op", op);
    column("native_op", native_op);
    column("name", name);
    column("impl", impl);
    column("direction", direction);
    column("dtype", dtype);
    column("src_dtype", src_dtype);
    column("wei_dtype", wei_dtype);
    column("dst_dtype", dst_dtype);
    column("shape", shape);
    column("calls", calls);
    column("iterations", iterations);
  }
};

/// What differs. The host skips a record whose time is negative, infinite or not a number.
struct Call {
  std::optional<double> time_ms = std::nullopt;
  std::optional<double> start_ms = std::nullopt;
  std::int64_t line = 0;  ///< 0 stands for the line being read

  void declare(auto& column) {
    column("time_ms", time_ms);
    column("start_ms", start_ms);
    column("line", line);
  }
};

}  // namespace perfhost
