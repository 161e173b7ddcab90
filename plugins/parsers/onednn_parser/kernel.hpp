// A descriptor as the columns of a record.
#pragma once

#include <perfhost/header.hpp>
#include <perfhost/record.hpp>
#include <string_view>

#include "layout.hpp"

namespace perfhost::onednn {

struct VerboseKernel : Kernel {
  // These two view the descriptor. After change_problem() that is a relative's, but for the
  // problem.
  Head head;
  Body body;
  std::string_view marker;
  Marker generation{};
  int src_rank = 0;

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

/// Fills a new kernel. False if the head's body does not have the fields of its layout.
bool describe_kernel(const Head& head, const Header& header, Dialect dialect,
                     VerboseKernel& kernel);

/// Makes the kernel that of a descriptor with another last field. False, unless both fields are
/// problems on which nothing but the shape depends.
bool change_problem(VerboseKernel& kernel, std::string_view problem);

}  // namespace perfhost::onednn
