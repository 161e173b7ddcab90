#include "survey.hpp"

#include <cstring>

#include "layout.hpp"

namespace perfhost::onednn {
namespace {

void note_line(std::string_view line, LineKinds& seen) {
  const auto entry = split_line(line);
  if (!entry) {
    if (line.starts_with("zendnn_primitive_execute,")) seen.any_line = seen.primitive_exec = true;
    return;
  }
  const auto head = read_head(entry->descriptor, Dialect::unpack(entry->dialect));
  if (!head) return;
  seen.any_line = true;
  if (head->event == Event::exec) (head->is_graph() ? seen.graph_exec : seen.primitive_exec) = true;
  if (head->event == Event::create) {
    (head->is_graph() ? seen.graph_compile : seen.primitive_create) = true;
  }
}

bool mentions_dnn(std::string_view text) {
  return !text.empty() && memmem(text.data(), text.size(), "dnn", 3) != nullptr;
}

}  // namespace

LineKinds survey(std::string_view head) {
  LineKinds seen;
  if (!mentions_dnn(head)) return seen;
  any_line(head, [&](std::string_view line) {
    if (!mentions_dnn(line)) return false;
    for (const std::string_view marker : marker_texts) {
      const std::size_t at = line.find(marker);
      if (at != std::string_view::npos) note_line(line.substr(at), seen);
    }
    return seen.primitive_exec;
  });
  return seen;
}

LineKinds survey(const Binder& binder, std::size_t input) {
  // A partition's line follows those of its primitives, so little is needed after the first one.
  constexpr std::size_t enough_with_graph = std::size_t{1} << 20U;
  constexpr std::size_t most = std::size_t{16} << 20U;
  for (std::size_t size = 4096;; size *= 4) {
    const std::string_view head = binder.peek(input, size);
    LineKinds seen = survey(head);
    seen.saw_whole_input = head.size() < size;
    if (seen.primitive_exec || seen.saw_whole_input) return seen;
    if (size >= (seen.graph_exec ? enough_with_graph : most)) return seen;
  }
}

}  // namespace perfhost::onednn
