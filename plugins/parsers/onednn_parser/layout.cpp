#include "layout.hpp"

#include <algorithm>

namespace perfhost::onednn {
namespace {

std::string_view next_field(std::string_view& text) {
  const auto [field, rest] = cut(text, ',');
  text = rest;
  return field;
}

std::size_t count_fields(std::string_view text) {
  std::size_t count = 1;
  for (std::size_t at = 0; (at = text.find(',', at)) != std::string_view::npos; ++at) ++count;
  return count;
}

bool is_engine(std::string_view field) {
  return field.starts_with("cpu") || field.starts_with("gpu");
}

bool classify(std::string_view operation, Head& head) {
  const auto [verb, detail] = cut(operation, ':');
  head.operation = operation;
  if (detail == "check" || detail == "dispatch" || verb == "error" || verb == "warning" ||
      verb == "warn" || verb == "debuginfo") {
    head.event = Event::note;
  } else if (operation == "exec" || operation == "exec:external") {
    head.event = Event::exec;
    head.is_nested = !detail.empty();
  } else if (verb == "create" || verb == "compile" || verb == "create_nested") {
    head.event = Event::create;
    head.is_nested = verb == "create_nested";
  } else if (operation == "info") {
    head.event = Event::header;
  } else {
    return false;
  }
  return true;
}

/// `[engine,]kind,impl,prop_kind,mds,[attrs,][aux,]problem`, whose width has been checked.
Body take_primitive(std::string_view& text, std::size_t width, Marker marker) {
  Body body;
  body.engine = width == 6 ? "cpu" : next_field(text);
  body.kind = next_field(text);
  body.impl = next_field(text);
  body.prop_kind = next_field(text);
  body.mds = trim(next_field(text));
  if (marker != Marker::mkldnn) body.attrs = trim(next_field(text));
  if (marker == Marker::mkldnn || width == 8) body.aux = trim(next_field(text));
  body.problem = trim(next_field(text));
  return body;
}

/// 3.7 and 3.8: `engine,sdpa,impl,attrs,query:dt:dims,key:...,val:...[,msk:...]`.
std::optional<Body> read_early_sdpa(std::string_view text) {
  Body body;
  body.engine = next_field(text);
  body.kind = next_field(text);
  body.impl = next_field(text);
  body.attrs = next_field(text);
  body.problem = text;
  const std::string_view last = cut_last(text, ',').after;
  if (!last.starts_with("val:") && !last.starts_with("msk:")) return std::nullopt;
  return body;
}

/// `unknown primitive info`, or `sdpa, unknown info`.
Body read_unknown(std::string_view text) {
  Body body;
  if (is_engine(text)) body.engine = next_field(text);
  body.kind = contains(text, ",") ? next_field(text) : "unknown";
  return body;
}

std::optional<Body> read_primitive(std::string_view text, Dialect dialect) {
  if (text.ends_with("unknown info") || text.ends_with("unknown primitive info")) {
    return read_unknown(text);
  }
  if (cut(text, ',').after.starts_with("sdpa,")) {
    const std::size_t query = text.find(",query:");
    if (query != std::string_view::npos && contains(text.substr(query), ",key:")) {
      return read_early_sdpa(text);
    }
  }
  const std::size_t width = primitive_width(text, dialect);
  if (count_fields(text) != width) return std::nullopt;
  const Body body = take_primitive(text, width, dialect.marker);
  if (body.kind.empty() || (body.kind == "gemm_api" && body.problem.empty())) return std::nullopt;
  return body;
}

/// `engine,id,[kind,]op_names,formats,tensors,[fpm:MODE,][scratchpad:N,][impl,]backend`, or
/// `engine,text` for an internal step. Op names may hold commas, so the end is read backwards.
std::optional<Body> read_partition(std::string_view text) {
  Body body{.engine = next_field(text), .kind = "partition"};
  const auto take_last = [&] {
    const auto [before, last] = cut_last(text, ',');
    text = before;
    return last;
  };
  const std::string_view last = text.substr(text.rfind(',') + 1);
  if (!is_engine(body.engine) || last.empty() || is_digit(last.front())) return std::nullopt;
  if (!is_digit(text.front())) {
    body.name = text;
    return body;
  }
  next_field(text);
  const std::size_t fpmath = text.rfind(",fpm:");
  if (contains(last, ":") || count_fields(text) < 4) return std::nullopt;
  body.impl = take_last();
  if (fpmath != std::string_view::npos) {
    const std::string_view rest = text.substr(fpmath + 1);
    const auto [modes, impl] = cut_last(rest, ',');
    const bool names_impl = !impl.empty() && !impl.starts_with("scratchpad:");
    if (names_impl) body.impl = impl;
    body.attrs = names_impl ? modes : rest;
    text = text.substr(0, fpmath);
    body.kind = next_field(text);
  }
  body.mds = trim(take_last());
  body.aux = trim(take_last());
  body.name = text;
  return body;
}

/// `subject,[primitive's fields,]message[,file:line]`
Body read_note(std::string_view text, Dialect dialect) {
  constexpr std::size_t width = 8;
  const std::string_view subject = contains(text, ",") ? next_field(text) : "";
  const bool is_long = is_engine(text) && count_fields(text) > width + 1;
  Body body = is_long ? take_primitive(text, width, dialect.marker) : Body{.kind = subject};
  const auto [message, last] = cut_last(trim(text), ',');
  const auto [file, line] = cut_last(last, ':');
  const bool has_location = contains(file, ".") && to_int(line);
  body.message = has_location ? message : trim(text);
  if (has_location) body.location = last;
  return body;
}

}  // namespace

std::optional<Head> read_head(std::string_view descriptor, Dialect dialect) {
  Head head{.component = dialect.is_graph() ? "graph" : "primitive"};
  const std::string_view first = next_field(descriptor);
  if (first == "primitive" || !classify(first, head)) {
    head.component = first;
    if (!classify(next_field(descriptor), head)) return std::nullopt;
  }
  head.body = descriptor;
  return head;
}

std::size_t primitive_width(std::string_view body, Dialect dialect) {
  if (dialect.marker == Marker::mkldnn) return is_engine(body) ? 7 : 6;
  if (!body.starts_with("cpu,gemm_api,")) return 8;
  for (int field = 0; field < 6; ++field) next_field(body);
  return next_field(body).empty() ? 8 : 7;  // 2.7 leaves out the empty aux field
}

std::optional<Body> read_body(const Head& head, Dialect dialect) {
  if (head.event == Event::note) return read_note(head.body, dialect);
  if (head.is_graph()) return read_partition(head.body);
  if (head.operation != "exec:external") return read_primitive(head.body, dialect);
  if (head.body.empty() || to_int(cut_last(head.body, ',').after)) return std::nullopt;
  return Body{.engine = "cpu", .kind = "external", .name = head.body};
}

}  // namespace perfhost::onednn
