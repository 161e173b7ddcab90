// The layer file of an engine, which `--exportLayerInfo` writes.
#pragma once

#include <map>
#include <optional>
#include <perfhost/record.hpp>
#include <string>
#include <string_view>

namespace perfhost::trtexec {

struct LayerKernel : Kernel {
  std::optional<double> bytes;

  void declare(auto& column) {
    Kernel::declare(column);
    column("bytes", bytes, "of the tensors that a layer without a shape reads and writes");
  }
};

/// By name. Without `--profilingVerbosity=detailed`, the name is all that each has.
using Layers = std::map<std::string, LayerKernel, std::less<>>;

bool is_layer_file(std::string_view head);

/// Nothing unless the text is a whole layer file.
std::optional<Layers> read_layers(std::string_view text);

/// For a layer of which only the name is known.
std::string op_named(std::string_view name);

}  // namespace perfhost::trtexec
