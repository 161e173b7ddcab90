// A first look at the head of an input.
#pragma once

#include <cstddef>
#include <perfhost/binder.hpp>
#include <string_view>

namespace perfhost::onednn {

/// The kinds of line that were seen, up to the first execution of a primitive.
struct LineKinds {
  bool any_line = false;
  bool primitive_exec = false;
  bool primitive_create = false;
  bool graph_exec = false;
  bool graph_compile = false;
  bool saw_whole_input = false;

  bool has_only_graph_records() const {
    return !primitive_exec && (graph_exec || (graph_compile && !primitive_create));
  }
};

LineKinds survey(std::string_view head);
/// Peeks no further than it must.
LineKinds survey(const Binder& binder, std::size_t input);

}  // namespace perfhost::onednn
