#include "event.hpp"

namespace perfhost::xla {

Line device_line(std::string_view name) {
  if (name.starts_with("Stream #")) return Line::stream;
  if (name == "XLA Ops") return Line::tpu_ops;
  return name == "XLA Modules" ? Line::tpu_modules : Line::derived;
}

}  // namespace perfhost::xla
