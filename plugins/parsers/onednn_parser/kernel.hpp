// A descriptor as the columns of a record.
#pragma once

#include <memory>
#include <perfhost/header.hpp>
#include <perfhost/record.hpp>
#include <string_view>

#include "layout.hpp"

namespace perfhost::onednn {

struct VerboseKernel : Kernel {
  std::shared_ptr<char[]> text;  ///< one copy of the descriptor, which `head` and `body` view
  Head head;
  Body body;
  std::string_view marker;

  void declare(auto& column) {
    Kernel::declare(column);
    column("marker", marker, "the line's first word, without _verbose: onednn, dnnl, mkldnn...");
    column("component", head.component, "primitive, graph, ukernel or common");
    column("operation", head.operation, "the line's own event: exec, create:cache_hit, error...");
    column("native_engine", body.engine, "the engine as logged: cpu, gpu:1, cpu2gpu...");
    column("prop_kind", body.prop_kind, "forward_training, forward_inference, undef...");
    column("mds", body.mds, "memory descriptors, or a graph partition's tensors, as logged");
    column("attrs", body.attrs, "attributes such as post-ops and scales, as logged");
    column("aux", body.aux, "the algorithm and other details, as logged");
    column("problem", body.problem, "the problem descriptor as logged");
    column("message", body.message);
    column("location", body.location, "the source file and line that printed a note");
  }
};

/// Fills `kernel` from a descriptor whose head is known to be valid. False if its body is not.
bool describe_kernel(std::string_view descriptor, const Header& header, Dialect dialect,
                     VerboseKernel& kernel);

}  // namespace perfhost::onednn
